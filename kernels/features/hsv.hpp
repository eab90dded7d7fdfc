#pragma once

#include "kernels/pixel.hpp"

namespace shadowcut {

/// Each in 0..1. Grey has hue 0.
struct Hsv {
  float hue, saturation, value;
};

SHADOWCUT_KERNEL Hsv hsv_of(Colour c) {
  const float high = larger(c.r, larger(c.g, c.b));
  const float range = high - smaller(c.r, smaller(c.g, c.b));
  const float unless_red = high == c.g ? c.b - c.r + 2 * range : c.r - c.g + 4 * range;
  const float hue = (high == c.r ? c.g - c.b : unless_red) / (6 * larger(range, 1.0F));
  return {hue < 0 ? hue + 1 : hue, range / larger(high, 1.0F), high * (1.0F / 255)};
}

/// Distance round the hue circle, in [0, 0.5]. A plain difference would jump at red.
SHADOWCUT_KERNEL float hue_distance(float a, float b) {
  const float apart = absolute(a - b);
  return smaller(apart, 1.0F - apart);
}

/// Three features: the change of hue and of saturation, and the frame's saturation over its value.
template <class Out>
SHADOWCUT_KERNEL void hsv_features(Colour frame, Colour background, Out out) {
  const Hsv f = hsv_of(frame);
  const Hsv b = hsv_of(background);
  out(0, hue_distance(f.hue, b.hue));
  out(1, absolute(f.saturation - b.saturation));
  out(2, f.saturation / (f.value + 1.0F));
}

}  // namespace shadowcut
