// A leaf that a gust has moved has the colour of the background a few pixels away, in a place where much is restless.
#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/features/window.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

inline constexpr int kSwayFeatures = 3;
inline constexpr int kNearSwayPx = 3;
inline constexpr int kFarSwayPx = 7;

/// Three features: the log distance to the likest background colour on a near ring of eight pixels, the same with a
/// far ring too, and the mean noise of lightness on both.
template <class Block, class Out>
SHADOWCUT_KERNEL void sway_features(Block block, TileView view, HaloSheet* ground, Out out) {
  load_halo(block, view, kFarSwayPx,
            [=](int y, int x, Pixel /*frame*/, Pixel background) { (*ground)(y, x) = background; });
  moving_segments(block, view, [=](Spot spot) {
    const Pixel frame = view.frame[spot.pixel];
    int least = 3 * 255;
    int noise = 0;
    const auto ring = [&](int radius) {
      SHADOWCUT_UNROLL
      for (int n = 0; n < 9; ++n) {
        if (n == 4) continue;
        const int reach = n % 2 == 1 ? radius : radius * 3 / 4;
        const Pixel other = (*ground)(spot.y + kHalo + (n / 3 - 1) * reach, spot.x + kHalo + (n % 3 - 1) * reach);
        least = smaller(least, distance(frame, other));
        noise += light_noise_code(other);
      }
      return logarithm(real(least) + kLogOffset);
    };
    out(spot, 0, ring(kNearSwayPx));
    out(spot, 1, ring(kFarSwayPx));
    out(spot, 2, real(noise) * (1.0F / 16));
  });
}

}  // namespace shadowcut
