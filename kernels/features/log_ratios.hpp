// In logarithms a shadow is a constant step, whatever the ground under it.
#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

struct LogRatios {
  float mean;        ///< of log frame - log background, over the channels
  float blue, red;   ///< those channels' ratios, less the mean
  float background;  ///< the background's mean log level
};

SHADOWCUT_KERNEL Colour log_levels(Colour c) {
  return {logarithm(c.r + kLogOffset), logarithm(c.g + kLogOffset), logarithm(c.b + kLogOffset)};
}

SHADOWCUT_KERNEL float mean_of(Colour c) { return (c.r + c.g + c.b) * (1.0F / 3); }

SHADOWCUT_KERNEL LogRatios log_ratios(Colour frame, Colour background) {
  const Colour ground = log_levels(background);
  const Colour ratios = log_levels(frame) - ground;
  const float mean = mean_of(ratios);
  return {mean, ratios.b - mean, ratios.r - mean, mean_of(ground)};
}

SHADOWCUT_KERNEL float log_surprise(Pixel frame, Pixel background) {
  return logarithm(1.0F + surprise(frame, background));
}

/// Eight features: the four log ratios, how far the pixel is outside its noise, that noise, and whether the
/// foreground was given. In a given foreground even a pixel that looks like the background is object or shadow.
template <class Out>
SHADOWCUT_KERNEL void log_features(Pixel frame, Pixel background, bool foreground_given, Out out) {
  const LogRatios ratios = log_ratios(colour_of(frame), colour_of(background));
  out(0, ratios.mean);
  out(1, ratios.blue);
  out(2, ratios.red);
  out(3, ratios.background);
  out(4, log_surprise(frame, background));
  out(5, real(light_noise_code(background)));
  out(6, real(colour_noise_code(background)));
  out(7, real(static_cast<int>(foreground_given)));
}

}  // namespace shadowcut
