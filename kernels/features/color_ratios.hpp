#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/pixel.hpp"

namespace shadowcut {

/// Four features: the frame over the background, for each channel and for lightness. The 1 keeps black finite.
template <class Out>
SHADOWCUT_KERNEL void color_ratios(Colour frame, Colour background, Out out) {
  const auto ratio = [](float f, float b) { return smaller(f / (b + 1.0F), kRatioCap); };
  out(0, ratio(frame.r, background.r));
  out(1, ratio(frame.g, background.g));
  out(2, ratio(frame.b, background.b));
  out(3, ratio(lightness(frame), lightness(background)));
}

}  // namespace shadowcut
