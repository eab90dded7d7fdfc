// The working pixel: red, green and blue in the three low bytes, and a top byte whose use depends on the plane.
#pragma once

#include "kernels/portable.hpp"

namespace shadowcut {

using Pixel = std::uint32_t;

inline constexpr Pixel kColourBits = 0x00ffffffU;
/// Flags in the top byte of a frame's pixel.
inline constexpr Pixel kMovingBit = 0x80000000U;
inline constexpr Pixel kCoveredBit = 0x01000000U;  ///< under or beside an object or shadow: not to be learned
inline constexpr Pixel kGhostBit = 0x02000000U;    ///< the background, not the frame, holds an object here

struct Colour {
  float r, g, b;
};

SHADOWCUT_KERNEL int channel(Pixel pixel, int c) { return static_cast<int>((pixel >> (8 * c)) & 255U); }
SHADOWCUT_KERNEL bool is_moving(Pixel pixel) { return (pixel & kMovingBit) != 0; }

SHADOWCUT_KERNEL Colour colour_of(Pixel pixel) {
  return {real(channel(pixel, 0)), real(channel(pixel, 1)), real(channel(pixel, 2))};
}

SHADOWCUT_KERNEL Pixel to_byte(float level) { return static_cast<Pixel>(clamped(nearest(level), 0, 255)); }
SHADOWCUT_KERNEL Pixel pixel_of(Colour c) { return to_byte(c.r) | to_byte(c.g) << 8 | to_byte(c.b) << 16; }

SHADOWCUT_KERNEL Colour operator+(Colour a, Colour b) { return {a.r + b.r, a.g + b.g, a.b + b.b}; }
SHADOWCUT_KERNEL Colour operator-(Colour a, Colour b) { return {a.r - b.r, a.g - b.g, a.b - b.b}; }
SHADOWCUT_KERNEL Colour operator*(Colour a, Colour b) { return {a.r * b.r, a.g * b.g, a.b * b.b}; }
SHADOWCUT_KERNEL Colour operator*(Colour a, float by) { return {a.r * by, a.g * by, a.b * by}; }
SHADOWCUT_KERNEL float length_squared(Colour c) { return c.r * c.r + c.g * c.g + c.b * c.b; }

SHADOWCUT_KERNEL float lightness(Colour c) { return 0.299F * c.r + 0.587F * c.g + 0.114F * c.b; }
SHADOWCUT_KERNEL float lightness(Pixel pixel) { return lightness(colour_of(pixel)); }

/// The sum of the three channels' absolute differences.
SHADOWCUT_KERNEL int distance(Pixel a, Pixel b) {
  return absolute(channel(a, 0) - channel(b, 0)) + absolute(channel(a, 1) - channel(b, 1)) +
         absolute(channel(a, 2) - channel(b, 2));
}

}  // namespace shadowcut
