#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

struct NccTile {
  HaloSheet lightness;  ///< the frame's in the low half, the background's in the high half
  std::array<WideSheet<std::uint32_t>, 3> columns;
};

/// One feature: the normalised cross-correlation of lightness. Lightness is taken in sixteenths, so the sums are exact.
template <class Block, class Store>
SHADOWCUT_KERNEL void ncc_feature(Block block, TileView view, NccTile* tile, Store store) {
  constexpr float kSteps = 16;
  load_halo(block, view, kNccWindow / 2, [=](int y, int x, Pixel frame, Pixel background) {
    tile->lightness(y, x) = nearest(lightness(frame) * kSteps) | nearest(lightness(background) * kSteps) << 16;
  });
  sum_columns<kNccWindow>(block, view, tile->columns.data(), [=](int y, int x) {
    const std::uint32_t f = tile->lightness(y, x) & 0xffffU;
    const std::uint32_t b = tile->lightness(y, x) >> 16;
    return Words<3>{f * b, f * f, b * b};
  });
  moving_segments(block, view, [=](Spot spot) {
    const auto mean = [=](int k) {
      return real(sum_row<kNccWindow>(tile->columns[k], spot)) * (1.0F / squared(kSteps * kNccWindow));
    };
    store(spot, mean(0) / root(mean(1) * mean(2) + 0.001F));
  });
}

}  // namespace shadowcut
