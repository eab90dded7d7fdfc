// Each background pixel carries its own noise in its top byte: a 4-bit code for the deviation of its lightness and
// one for that of its colour, in thirds of an octave.
#pragma once

#include "kernels/pixel.hpp"

namespace shadowcut {

/// The deviations, in levels, that code 0 stands for. No pixel is taken to be quieter.
inline constexpr float kLeastLightNoise = 1.6F;
inline constexpr float kLeastColourNoise = 1.6F;
/// The top byte of a background whose noise is unknown: about 3 levels.
inline constexpr Pixel kUnknownNoise = 0x23000000U;
inline constexpr float kUnknownVariance = 16.0F;

/// A squared difference, or a variance, split into its part along the grey axis and its part across it.
struct Spread {
  float light, colour;
};

SHADOWCUT_KERNEL Spread spread_of(Colour difference) {
  const float light = lightness(difference);
  return {squared(light), 0.5F * (squared(difference.r - light) + squared(difference.b - light))};
}

SHADOWCUT_KERNEL int light_noise_code(Pixel background) { return static_cast<int>((background >> 24) & 15U); }
SHADOWCUT_KERNEL int colour_noise_code(Pixel background) { return static_cast<int>(background >> 28); }

/// A float's bits are nearly its logarithm, and one code is two thirds of an octave of variance.
inline constexpr int kBitsPerNoiseCode = (2 << 23) / 3;

SHADOWCUT_KERNEL float scaled_by_codes(float variance, int codes) {
  return std::bit_cast<float>(std::bit_cast<std::int32_t>(variance) + codes * kBitsPerNoiseCode);
}

SHADOWCUT_KERNEL Spread variance_of(Pixel background) {
  return {scaled_by_codes(squared(kLeastLightNoise), light_noise_code(background)),
          scaled_by_codes(squared(kLeastColourNoise), colour_noise_code(background))};
}

/// The top byte for a variance.
SHADOWCUT_KERNEL Pixel noise_bits(Spread variance) {
  const auto code = [](float value, float least) {
    const int above = std::bit_cast<std::int32_t>(value + least) - std::bit_cast<std::int32_t>(least);
    return static_cast<Pixel>(clamped(nearest(real(above) * (1.0F / kBitsPerNoiseCode)), 0, 15));
  };
  return code(variance.light, squared(kLeastLightNoise)) << 24 | code(variance.colour, squared(kLeastColourNoise))
                                                                     << 28;
}

/// The top byte with the larger of each of two pixels' codes.
SHADOWCUT_KERNEL Pixel noisier(Pixel a, Pixel b) {
  return larger(a & 0x0f000000U, b & 0x0f000000U) | larger(a & 0xf0000000U, b & 0xf0000000U);
}

/// The squared distance between a colour and a background pixel, in deviations of that pixel's noise.
SHADOWCUT_KERNEL float surprise(Colour difference, Pixel background) {
  const Spread apart = spread_of(difference);
  return apart.light * scaled_by_codes(1.0F / squared(kLeastLightNoise), -light_noise_code(background)) +
         apart.colour * scaled_by_codes(1.0F / squared(kLeastColourNoise), -colour_noise_code(background));
}

SHADOWCUT_KERNEL float surprise(Pixel frame, Pixel background) {
  return surprise(colour_of(frame) - colour_of(background), background);
}

}  // namespace shadowcut
