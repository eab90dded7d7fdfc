// With one sigma, the filters at 0 and 90 degrees each separate into a pair of 1-D passes. The diagonal ones are the
// sum and the difference of two such pairs, as cos(a + b) = cos a cos b - sin a sin b.
#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

struct GaborTile {
  HaloSheet frame;
  WideSheet<float> smooth, wave, diagonal_cos, diagonal_sin;
};

static_assert(kGaborWindow == 7 && kGaborSigma == 2.0F && kGaborFrequency == 0.25F, "the taps below are for these");

// Taps at distance k: g = exp(-k^2 / 8) / sqrt(8 pi), then g cos(pi k / 2), g cos(pi k / sqrt 8), g sin(pi k / sqrt 8).
template <class At>
SHADOWCUT_KERNEL float smooth_pass(At at) {
  return 0.19947114F * at(0) + 0.17603266F * (at(1) + at(-1)) + 0.12098536F * (at(2) + at(-2)) +
         0.06475880F * (at(3) + at(-3));
}

template <class At>
SHADOWCUT_KERNEL float wave_pass(At at) {
  return 0.19947114F * at(0) - 0.12098536F * (at(2) + at(-2));
}

template <class At>
SHADOWCUT_KERNEL float diagonal_cos_pass(At at) {
  return 0.19947114F * at(0) + 0.07816129F * (at(1) + at(-1)) - 0.07328082F * (at(2) + at(-2)) -
         0.06358644F * (at(3) + at(-3));
}

template <class At>
SHADOWCUT_KERNEL float diagonal_sin_pass(At at) {
  return 0.15772860F * (at(1) - at(-1)) + 0.09626723F * (at(2) - at(-2)) - 0.01226649F * (at(3) - at(-3));
}

/// Twelve features: the frame's three channels filtered at 0, 45, 90 and 135 degrees.
template <class Block, class Out>
SHADOWCUT_KERNEL void gabor_features(Block block, TileView view, GaborTile* tile, Out out) {
  constexpr int kReach = kGaborWindow / 2;
  load_halo(block, view, kReach, [=](int y, int x, Pixel frame, Pixel /*background*/) { tile->frame(y, x) = frame; });
  for (int c = 0; c < 3; ++c) {
    cells<kLoaded>(block, view.top, view.bottom, [=](int y, int x) {
      std::array<float, kGaborWindow> column{};
      SHADOWCUT_UNROLL
      for (int i = 0; i < kGaborWindow; ++i) column[i] = real(channel(tile->frame(y + kHalo - kReach + i, x), c));
      const auto at = [&](int k) { return column[kReach + k]; };
      tile->smooth(y, x) = smooth_pass(at);
      tile->wave(y, x) = wave_pass(at);
      tile->diagonal_cos(y, x) = diagonal_cos_pass(at);
      tile->diagonal_sin(y, x) = diagonal_sin_pass(at);
    });
    moving_segments(block, view, [=](Spot spot) {
      const auto along = [=](WideSheet<float>* sheet) {
        return [=](int k) { return (*sheet)(spot.y, spot.x + kHalo + k); };
      };
      const float even = diagonal_cos_pass(along(&tile->diagonal_cos));
      const float odd = diagonal_sin_pass(along(&tile->diagonal_sin));
      out(spot, c, wave_pass(along(&tile->smooth)));
      out(spot, 3 + c, even - odd);
      out(spot, 6 + c, smooth_pass(along(&tile->wave)));
      out(spot, 9 + c, even + odd);
    });
  }
}

}  // namespace shadowcut
