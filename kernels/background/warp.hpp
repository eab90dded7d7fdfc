// A shake moves 32 neighbouring pixels by nearly the same amount, so a span is resampled with one set of bilinear
// weights and plain loads, where a gather for each pixel would not vectorise.
#pragma once

#include "kernels/jobs.hpp"

namespace shadowcut {

inline constexpr int kSpan = 32;

struct Shift {
  float x, y;
};

SHADOWCUT_KERNEL Shift shift_at(const Alignment& alignment, float y, float x) {
  const auto along = [=](const std::array<float, 3>& terms) {
    return clamped(terms[0] + terms[1] * x + terms[2] * y, real(-kMaxShiftPx), real(kMaxShiftPx));
  };
  return {along(alignment.shift_x), along(alignment.shift_y)};
}

struct Sample {
  Colour colour;
  Pixel closest;  ///< for its top byte
  bool inside;
};

/// Returns a function of `i` that samples a plane at (y + shift.y, x + i + shift.x).
template <bool Shifted>
SHADOWCUT_KERNEL auto span_sampler(const Pixel* plane, Grid grid, int y, int x, Shift shift) {
  if constexpr (Shifted) {
    const auto whole = [](float by) { return static_cast<int>(by + 2 * kMaxShiftPx) - 2 * kMaxShiftPx; };
    const int left = x + whole(shift.x);
    const int top = y + whole(shift.y);
    const float across = shift.x - real(whole(shift.x));
    const float down = shift.y - real(whole(shift.y));
    const Pixel* upper = plane + grid.at(clamped(top, 0, grid.height - 1), left);
    const Pixel* lower = plane + grid.at(clamped(top + 1, 0, grid.height - 1), left);
    const Pixel* closest = (down < 0.5F ? upper : lower) + (across < 0.5F ? 0 : 1);
    const auto columns = static_cast<unsigned>(top >= 0 && top + 1 < grid.height ? grid.width - 1 : 0);
    return [=](int i) {
      const Colour colour = colour_of(upper[i]) * ((1 - across) * (1 - down)) +
                            colour_of(upper[i + 1]) * (across * (1 - down)) +
                            colour_of(lower[i]) * ((1 - across) * down) + colour_of(lower[i + 1]) * (across * down);
      return Sample{colour, closest[i], static_cast<unsigned>(left + i) < columns};
    };
  } else {
    const Pixel* row = plane + grid.at(y, x);
    return [=](int i) { return Sample{colour_of(row[i]), row[i], true}; };
  }
}

/// A phase over one strip of a plane. `span(y, x)` returns the function that is called for each pixel of that span.
template <class Block, class Span>
SHADOWCUT_KERNEL void strip_spans(Block block, Grid grid, int strip, Span span) {
  const int across = grid.tiles_across();
  const int rows = smaller(kStrip, grid.height - strip * kStrip);
  block.template rows<kSpan>(0, rows * across,
                             [=](int i) { return span(strip * kStrip + i / across, i % across * kSpan); });
}

SHADOWCUT_KERNEL Colour toned(const Tone& tone, Colour background) { return background * tone.gain + tone.offset; }
SHADOWCUT_KERNEL Colour inverse_of(Colour gain) { return {1 / gain.r, 1 / gain.g, 1 / gain.b}; }

/// From here up a channel may have been clipped, so its true level is unknown.
inline constexpr float kClippedLevel = 250;

}  // namespace shadowcut
