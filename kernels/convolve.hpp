// Inference for `fcn`. At these widths a direct 3x3 routine beats a matrix product, and it can follow what moves.
#pragma once

#include "kernels/features/fcn_inputs.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

struct Convolve::Tile {
  static constexpr int kLoadedRows = kRows + 2;
  static constexpr int kLoadedColumns = kColumns + 8;
  /// The block and a halo of one, channel after channel.
  Sheet<float, kMostInputs * kLoadedRows, kLoadedColumns> inputs;
};

/// Fills the tile from `row(channel, y)`, which returns a function of x. Outside the maps all is zero.
template <class Block, class Row>
SHADOWCUT_KERNEL void load_maps(Block block, const Convolve& layer, Convolve::Tile* tile, Convolve::Corner corner,
                                Row row) {
  constexpr int kRows = Convolve::Tile::kLoadedRows;
  block.template rows<Convolve::Tile::kLoadedColumns>(0, layer.inputs * kRows, [=, maps = layer.output](int i) {
    const int y = corner.y + i % kRows - 1;
    const auto columns = static_cast<unsigned>(y >= 0 && y < maps.height ? maps.width : 0);
    return [=, value = row(i / kRows, clamped(y, 0, maps.height - 1))](int x) {
      tile->inputs(i, x) = either(static_cast<unsigned>(corner.x + x - 1) < columns, value(x), 0.0F);
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void load_pixels(Block block, const FrameJob& job, Convolve::Tile* tile, Convolve::Corner corner) {
  constexpr int kRows = Convolve::Tile::kLoadedRows;
  const Grid grid = job.grid;
  const bool given = job.foreground.data != nullptr;
  block.template rows<Convolve::Tile::kLoadedColumns>(
      0, kRows, [=, frames = job.frame, references = job.reference](int i) {
        const int y = corner.y + i - 1;
        const auto columns = static_cast<unsigned>(y >= 0 && y < grid.height ? grid.width : 0);
        return
            [=, frame = frames + grid.at(y, corner.x - 1), reference = references + grid.at(y, corner.x - 1)](int x) {
              const float inside = either(static_cast<unsigned>(corner.x + x - 1) < columns, 1.0F, 0.0F);
              fcn_inputs(frame[x], reference[x], given,
                         [=](int k, float value) { tile->inputs(k * kRows + i, x) = inside * value; });
            };
      });
}

template <class Block>
SHADOWCUT_KERNEL void load_feed(Block block, const Convolve& layer, Convolve::Tile* tile, Convolve::Corner corner) {
  const Maps before = layer.before;
  const auto plain = [=](Maps maps) {
    return [=](int c, int y) { return [row = maps.row(c, y) + corner.x - 1](int x) { return row[x]; }; };
  };
  if (layer.feed == Feed::pixels) return load_pixels(block, *layer.job, tile, corner);
  if (layer.feed == Feed::pooled) {
    return load_maps(block, layer, tile, corner, [=](int c, int y) {
      const float* upper = before.row(c, 2 * y) + 2 * (corner.x - 1);
      return [upper, lower = upper + before.pitch](int x) {
        return larger(larger(upper[2 * x], lower[2 * x]), larger(upper[2 * x + 1], lower[2 * x + 1]));
      };
    });
  }
  load_maps(block, layer, tile, corner, plain(layer.feed == Feed::same ? before : layer.skip));
  if (layer.feed == Feed::same) return;
  constexpr int kRows = Convolve::Tile::kLoadedRows;
  block.template rows<Convolve::Tile::kLoadedColumns / 2>(0, layer.inputs * kRows, [=](int i) {
    const int y = (corner.y + i % kRows + 1) / 2 - 1;
    const auto columns = static_cast<unsigned>(y >= 0 && y < before.height ? before.width : 0);
    const int first = corner.x / 2 - 1;
    return [=, row = before.row(i / kRows, clamped(y, 0, before.height - 1)) + first](int x) {
      const auto coarse = [=](int at) { return either(static_cast<unsigned>(first + at) < columns, row[at], 0.0F); };
      tile->inputs(i, 2 * x) += coarse(x);
      tile->inputs(i, 2 * x + 1) += coarse(x + 1);
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Convolve& launch, Convolve::Tile* tile, int index, int /*job*/) {
  using Lanes = typename Block::Lanes;
  constexpr int kLanes = sizeof(Lanes) / sizeof(std::uint32_t);
  constexpr int kAcross = Convolve::kColumns / kLanes;
  constexpr int kGroup = Convolve::kUnitGroup;
  const Convolve::Corner corner = launch.blocks[index];
  load_feed(block, launch, tile, corner);
  block.each(launch.units / kGroup * Convolve::kRows * kAcross, [=, layer = launch](int i) {
    const int x = i % kAcross * kLanes;
    const int y = i / kAcross % Convolve::kRows;
    const int first = i / kAcross / Convolve::kRows * kGroup;
    const float* weights = layer.weights + first * layer.inputs * 9;
    const Lanes zero{};
    std::array<Lanes, kGroup> sums;
    SHADOWCUT_UNROLL
    for (int unit = 0; unit < kGroup; ++unit) sums[unit] = layer.bias[first + unit] - zero;
    for (int c = 0; c < layer.inputs; ++c) {
      const float* window = &tile->inputs(c * Convolve::Tile::kLoadedRows + y, x);
      SHADOWCUT_UNROLL
      for (int tap = 0; tap < 9; ++tap, weights += kGroup) {
        const auto values = load_lanes<Lanes>(window + tap / 3 * Convolve::Tile::kLoadedColumns + tap % 3);
        SHADOWCUT_UNROLL
        for (int unit = 0; unit < kGroup; ++unit) sums[unit] += weights[unit] * values;
      }
    }
    SHADOWCUT_UNROLL
    for (int unit = 0; unit < kGroup; ++unit) {
      store_lanes(layer.output.row(first + unit, corner.y + y) + corner.x + x, sums[unit] > zero ? sums[unit] : zero);
    }
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const ScoreMaps& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const TileView view = view_of(launch.jobs, launch.tiles[index]);
  moving_segments(block, view, [=, head = launch](Spot spot) {
    float logit = head.bias;
    SHADOWCUT_UNROLL
    for (int c = 0; c < Convolve::kUnitGroup; ++c)
      logit += head.weights[c] * head.maps.row(c, view.y + spot.y)[view.x + spot.x];
    // Twice the chance less one is tanh(logit / 2). This ratio is within 0.03 of it, and vectorises.
    const float half = clamped(0.5F * logit, -3.0F, 3.0F);
    head.scores[spot.packed] = half * (27 + squared(half)) / (27 + 9 * squared(half));
  });
}

}  // namespace shadowcut
