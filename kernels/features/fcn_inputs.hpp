#pragma once

#include "kernels/features/log_ratios.hpp"

namespace shadowcut {

/// What `fcn` sees of one pixel: the eight log features, brought to about unit size, and whether it moves.
template <class Out>
SHADOWCUT_KERNEL void fcn_inputs(Pixel frame, Pixel background, bool foreground_given, Out out) {
  log_features(frame, background, foreground_given, [=](int k, float value) {
    constexpr std::array<float, 8> kCentres{0, 0, 0, 4.7F, 1, 3, 2, 0};
    constexpr std::array<float, 8> kGains{2.5F, 8, 8, 1.5F, 0.5F, 0.3F, 0.3F, 1};
    out(k, (value - kCentres[k]) * kGains[k]);
  });
  out(8, real(frame >> 31));
}

}  // namespace shadowcut
