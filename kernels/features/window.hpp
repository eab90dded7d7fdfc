// What the features share: loading a tile with its halo, window sums, and visiting the moving segments.
#pragma once

#include "kernels/launches.hpp"

namespace shadowcut {

inline constexpr int kHalo = 8;
inline constexpr int kLoaded = kTile + 2 * kHalo;
/// The rows that one cell of a running column sum produces.
inline constexpr int kRunRows = 8;

/// A tile and its halo: the tile's pixel (y, x) is at (y + kHalo, x + kHalo).
using HaloSheet = Sheet<std::uint32_t, kLoaded, kLoaded>;
/// The tile's own rows, with the halo's columns.
template <class T>
using WideSheet = Sheet<T, kTile, kLoaded>;

template <std::size_t Count>
using Words = std::array<std::uint32_t, Count>;

/// An active tile, and the planes that it lies in.
struct TileView {
  const ActiveTile* active;
  const Pixel* frame;
  const Pixel* reference;
  Grid grid;
  int x, y, top, bottom;
  bool foreground_given;
};

SHADOWCUT_KERNEL TileView view_of(const FrameJob* jobs, const ActiveTile& tile) {
  const FrameJob& job = jobs[tile.job];
  return {
      &tile, job.frame, job.reference, job.grid, tile.x, tile.y, tile.top, tile.bottom, job.foreground.data != nullptr};
}

/// Calls `store(y, x, frame, reference)` for the halo sheet's cells within `reach` rows of the moving ones.
/// The image is padded by repeating its edge pixels.
template <class Block, class Store>
SHADOWCUT_KERNEL void load_halo(Block block, TileView view, int reach, Store store) {
  block.template rows<kLoaded>(view.top + kHalo - reach, view.bottom + kHalo + reach, [=](int y) {
    const std::ptrdiff_t row = view.grid.at(clamped(view.y + y - kHalo, 0, view.grid.height - 1), 0);
    const int first = view.x - kHalo;
    const int last = view.grid.width - 1;
    const auto padded = [=](const Pixel* pixels) {
      return [=, left = pixels[0], right = pixels[last]](int x) {
        const Pixel inside = pixels[first + x];
        const Pixel unless_left = first + x > last ? right : inside;
        return first + x < 0 ? left : unless_left;
      };
    };
    return [=, frame = padded(view.frame + row), reference = padded(view.reference + row)](int x) {
      store(y, x, frame(x), reference(x));
    };
  });
}

/// One pixel of a moving segment.
struct Spot {
  int y, x;     ///< in the tile
  int segment;  ///< among the tile's moving ones
  int lane;
  int packed;            ///< its place among all packed pixels
  std::ptrdiff_t pixel;  ///< its place in the planes
};

template <class Block, class Body>
SHADOWCUT_KERNEL void moving_segments(Block block, TileView view, Body body) {
  const int first = view.active->first_segment;
  block.template rows<kSegment>(0, view.active->segment_count, [=](int segment) {
    const int y = view.active->segments[segment] / 2;
    const int x = view.active->segments[segment] % 2 * kSegment;
    const std::ptrdiff_t pixel = view.grid.at(view.y + y, view.x + x);
    return [=](int lane) { body(Spot{y, x + lane, segment, lane, (first + segment) * kSegment + lane, pixel + lane}); };
  });
}

/// Sums `terms(y, x)` of the halo sheet down columns of `Window` cells, and stores `finish(sum)` for each tile row.
template <int Window, class Block, class Terms, class Finish>
SHADOWCUT_KERNEL void sum_columns(Block block, TileView view, WideSheet<std::uint32_t>* columns, Terms terms,
                                  Finish finish) {
  constexpr std::size_t kCount = std::tuple_size_v<decltype(terms(0, 0))>;
  cells<kLoaded>(block, view.top / kRunRows, view.bottom / kRunRows, [=](int run, int x) {
    const int first = run * kRunRows + kHalo - Window / 2;
    Words<kCount> sum{};
    const auto add = [&](int y, std::uint32_t sign) {
      const Words<kCount> term = terms(y, x);
      SHADOWCUT_UNROLL
      for (std::size_t k = 0; k < kCount; ++k) sum[k] += sign * term[k];
    };
    SHADOWCUT_UNROLL
    for (int i = 0; i < Window - 1; ++i) add(first + i, 1U);
    SHADOWCUT_UNROLL
    for (int i = 0; i < kRunRows; ++i) {
      add(first + i + Window - 1, 1U);
      const Words<kCount> finished = finish(sum);
      SHADOWCUT_UNROLL
      for (std::size_t k = 0; k < kCount; ++k) columns[k](run * kRunRows + i, x) = finished[k];
      add(first + i, ~0U);
    }
  });
}

template <int Window, class Block, class Terms>
SHADOWCUT_KERNEL void sum_columns(Block block, TileView view, WideSheet<std::uint32_t>* columns, Terms terms) {
  sum_columns<Window>(block, view, columns, terms, [](const auto& sum) { return sum; });
}

/// Completes a window from its column sums.
template <int Window>
SHADOWCUT_KERNEL std::uint32_t sum_row(WideSheet<std::uint32_t>& columns, Spot spot) {
  std::uint32_t sum = 0;
  SHADOWCUT_UNROLL
  for (int i = 0; i < Window; ++i) sum += columns(spot.y, spot.x + kHalo - Window / 2 + i);
  return sum;
}

}  // namespace shadowcut
