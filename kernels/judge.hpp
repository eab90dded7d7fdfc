// Turns scores into classes, and gathers the evidence that tells an object from a ghost.
#pragma once

#include "kernels/features/window.hpp"
#include "kernels/footprint.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

struct Judge::Tile {
  HaloSheet frame, reference;
};

/// A pixel that is no object is shadow if it is darker by this many deviations of its noise, squared.
inline constexpr float kShadowSurprise = 9;

SHADOWCUT_KERNEL int motion_class(float score, Pixel frame, Pixel reference, bool foreground_given) {
  const float darkening = larger(lightness(reference) - lightness(frame), 0.0F);
  const float needed = foreground_given ? -1.0F : kShadowSurprise;
  const int unless_object = either(squared(darkening) > needed * variance_of(reference).light,
                                   static_cast<int>(MotionClass::shadow), static_cast<int>(MotionClass::flicker));
  return either(is_moving(frame), either(score > 0, static_cast<int>(MotionClass::object), unless_object), 0);
}

/// On the border of the motion mask: positive if the edge there is in the frame, negative if it is in the background.
SHADOWCUT_KERNEL int edge_vote(Judge::Tile* tile, int y, int x) {
  const auto towards = [=](int dy, int dx) {
    const auto contrast = [=](HaloSheet& sheet) {
      return distance(sheet(y + 2 * dy, x + 2 * dx), sheet(y - 3 * dy, x - 3 * dx));
    };
    return either(is_moving(tile->frame(y + dy, x + dx)), 0, contrast(tile->frame) - contrast(tile->reference));
  };
  return towards(0, 1) + towards(0, -1) + towards(1, 0) + towards(-1, 0);
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Judge& launch, Judge::Tile* tile, int index, int /*job*/) {
  const TileView view = view_of(launch.jobs, launch.tiles[index]);
  const FrameJob* job = launch.jobs + view.active->job;
  const float* scores = launch.scores;
  const float bias = launch.bias;
  Verdict* verdicts = launch.verdicts;
  moving_segments(block, view, [=](Spot spot) {
    const float score = scores[spot.packed] + bias;
    const int kind = motion_class(score, view.frame[spot.pixel], view.reference[spot.pixel], view.foreground_given);
    const int chance = either(score > 0, 128, 127) + static_cast<int>(127 * clamped(score, -1.0F, 1.0F));
    verdicts[spot.packed] = static_cast<Verdict>(either(kind == 0, 0, chance) | kind << kVerdictClassShift);
  });
  if (job->learns) {
    load_halo(block, view, 3, [=](int y, int x, Pixel frame, Pixel reference) {
      tile->frame(y, x) = frame;
      tile->reference(y, x) = reference;
    });
    moving_segments(block, view, [=](Spot spot) {
      constexpr int kClearEdge = 24;
      const int vote = edge_vote(tile, spot.y + kHalo, spot.x + kHalo);
      verdicts[spot.packed] |= static_cast<Verdict>(either<int>(vote > kClearEdge, kFrameEdgeVote, 0) |
                                                    either<int>(vote < -kClearEdge, kBackgroundEdgeVote, 0));
    });
  }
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
