// Composes the features into the three sets that the ELMs take.
#pragma once

#include "kernels/features/color_ratios.hpp"
#include "kernels/features/context.hpp"
#include "kernels/features/gabor.hpp"
#include "kernels/features/hsv.hpp"
#include "kernels/features/log_ratios.hpp"
#include "kernels/features/mlbp.hpp"
#include "kernels/features/ncc.hpp"
#include "kernels/features/neighbourhood.hpp"
#include "kernels/features/sway.hpp"

namespace shadowcut {

union FeatureTile {
  NccTile ncc;
  GaborTile gabor;
  MlbpTile mlbp;
  NeighbourhoodTile neighbourhood;
  HaloSheet sway;
  ContextTile context;
};

/// Where a tile's features go: for each moving segment, for each feature, 16 floats.
struct SegmentRows {
  float* first;
  int features;
  SHADOWCUT_KERNEL void operator()(Spot spot, int feature, float value) const {
    first[(spot.segment * features + feature) * kSegment + spot.lane] = value;
  }
};

/// The rows of one tile in a matrix that holds those of all.
SHADOWCUT_KERNEL SegmentRows rows_of_tile(const Features& launch, int index, float* matrix) {
  const int features = feature_count(launch.set);
  return {matrix + static_cast<std::ptrdiff_t>(launch.tiles[index].first_segment) * features * kSegment, features};
}

/// `out(spot, feature, value)` receives every feature of every pixel in the tile's moving segments.
template <class Block, class Out>
SHADOWCUT_KERNEL void tile_features(Block block, const Features& launch, FeatureTile* tile, int index, Out out) {
  constexpr int kHsv = 4;
  constexpr int kNcc = 7;
  constexpr int kGabor = 8;
  constexpr int kMlbp = 20;
  constexpr int kLogFeatures = 8;
  constexpr int kNeighbourhood = kPaperFeatures + kLogFeatures;
  constexpr int kSway = kNeighbourhood + 2 * kNeighbourhoodFeatures;
  constexpr int kOwnScore = kNcc + 1 + kLogFeatures;
  static_assert(kSway + kSwayFeatures == kCascadeFeatures);
  static_assert(kOwnScore + 1 + 2 * kContextBoxes == kContextFeatures);

  const TileView view = view_of(launch.jobs, launch.tiles[index]);
  const FeatureSet set = launch.set;
  float* ncc = launch.ncc;
  const auto from = [=](int first) { return [=](Spot spot, int k, float value) { out(spot, first + k, value); }; };
  const auto at = [=](Spot spot, int first) { return [=](int k, float value) { out(spot, first + k, value); }; };

  moving_segments(block, view, [=](Spot spot) {
    const Colour frame = colour_of(view.frame[spot.pixel]);
    const Colour background = colour_of(view.reference[spot.pixel]);
    color_ratios(frame, background, at(spot, 0));
    hsv_features(frame, background, at(spot, kHsv));
  });
  if (set != FeatureSet::paper) {
    const int first = set == FeatureSet::cascade ? kPaperFeatures : kNcc + 1;
    moving_segments(block, view, [=](Spot spot) {
      log_features(view.frame[spot.pixel], view.reference[spot.pixel], view.foreground_given, at(spot, first));
    });
  }
  if (set == FeatureSet::context) {
    const float* scores = launch.scores;
    moving_segments(block, view, [=](Spot spot) {
      out(spot, kNcc, ncc[spot.packed]);
      out(spot, kOwnScore, capped_score(scores[spot.packed], view.frame[spot.pixel]));
    });
    context_features(block, view, launch.tables, &tile->context, from(kOwnScore + 1));
    return;
  }
  ncc_feature(block, view, &tile->ncc, [=](Spot spot, float value) {
    out(spot, kNcc, value);
    ncc[spot.packed] = value;
  });
  gabor_features(block, view, &tile->gabor, from(kGabor));
  mlbp_features(block, view, &tile->mlbp, from(kMlbp));
  if (set == FeatureSet::paper) return;
  neighbourhood_features(block, view, &tile->neighbourhood, from(kNeighbourhood));
  sway_features(block, view, &tile->sway, from(kSway));
}

}  // namespace shadowcut
