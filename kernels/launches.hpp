// The arguments of every kernel. A kernel's header defines its `Tile` and its `run_tile`, so the host needs only this.
#pragma once

#include <variant>

#include "kernels/jobs.hpp"
#include "kernels/learning/launches.hpp"

namespace shadowcut {

/// A launch runs `tiles` tiles for each of `jobs` jobs. A job that has fewer ignores the rest.
struct Extent {
  int tiles = 0;
  int jobs = 1;
};

struct Convert {
  static constexpr const char* kName = "convert";
  struct Tile;
  static constexpr int kRowSamples = 2048;
  /// The working pixels in one row of a tile.
  static constexpr int span(int scale) { return kRowSamples / 4 / scale / kTile * kTile; }
  static constexpr int tiles(Grid grid, int scale) { return ((grid.width - 1) / span(scale) + 1) * grid.strips(); }
  const ConvertJob* jobs;
};

struct TrackPatches {
  static constexpr const char* kName = "track patches";
  struct Tile;
  const FrameJob* jobs;
};

struct Align {
  static constexpr const char* kName = "align";
  struct Tile;
  const FrameJob* jobs;
};

struct Subtract {
  static constexpr const char* kName = "subtract";
  using Tile = NoTile;
  const FrameJob* jobs;
};

struct FindMotion {
  static constexpr const char* kName = "find motion";
  struct Tile;
  const FrameJob* jobs;
};

inline constexpr int kMaxSeedFrames = 64;

/// Starts a background from the median of aligned frames. A tile is 32 pixels of one row.
struct StartBackground {
  static constexpr const char* kName = "start background";
  struct Tile;
  const LearnJob* frames;
  int frame_count;
};

struct MarkCover {
  static constexpr const char* kName = "mark cover";
  using Tile = NoTile;
  const FrameJob* jobs;
};

struct Learn {
  static constexpr const char* kName = "learn";
  using Tile = NoTile;
  const LearnJob* jobs;
};

/// Enlarges a working plane to a BGR image. A tile is one row.
struct Enlarge {
  static constexpr const char* kName = "enlarge";
  using Tile = NoTile;
  const Pixel* plane;
  Grid grid;
  int scale;
  Tone tone;
  Canvas bgr;
  int width;
};

/// Builds each active tile's summed-area table of the first stage's scores.
struct SumScores {
  static constexpr const char* kName = "sum scores";
  struct Tile;
  const FrameJob* jobs;
  const ActiveTile* tiles;
  const float* scores;
  std::uint32_t* tables;
};

struct Judge {
  static constexpr const char* kName = "judge";
  using Tile = NoTile;
  const FrameJob* jobs;
  const ActiveTile* tiles;
  const float* scores;
  float bias;
  Verdict* verdicts;
};

struct PaintMask {
  static constexpr const char* kName = "paint mask";
  struct Tile;
  const FrameJob* jobs;
};

/// What a layer of `fcn` takes: the frame's own pixels, or the layer before it as it is, max-pooled, or doubled in
/// size and added to an earlier one.
enum class Feed { pixels, same, pooled, joined };

/// A plane for each channel of a layer. The rows of one plane are followed by those of the next.
struct Maps {
  float* values;
  int width, height, pitch, rows;

  [[nodiscard]] constexpr float* row(int channel, int y) const {
    return values + (static_cast<std::ptrdiff_t>(channel) * rows + y) * pitch;
  }
};

/// One 3x3 layer of `fcn` with its ReLU, on a list of blocks of one frame.
struct Convolve {
  static constexpr const char* kName = "convolve";
  struct Tile;
  static constexpr int kRows = 8, kColumns = kSegment, kMostInputs = 32, kUnitGroup = 8;
  struct Corner {
    int x, y;
  };
  const FrameJob* job;
  const Corner* blocks;
  Feed feed;
  Maps before, skip, output;
  int inputs, units;
  const float* weights;  ///< for each group of units, each input and each tap, a weight for each unit
  const float* bias;
};

inline constexpr int kFcnInputs = 9;

/// The output unit of `fcn`, on the moving segments of one frame's tiles.
struct ScoreMaps {
  static constexpr const char* kName = "score maps";
  using Tile = NoTile;
  const FrameJob* jobs;
  const ActiveTile* tiles;
  Maps maps;
  std::array<float, Convolve::kUnitGroup> weights;
  float bias;
  float* scores;
};

using Launch =
    std::variant<Convert, TrackPatches, Align, Subtract, FindMotion, StartBackground, MarkCover, Learn, Enlarge,
                 SumScores, Judge, PaintMask, Convolve, ScoreMaps, ElmRows, Activate, GateGradient, HingeLoss, Dropout,
                 AdamStep, SgdStep, SumColumns, MixColumns, Unfold, FlipFilters, Pool2x2, Unpool2x2, Join, SumQuads>;

enum class FeatureSet { paper, cascade, context };

inline constexpr int kPaperFeatures = 23;
inline constexpr int kCascadeFeatures = 52;
inline constexpr int kContextFeatures = 43;

constexpr int feature_count(FeatureSet set) {
  if (set == FeatureSet::paper) return kPaperFeatures;
  return set == FeatureSet::cascade ? kCascadeFeatures : kContextFeatures;
}

/// The features of the moving segments of a list of tiles.
struct Features {
  static constexpr const char* kName = "features";
  FeatureSet set;
  const FrameJob* jobs;
  const ActiveTile* tiles;
  int tile_count;
  int segment_count;
  /// Packed. `cascade` leaves the NCC here for `context`, which also reads the first stage's scores and their tables.
  float* ncc;
  const float* scores;
  const std::uint32_t* tables;
};

}  // namespace shadowcut
