// The kernels, compiled once for each instruction set.
#pragma once

#include "kernels/launches.hpp"

namespace shadowcut {

/// An ELM with its standardisation folded into the weights, and its units padded to a multiple of 8.
struct FoldedElm {
  static constexpr int kUnitGroup = 8;
  int inputs, hidden;
  const float* weights;  ///< for each group of units, for each input, a weight for each unit
  const float* bias;
  const float* output;
  float output_bias;
};

/// Runs the tiles `begin` to `end`, counted through all jobs, of a launch of the matching type.
using TileRoutine = void (*)(const void* launch, int tiles_per_job, int begin, int end);
using TileRoutines = std::array<TileRoutine, std::variant_size_v<Launch>>;

/// One tile's features, as `SegmentRows` lays them out.
using FeatureRoutine = void (*)(const Features& features, int tile, float* rows);
using DenseRoutine = void (*)(const FoldedElm& elm, const float* rows, int segments, float* scores);

#define SHADOWCUT_DECLARE_LEVEL(level)                                              \
  namespace level {                                                                 \
  extern const TileRoutines kTileRoutines;                                          \
  void features(const Features& features, int tile, float* rows);                   \
  void dense(const FoldedElm& elm, const float* rows, int segments, float* scores); \
  }

SHADOWCUT_DECLARE_LEVEL(baseline)
SHADOWCUT_DECLARE_LEVEL(avx2)
SHADOWCUT_DECLARE_LEVEL(avx512)

}  // namespace shadowcut
