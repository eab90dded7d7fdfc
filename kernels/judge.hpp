// Turns scores into classes, and gathers the evidence that tells an object from a ghost.
#pragma once

#include "kernels/features/window.hpp"
#include "kernels/footprint.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

/// A pixel that is no object is shadow if it is darker by this many deviations of its noise, squared.
inline constexpr float kShadowSurprise = 9;

SHADOWCUT_KERNEL int motion_class(float score, Pixel frame, Pixel reference, bool foreground_given) {
  const float darkening = larger(lightness(reference) - lightness(frame), 0.0F);
  const float needed = foreground_given ? -1.0F : kShadowSurprise;
  const int unless_object = either(squared(darkening) > needed * variance_of(reference).light,
                                   static_cast<int>(MotionClass::shadow), static_cast<int>(MotionClass::flicker));
  return either(is_moving(frame), either(score > 0, static_cast<int>(MotionClass::object), unless_object), 0);
}

/// Whether the step from left to right across this pixel is clearly in the frame, or clearly in the background; and the
/// same for the lesser of the steps from the two sides to the pixel itself.
SHADOWCUT_KERNEL int edge_vote(const Pixel* frame, const Pixel* reference) {
  const int clear = 10 + channel(*reference, 1) / 6;
  const auto vote = [=](int lead) {
    return either<int>(lead > clear, kFrameEdgeVote, 0) | either<int>(lead < -clear, kBackgroundEdgeVote, 0);
  };
  const auto across = [](const Pixel* at) { return distance(at[-kEdgeReachPx], at[kEdgeReachPx]); };
  const auto inwards = [](const Pixel* at) {
    return smaller(distance(at[-kEdgeReachPx], *at), distance(at[kEdgeReachPx], *at));
  };
  return vote(across(frame) - across(reference)) | vote(inwards(frame) - inwards(reference)) << kThinVoteShift;
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Judge& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const TileView view = view_of(launch.jobs, launch.tiles[index]);
  const FrameJob* job = launch.jobs + view.active->job;
  const float* scores = launch.scores;
  const float bias = launch.bias;
  Verdict* verdicts = launch.verdicts;

  const auto inner_width = static_cast<unsigned>(larger(view.grid.width - 2 * kEdgeReachPx, 0));
  moving_segments(block, view, [=](Spot spot) {
    const float score = scores[spot.packed] + bias;
    const int kind = motion_class(score, view.frame[spot.pixel], view.reference[spot.pixel], view.foreground_given);
    const int chance = either(score > 0, 128, 127) + static_cast<int>(127 * clamped(score, -1.0F, 1.0F));
    const int vote = edge_vote(view.frame + spot.pixel, view.reference + spot.pixel);
    const bool has_sides = static_cast<unsigned>(view.x + spot.x - kEdgeReachPx) < inner_width;
    verdicts[spot.packed] =
        static_cast<Verdict>(either(kind == 0, 0, chance) | kind << kVerdictClassShift | either(has_sides, vote, 0));
  });
  if (job->scores.data == nullptr) return;
  moving_segments(block, view, [=](Spot spot) {
    if (!is_moving(view.frame[spot.pixel])) return;
    const Footprint area = footprint(*job, view.y + spot.y, view.x + spot.x);
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; ++x) {
        job->scores.data[y * job->scores.pitch_bytes + x] =
            is_allowed(*job, y, x) ? static_cast<std::uint8_t>(verdicts[spot.packed]) : 0;
      }
    }
  });
}

}  // namespace shadowcut
