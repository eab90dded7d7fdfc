// Averages over the moving pixels of a window. Values are rounded to integers, and several share a word.
#pragma once

#include "kernels/features/log_ratios.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

struct NeighbourhoodTile {
  HaloSheet levels;     ///< the frame's mean log level, and the background's in the high half
  HaloSheet ratios;     ///< 12 bits of log ratio, 8 of chroma shift, 8 of surprise, and 1 at bit 31; 0 if still
  HaloSheet gradients;  ///< a byte each for the frame, the background and their difference, then 1; 0 if still
  std::array<WideSheet<std::uint32_t>, 3> columns;
};

inline constexpr int kNeighbourhoodFeatures = 9;
inline constexpr float kLevelSteps = 512;
inline constexpr float kChromaSteps = 256;
inline constexpr float kSurpriseSteps = 24;
inline constexpr float kGradientSteps = 256;
inline constexpr int kRatioZero = 2048;

template <int Window, class Block, class Out>
SHADOWCUT_KERNEL void window_features(Block block, TileView view, NeighbourhoodTile* tile, Out out) {
  const auto low = [](std::uint32_t word) { return real(word & 0xffffU); };
  const auto high = [](std::uint32_t word) { return real(word >> 16); };

  sum_columns<Window>(block, view, tile->columns.data(), [=](int y, int x) {
    const std::uint32_t word = tile->ratios(y, x);
    const std::uint32_t ratio = word & 0xfffU;
    return Words<3>{ratio | (word >> 31) << 24, ratio * ratio, ((word >> 12) & 0xffU) | ((word >> 4) & 0xff0000U)};
  });
  moving_segments(block, view, [=](Spot spot) {
    const std::uint32_t first = sum_row<Window>(tile->columns[0], spot);
    const std::uint32_t count = first >> 24;
    const std::uint32_t sum = first & 0xffffffU;
    // Centred on zero before it becomes a float, or rounding would swamp a small deviation.
    const std::uint32_t squares = sum_row<Window>(tile->columns[1], spot) - kRatioZero * (2 * sum - kRatioZero * count);
    const std::uint32_t others = sum_row<Window>(tile->columns[2], spot);
    const float share = 1.0F / larger(real(count), 1.0F);
    const float mean = real(sum - kRatioZero * count) * share;
    out(spot, 0, mean * (1 / kLevelSteps));
    out(spot, 1, root(larger(real(squares) * share - squared(mean), 0.0F)) * (1 / kLevelSteps));
    out(spot, 2, low(others) * share * (1 / kChromaSteps));
    out(spot, 3, high(others) * share * (1 / kSurpriseSteps));
    out(spot, 4, real(count) * (1.0F / squared(Window)));
  });

  sum_columns<Window>(block, view, tile->columns.data(), [=](int y, int x) {
    const std::uint32_t word = tile->gradients(y, x);
    return Words<2>{word & 0x00ff00ffU, (word >> 8) & 0x00ff00ffU};
  });
  moving_segments(block, view, [=](Spot spot) {
    const std::uint32_t even = sum_row<Window>(tile->columns[0], spot);
    const std::uint32_t odd = sum_row<Window>(tile->columns[1], spot);
    const float share = (1 / kGradientSteps) / larger(high(odd), 1.0F);
    const float frame = low(even) * share;
    const float background = low(odd) * share;
    const float difference = high(even) * share;
    constexpr float kFloor = 0.01F;
    out(spot, 5, logarithm(frame + kFloor));
    out(spot, 6, logarithm(background + kFloor));
    out(spot, 7, logarithm(difference + kFloor));
    // The cosine rule, on the mean sizes of the two gradients and of their difference.
    out(spot, 8,
        (squared(frame) + squared(background) - squared(difference)) / (2 * frame * background + squared(kFloor)));
  });
}

/// Nine features for a 5x5 window and nine for a 15x15 one: the log ratio's mean and deviation, the chroma shift, the
/// surprise, the moving share, the log size of three gradients, and how well the frame's and the background's agree.
template <class Block, class Out>
SHADOWCUT_KERNEL void neighbourhood_features(Block block, TileView view, NeighbourhoodTile* tile, Out out) {
  load_halo(block, view, kHalo, [=](int y, int x, Pixel frame, Pixel background) {
    const LogRatios r = log_ratios(colour_of(frame), colour_of(background));
    tile->levels(y, x) = nearest((r.background + r.mean) * kLevelSteps) | nearest(r.background * kLevelSteps) << 16;
    const std::uint32_t word = nearest(r.mean * kLevelSteps + kRatioZero) |
                               to_byte((absolute(r.blue) + absolute(r.red)) * kChromaSteps) << 12 |
                               to_byte(log_surprise(frame, background) * kSurpriseSteps) << 20 | kMovingBit;
    tile->ratios(y, x) = is_moving(frame) ? word : 0;
  });
  cells<kLoaded>(block, view.top + 1, view.bottom + 2 * kHalo - 1, [=](int y, int x) {
    const auto step = [=](int dy, int dx, int shift) {
      return static_cast<int>((tile->levels(y + dy, x + dx) >> shift) & 0xffffU) -
             static_cast<int>((tile->levels(y - dy, x - dx) >> shift) & 0xffffU);
    };
    const auto size = [](int down, int across) {
      constexpr int kRatio = static_cast<int>(kLevelSteps / kGradientSteps);
      return static_cast<std::uint32_t>(smaller((absolute(down) + absolute(across)) / kRatio, 255));
    };
    const std::uint32_t word = size(step(1, 0, 0), step(0, 1, 0)) | size(step(1, 0, 16), step(0, 1, 16)) << 8 |
                               size(step(1, 0, 0) - step(1, 0, 16), step(0, 1, 0) - step(0, 1, 16)) << 16 | 1U << 24;
    tile->gradients(y, x) = is_moving(tile->ratios(y, x)) ? word : 0;
  });
  window_features<5>(block, view, tile, out);
  window_features<15>(block, view, tile,
                      [=](Spot spot, int k, float value) { out(spot, kNeighbourhoodFeatures + k, value); });
}

}  // namespace shadowcut
