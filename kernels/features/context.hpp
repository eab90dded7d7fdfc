// The second stage sees the first stage's scores in boxes up to 63 pixels wide. Each active tile keeps a summed-area
// table of its own pixels, and a tile joins the nine around it, so the work follows what moves. One word holds both
// sums: 12 bits count the moving pixels, and the 20 above them add up scores of -127..127.
#pragma once

#include "kernels/features/settings.hpp"
#include "kernels/features/window.hpp"

namespace shadowcut {

inline constexpr int kCountBits = 12;
inline constexpr float kScoreSteps = 127 / kScoreCap;
inline constexpr int kContextBoxes = 13;

struct SumScores::Tile {
  Sheet<std::uint32_t, kTile, kTile + 1> sums;  // padded against bank conflicts
};

SHADOWCUT_KERNEL float capped_score(float score, Pixel frame) {
  return is_moving(frame) ? clamped(score, -kScoreCap, kScoreCap) : 0.0F;
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const SumScores& launch, SumScores::Tile* tile, int index, int /*job*/) {
  const TileView view = view_of(launch.jobs, launch.tiles[index]);
  const float* scores = launch.scores;
  std::uint32_t* table = launch.tables + static_cast<std::ptrdiff_t>(index) * kTile * kTile;
  cells<kTile>(block, 0, kTile, [=](int y, int x) { tile->sums(y, x) = 0; });
  moving_segments(block, view, [=](Spot spot) {
    const Pixel frame = view.frame[spot.pixel];
    const int steps = nearest(capped_score(scores[spot.packed], frame) * kScoreSteps + 128) - 128;
    tile->sums(spot.y, spot.x) = static_cast<std::uint32_t>(steps) << kCountBits | frame >> 31;
  });
  block.each(view.bottom - view.top, [=](int row) {
    std::uint32_t sum = 0;
    for (int x = 0; x < kTile; ++x) tile->sums(view.top + row, x) = sum += tile->sums(view.top + row, x);
  });
  cells<kTile>(block, 0, 1, [=](int, int x) {
    std::uint32_t sum = 0;
    SHADOWCUT_UNROLL
    for (int y = 0; y < kTile; ++y) table[y * kTile + x] = sum += tile->sums(y, x);
  });
}

struct ContextTile {
  Sheet<std::uint32_t, 3 * kTile, 3 * kTile> sums;
};

template <class Block>
SHADOWCUT_KERNEL void join_tables(Block block, TileView view, const std::uint32_t* tables, ContextTile* tile) {
  for (int n = 0; n < 9; ++n) {
    const int top = n / 3 * kTile;
    const int left = n % 3 * kTile;
    const int neighbour = view.active->neighbours[n];
    // A missing neighbour reads any table, and masks it away.
    const std::uint32_t* own = tables + static_cast<std::ptrdiff_t>(larger(neighbour, 0)) * kTile * kTile;
    const std::uint32_t present = neighbour < 0 ? 0U : ~0U;
    const std::uint32_t* above = top > 0 ? &tile->sums(top - 1, left) : own;
    const std::uint32_t has_above = top > 0 ? ~0U : 0U;
    const std::uint32_t corner = top > 0 && left > 0 ? tile->sums(top - 1, left - 1) : 0;
    block.template rows<kTile>(0, kTile, [=](int y) {
      const std::uint32_t before = left > 0 ? tile->sums(top + y, left - 1) - corner : 0;
      return [=](int x) {
        tile->sums(top + y, left + x) = (own[y * kTile + x] & present) + (above[x] & has_above) + before;
      };
    });
  }
}

/// 26 features: the mean score and the moving share in five boxes round the pixel and in eight beside it.
template <class Block, class Out>
SHADOWCUT_KERNEL void context_features(Block block, TileView view, const std::uint32_t* tables, ContextTile* tile,
                                       Out out) {
  join_tables(block, view, tables, tile);
  moving_segments(block, view, [=](Spot spot) {
    const auto box = [=](int k, int side, int dy, int dx) {
      const int bottom = kTile + spot.y + dy + side / 2;
      const int right = kTile + spot.x + dx + side / 2;
      const std::uint32_t sum = tile->sums(bottom, right) - tile->sums(bottom - side, right) -
                                tile->sums(bottom, right - side) + tile->sums(bottom - side, right - side);
      const float per_pixel = 1.0F / real(side * side);
      out(spot, 2 * k, real(static_cast<int>(sum) >> kCountBits) * (per_pixel / kScoreSteps));
      out(spot, 2 * k + 1, real(sum & ((1U << kCountBits) - 1)) * per_pixel);
    };
    const auto beside = [=](int k, int side, int away) {
      box(k, side, 0, -away);
      box(k + 1, side, 0, away);
      box(k + 2, side, -away, 0);
      box(k + 3, side, away, 0);
    };
    SHADOWCUT_UNROLL
    for (int k = 0; k < 5; ++k) box(k, (4 << k) - 1, 0, 0);
    beside(5, 7, 6);
    beside(9, 15, 16);
  });
}

}  // namespace shadowcut
