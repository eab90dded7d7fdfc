// What the host tells the kernels about each frame. Plain data: these are copied to the device as they are.
#pragma once

#include "kernels/pixel.hpp"

namespace shadowcut {

inline constexpr int kTile = 32;
/// Moving pixels are packed in segments, each half a row of a tile: whole vectors on a CPU, whole sectors on a GPU.
inline constexpr int kSegment = 16;
inline constexpr int kSegmentsPerTile = kTile * kTile / kSegment;
/// The rows in one strip of a kernel that streams along rows.
inline constexpr int kStrip = 4;
/// The largest shake that is followed.
inline constexpr int kMaxShiftPx = 24;

/// The layout that all planes of one working size share. They are padded so that a kernel may write whole tiles, and
/// read `kGuardRows` rows and a vector or two outside the image, with no test.
struct Grid {
  static constexpr int kGuardRows = 3;
  int width = 0;
  int height = 0;

  /// An odd multiple of 64, so that a tile's rows do not all fall into one cache set.
  [[nodiscard]] constexpr int pitch() const { return ((width + 8 + 63) / 64 | 1) * 64; }
  [[nodiscard]] constexpr int tiles_across() const { return (width + kTile - 1) / kTile; }
  [[nodiscard]] constexpr int tiles_down() const { return (height + kTile - 1) / kTile; }
  [[nodiscard]] constexpr int tiles() const { return tiles_across() * tiles_down(); }
  [[nodiscard]] constexpr int strips() const { return (height + kStrip - 1) / kStrip; }
  [[nodiscard]] constexpr int pixels() const { return width * height; }
  [[nodiscard]] constexpr std::ptrdiff_t at(int y, int x) const { return static_cast<std::ptrdiff_t>(y) * pitch() + x; }
  /// The elements of one plane, guards included, and those before its first pixel.
  [[nodiscard]] constexpr std::ptrdiff_t elements() const { return at(tiles_down() * kTile + 2 * kGuardRows, 0); }
  [[nodiscard]] constexpr std::ptrdiff_t origin() const { return at(kGuardRows, 0); }
  bool operator==(const Grid&) const = default;
};

/// An input image in device memory. Its planes give up to three components, which a matrix turns into RGB.
struct Source {
  struct Plane {
    const std::uint8_t* data;
    std::ptrdiff_t pitch_bytes;
    int samples_per_pixel;
    int shift_x, shift_y;  ///< 1 where it is subsampled
  };
  std::array<Plane, 3> planes;
  int plane_count;
  int sample_bytes;
  int width, height;
  std::array<Colour, 4> to_rgb;  ///< what each component adds, and a constant
};

/// One byte a pixel at the input's size. `data` is null where there is none.
template <class Byte>
struct BytePlane {
  Byte* data = nullptr;
  std::ptrdiff_t pitch_bytes = 0;
};
using Stencil = BytePlane<const std::uint8_t>;
using Canvas = BytePlane<std::uint8_t>;

struct ConvertJob {
  Source source;
  int scale;
  Grid grid;
  Pixel* target;
  Pixel kept_alpha;   ///< the bits of a fourth source channel that stay
  Pixel added_alpha;  ///< the bits that are set in every pixel
};

/// Exposure and white balance: a frame shows `gain * background + offset`.
struct Tone {
  Colour gain{1, 1, 1};
  Colour offset{0, 0, 0};
};

/// How a frame lies on the background.
struct Alignment {
  /// The background's point (x, y) is seen `shift_x[0] + shift_x[1] x + shift_x[2] y` further right; likewise down.
  std::array<float, 3> shift_x{};
  std::array<float, 3> shift_y{};
  Tone tone;
  /// The noise of the frame as a whole, as a background pixel's top byte.
  Pixel noise = 0;
  bool shifted = false;
  bool lost = false;   ///< the frame shows something else: a cut, or a moved camera
  bool blank = false;  ///< the frame shows next to nothing
};

inline constexpr int kMaxPatches = 48;

/// Where one patch of the background is found in the frame.
struct PatchMatch {
  enum State : int { plain, found, missing };
  State state;
  float x, y;        ///< its centre
  float dx, dy;      ///< how far it moved
  float xx, xy, yy;  ///< the directions in which that is certain: the structure tensor, of trace 1
};

/// A piece of a row that has one label.
struct PaintRun {
  std::int16_t begin, end;
  std::uint8_t label;
  std::uint8_t cover;   ///< kCoveredBit and kGhostBit, as a byte
  std::int32_t region;  ///< its entry in the frame's tallies
};

/// A region's pixels in the full-size mask.
struct Tally {
  unsigned long long area = 0, sum_x = 0, sum_y = 0;  // the type that CUDA's atomics take
  int left = INT32_MAX, top = INT32_MAX, right = 0, bottom = 0;
};

struct FrameJob {
  Source source;
  int scale;
  Grid grid;
  const Pixel* background;  ///< the camera's; null where `reference` is given
  float last_gain;          ///< the exposure at the end of the last epoch
  Stencil roi, foreground;
  bool learns;
  bool is_young;     ///< the background has yet to learn its noise, so no pixel is taken to be quieter than the frame
  bool may_restart;  ///< nothing moves in a frame that is lost

  Pixel* frame;
  Pixel* reference;  ///< the background as this frame would show it
  std::uint8_t* surprise;
  PatchMatch* patches;
  Alignment* alignment;
  std::uint64_t* moving_segments;  ///< a bit for each segment of each tile

  const PaintRun* runs;
  const std::int32_t* row_starts;  ///< the first run of each row, and the end
  Tally* tallies;
  Canvas mask, scores;
  std::uint8_t shadow_value;
};

/// A tile in which something moves.
struct ActiveTile {
  int job;
  int x, y;
  int top, bottom;    ///< the rows that hold its moving segments, rounded out to 8
  int first_segment;  ///< where they start in the packed order
  int segment_count;
  std::array<std::uint8_t, kSegmentsPerTile> segments;  ///< 2 row + half
  std::array<int, 9> neighbours;                        ///< the active tiles around it, row by row; -1 for none
};

/// What the device says of one packed pixel: the chance of "object" in the low byte, and flags.
using Verdict = std::uint16_t;
inline constexpr int kVerdictClassShift = 8;
enum class MotionClass : std::uint8_t { still, flicker, shadow, object };
inline constexpr Verdict kFrameEdgeVote = 1U << 10;
inline constexpr Verdict kBackgroundEdgeVote = 1U << 11;
/// Those votes compare the pixels this far to each side, and so straddle a run that is no longer than that. Such a run
/// has its own two votes, in the next bits.
inline constexpr int kEdgeReachPx = 3;
inline constexpr int kThinVoteShift = 2;

/// The planes of a camera's background model, in the order in which a state file holds them.
struct BackgroundPlanes {
  static constexpr int kCount = 9;
  Pixel* image;         ///< what frames are compared with; changes only between epochs
  Pixel* still_colour;  ///< what has been covering the pixel
  float *red, *green, *blue;
  float *light_variance, *colour_variance;
  float* samples;   ///< how many frames the estimate rests on
  float* patience;  ///< the share of the hold time that `still_colour` has used up
};

struct LearnJob {
  Grid grid;
  const Pixel* frame;
  Alignment alignment;
  BackgroundPlanes planes;
  float colour_rate, noise_rate;  ///< the least share by which an uncovered pixel follows
  float hold_step, ghost_step;    ///< the patience that this step uses up
  bool keeps_colour;              ///< the image is the user's
  bool rebases;                   ///< take the frame's tone into the model
  bool publishes;
};

}  // namespace shadowcut
