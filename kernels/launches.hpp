// The arguments of every kernel. A kernel's header defines its `Tile` and its `run_tile`, so the host needs only this.
#pragma once

#include <variant>

#include "kernels/jobs.hpp"

namespace shadowcut {

/// A launch runs `tiles` tiles for each of `jobs` jobs. A job that has fewer ignores the rest.
struct Extent {
  int tiles = 0;
  int jobs = 1;
};

struct NoTile {};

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

/// The values that one tile of an element-wise training kernel takes.
inline constexpr int kChunk = 4096;

/// Makes the rows `[max(sums + bias, 0), 1, target]` of an ELM's least-squares problem. A tile is 16 rows.
struct ElmRows {
  static constexpr const char* kName = "elm rows";
  using Tile = NoTile;
  static constexpr int kRows = 16;
  const float *sums, *bias, *targets;
  int rows, hidden;
  double* out;
};

/// Adds a bias to each row of a matrix, and applies ReLU if asked. A tile is 64 rows.
struct Activate {
  static constexpr const char* kName = "activate";
  using Tile = NoTile;
  static constexpr int kRows = 64;
  float* values;
  const float* bias;
  int rows, columns;
  bool rectifies;
};

/// Zeroes the gradient where ReLU gave zero.
struct GateGradient {
  static constexpr const char* kName = "gate gradient";
  using Tile = NoTile;
  const float* outputs;
  float* gradient;
  int count;
};

/// Squared hinge loss against targets of -1 and 1, and its gradient times `weight`.
struct HingeLoss {
  static constexpr const char* kName = "hinge loss";
  using Tile = NoTile;
  const float *scores, *targets;
  float *losses, *gradient;
  float weight;
  int count;
};

struct AdamStep {
  static constexpr const char* kName = "adam step";
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.999F;
  using Tile = NoTile;
  float* weights;
  const float* gradient;
  float *mean, *square;
  float rate, decay;  ///< the rate includes the correction for the moments' start at zero
  int count;
};

using Launch = std::variant<Convert, TrackPatches, Align, Subtract, FindMotion, StartBackground, MarkCover, Learn,
                            Enlarge, SumScores, Judge, PaintMask, ElmRows, Activate, GateGradient, HingeLoss, AdamStep>;

enum class FeatureSet { paper, cascade, context };

inline constexpr int kPaperFeatures = 23;
inline constexpr int kCascadeFeatures = 49;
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
