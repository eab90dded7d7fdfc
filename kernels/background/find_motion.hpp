// The motion mask: pixels whose 5x5 window is surprising enough. It is generous, and reaches a pixel or two beyond an
// object, because the classifier can reject a pixel but never sees one that is left out.
#pragma once

#include "kernels/footprint.hpp"
#include "kernels/launches.hpp"

namespace shadowcut {

inline constexpr int kMotionWindow = 5;
inline constexpr int kMotionThreshold = 220;

struct FindMotion::Tile {
  Sheet<std::uint8_t, kTile + kMotionWindow - 1, kTile> rows;
  Sheet<std::uint8_t, kTile, kTile> moving;
  std::array<std::uint8_t, kSegmentsPerTile> segments;
};

SHADOWCUT_KERNEL bool any_allowed(const FrameJob& job, Footprint area) {
  for (int y = area.top; y < area.bottom; ++y) {
    for (int x = area.left; x < area.right; ++x) {
      if (is_allowed(job, y, x)) return true;
    }
  }
  return false;
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const FindMotion& launch, FindMotion::Tile* tile, int index,
                               int job_index) {
  const FrameJob* job = launch.jobs + job_index;
  const Grid grid = job->grid;
  if (index >= grid.tiles()) return;
  const int x0 = index % grid.tiles_across() * kTile;
  const int y0 = index / grid.tiles_across() * kTile;
  const bool given = job->foreground.data != nullptr;
  std::uint64_t* result = job->moving_segments + index;
  if (job->alignment->lost && job->may_restart && !given) return once(block, [=] { *result = 0; });

  constexpr int kReach = kMotionWindow / 2;
  const std::uint8_t* surprises = job->surprise + grid.at(y0 - kReach, x0 - kReach);
  block.template rows<kTile>(0, kTile + 2 * kReach, [=](int y) {
    const std::uint8_t* row = surprises + grid.at(y, 0);
    return [=](int x) {
      tile->rows(y, x) = static_cast<std::uint8_t>(row[x] + row[x + 1] + row[x + 2] + row[x + 3] + row[x + 4]);
    };
  });
  const int threshold = given ? 0 : kMotionThreshold;
  block.template rows<kTile>(0, kTile, [=](int y) {
    const auto columns = static_cast<std::int16_t>(y0 + y < grid.height ? smaller(grid.width - x0, kTile) : 0);
    return [=, least = static_cast<std::int16_t>(threshold)](int x) {
      std::int16_t sum = 0;
      SHADOWCUT_UNROLL
      for (int i = 0; i < kMotionWindow; ++i) sum = static_cast<std::int16_t>(sum + tile->rows(y + i, x));
      tile->moving(y, x) = static_cast<std::uint8_t>(static_cast<int>(sum >= least) &
                                                     static_cast<int>(static_cast<std::int16_t>(x) < columns));
    };
  });
  if (has_stencil(*job)) {
    block.each(kTile * kTile, [=](int i) {
      if (tile->moving.values[i] != 0 && !any_allowed(*job, footprint(*job, y0 + i / kTile, x0 + i % kTile)))
        tile->moving.values[i] = 0;
    });
  }
  Pixel* frame = job->frame;
  block.each(kSegmentsPerTile, [=](int segment) {
    std::array<std::uint64_t, 2> flags{};
    __builtin_memcpy(flags.data(), &tile->moving.values[segment * kSegment], kSegment);
    tile->segments[segment] = static_cast<std::uint8_t>((flags[0] | flags[1]) != 0);
    if (tile->segments[segment] == 0) return;
    Pixel* pixels = frame + grid.at(y0 + segment / 2, x0 + segment % 2 * kSegment);
    for (int i = 0; i < kSegment; ++i) pixels[i] |= kMovingBit * tile->moving.values[segment * kSegment + i];
  });
  once(block, [=] {
    std::uint64_t bits = 0;
    for (int i = 0; i < kSegmentsPerTile; ++i) bits |= std::uint64_t{tile->segments[i]} << i;
    *result = bits;
  });
}

}  // namespace shadowcut
