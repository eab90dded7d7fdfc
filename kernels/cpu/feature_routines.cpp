#include "kernels/cpu/block.hpp"
#include "kernels/cpu/routines.hpp"
#include "kernels/features/features.hpp"

namespace shadowcut::SHADOWCUT_LEVEL {
namespace {
struct Level;
}  // namespace

void features(const Features& features, int tile, float* rows) {
  FeatureTile memory;
  static_assert(sizeof(memory) <= kMaxTileBytes);
  tile_features(CpuBlock<Level>{}, features, &memory, tile, SegmentRows{rows, feature_count(features.set)});
}

}  // namespace shadowcut::SHADOWCUT_LEVEL
