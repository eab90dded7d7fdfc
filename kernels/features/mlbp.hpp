// The intersection of two histograms of equal mass is that mass less the excess of one over the other. The 16 bins are
// counted side by side in machine words: a nibble each down a column, a byte each across the window.
#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

struct MlbpTile {
  HaloSheet codes;  ///< a byte for each channel: the frame's code, and the background's above it
  union {
    /// Ten bits a channel, so that one subtraction serves all three.
    std::array<HaloSheet, 2> levels;
    std::array<WideSheet<std::uint32_t>, 4> columns;
  };
};

static_assert(kMlbpNeighbours == 4 && kMlbpWindow <= 11, "16 bins, whose counts fit 7 bits");

SHADOWCUT_KERNEL std::uint32_t ten_bit_levels(Pixel p) {
  return (p & 0xffU) | (p & 0xff00U) << 2 | (p & 0xff0000U) << 4;
}

/// Each channel's 4-bit code, in a byte of its own.
SHADOWCUT_KERNEL std::uint32_t mlbp_codes(HaloSheet& levels, int y, int x) {
  constexpr std::uint32_t kOnes = 1U | 1U << 10 | 1U << 20;
  const std::uint32_t offset = (512 - kMlbpDelta) * kOnes - levels(y, x);
  const auto bit = [&](int dy, int dx) { return ((levels(y + dy, x + dx) + offset) >> 9) & kOnes; };
  const std::uint32_t codes =
      bit(0, kMlbpRadius) | bit(kMlbpRadius, 0) << 1 | bit(0, -kMlbpRadius) << 2 | bit(-kMlbpRadius, 0) << 3;
  return (codes & 0xfU) | ((codes >> 2) & 0xf00U) | ((codes >> 4) & 0xf0000U);
}

/// Three features: for each channel, the intersection of the frame's and the background's histograms of codes.
template <class Block, class Out>
SHADOWCUT_KERNEL void mlbp_features(Block block, TileView view, MlbpTile* tile, Out out) {
  constexpr int kReach = kMlbpWindow / 2;
  constexpr std::uint32_t kBytes = 0x01010101U;
  load_halo(block, view, kReach + kMlbpRadius, [=](int y, int x, Pixel frame, Pixel background) {
    tile->levels[0](y, x) = ten_bit_levels(frame);
    tile->levels[1](y, x) = ten_bit_levels(background);
  });
  cells<kLoaded>(block, view.top + kHalo - kReach, view.bottom + kHalo + kReach, [=](int y, int x) {
    tile->codes(y, x) = mlbp_codes(tile->levels[0], y, x) | mlbp_codes(tile->levels[1], y, x) << 4;
  });
  for (int c = 0; c < 3; ++c) {
    const auto bins = [=](int y, int x) {
      const std::uint32_t codes = tile->codes(y, x) >> (8 * c);
      const std::uint32_t f = 1U << ((codes << 2) & 28U);
      const std::uint32_t b = 1U << ((codes >> 2) & 28U);
      const std::uint32_t f_high = (codes & 0x08U) != 0 ? f : 0;
      const std::uint32_t b_high = (codes & 0x80U) != 0 ? b : 0;
      return Words<4>{f ^ f_high, f_high, b ^ b_high, b_high};
    };
    const auto differences = [](const Words<4>& counts) {
      const auto even = [](std::uint32_t nibbles) { return nibbles & 0x0f0f0f0fU; };
      return Words<4>{even(counts[0]) - even(counts[2]), even(counts[0] >> 4) - even(counts[2] >> 4),
                      even(counts[1]) - even(counts[3]), even(counts[1] >> 4) - even(counts[3] >> 4)};
    };
    sum_columns<kMlbpWindow>(block, view, tile->columns.data(), bins, differences);
    moving_segments(block, view, [=](Spot spot) {
      std::uint32_t excess = 0;
      SHADOWCUT_UNROLL
      for (int k = 0; k < 4; ++k) {
        const std::uint32_t biased = sum_row<kMlbpWindow>(tile->columns[k], spot) + 128 * kBytes;
        const std::uint32_t not_negative = biased & 128 * kBytes;
        excess += biased & (not_negative - (not_negative >> 7));
      }
      out(spot, c, 1.0F - real((excess * kBytes) >> 24) * (1.0F / squared(kMlbpWindow)));
    });
  }
}

}  // namespace shadowcut
