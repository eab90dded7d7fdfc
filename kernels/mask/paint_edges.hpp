// Where the frame was reduced, an input pixel near an edge joins the working pixels that are closest to it in place and
// in colour. The working pixels on edges are packed side by side, so that their votes vectorise.
#pragma once

#include "kernels/convert.hpp"
#include "kernels/mask/tally.hpp"

namespace shadowcut {

inline constexpr int kEdgeBatch = 256;

/// A column for each working pixel. Where there are two rows, the first is for shadow and the second for object.
struct EdgeBatch {
  Sheet<Pixel, 9, kEdgeBatch> voters;  ///< the 3x3 working pixels round it, with their labels in the top byte
  Sheet<Mark, 2, kEdgeBatch> regions;  ///< where its input pixels go
  std::array<Footprint, kEdgeBatch> areas;
  /// One input pixel under it: its components with `kToDecide`, and then its label.
  Sheet<std::uint32_t, 1, kEdgeBatch> current;
  /// The input pixels won so far: their number, the sums of their offsets, and a bit for each row and column.
  Sheet<std::uint32_t, 2, kEdgeBatch> won, sum_down, sum_across, rows, columns;
};

/// Cells of the tile at (y, x), each as `row * kTile + column`.
struct EdgeCells {
  int y, x;
  const std::uint16_t* cells;
  int count;
};

inline constexpr std::uint32_t kToDecide = 1U << 31;

/// A phase over whole vectors of the batch's columns. Those past `count` hold rubbish, and are never used.
template <class Block, class Body>
SHADOWCUT_KERNEL void edge_lanes(Block block, int count, Body body) {
  cells<kSegment>(block, 0, divide_up(count, kSegment), [=](int group, int lane) { body(group * kSegment + lane); });
}

template <class Block>
SHADOWCUT_KERNEL void gather_voters(Block block, const FrameJob& job, MarkSheet* marks, EdgeBatch* batch,
                                    EdgeCells edges) {
  // Nothing outside a given foreground has a vote, and at full size there is nothing to vote on.
  const bool given = job.foreground.data != nullptr;
  const int reach = job.scale == 1 ? 0 : 1;
  block.each(edges.count, [=, &job, grid = job.grid, frame = job.frame](int i) {
    const int y = edges.y + edges.cells[i] / kTile;
    const int x = edges.x + edges.cells[i] % kTile;
    const auto mark_at = [=](int row, int column) { return (*marks)(row - edges.y + 1, column - edges.x + 1); };
    const std::array<int, 3> rows{larger(y - reach, 0), y, smaller(y + reach, grid.height - 1)};
    const std::array<int, 3> columns{larger(x - reach, 0), x, smaller(x + reach, grid.width - 1)};
    const Mark centre = mark_at(y, x);
    Mark shadow = 0;
    Mark object = 0;
    const auto offer = [&](Mark mark) {
      shadow = either((mark & 255U) == 127, mark, shadow);
      object = either((mark & 255U) == 255, mark, object);
    };
    SHADOWCUT_UNROLL
    for (int n = 0; n < 9; ++n) {
      const Mark own = mark_at(rows[n / 3], columns[n % 3]);
      const Mark mark = either(given && (own == 0 || centre == 0), centre, own);
      batch->voters(n, i) = (frame[grid.at(rows[n / 3], columns[n % 3])] & kColourBits) | mark << 24;
      offer(mark);
    }
    offer(centre);
    batch->regions(0, i) = shadow;
    batch->regions(1, i) = object;
    batch->areas[i] = footprint(job, y, x);
  });
  edge_lanes(block, edges.count, [=](int i) {
    SHADOWCUT_UNROLL
    for (int k = 0; k < 2; ++k)
      batch->won(k, i) = batch->sum_down(k, i) = batch->sum_across(k, i) = batch->rows(k, i) = batch->columns(k, i) = 0;
  });
}

/// The place of an input pixel under its working pixel.
struct Offset {
  int down, across;
};

template <class Sample, class Block>
SHADOWCUT_KERNEL void read_inputs(Block block, const FrameJob& job, EdgeBatch* batch, int count, Offset offset) {
  block.each(count, [=, &job, stencilled = has_stencil(job), read = source_reader<Sample>(job.source)](int i) {
    const Footprint area = batch->areas[i];
    const int y = area.top + offset.down;
    const int x = area.left + offset.across;
    const bool wanted = y < area.bottom && x < area.right && (!stencilled || is_allowed(job, y, x));
    batch->current(0, i) = wanted ? read(y, x) | kToDecide : 0;
  });
}

template <class Block>
SHADOWCUT_KERNEL void vote(Block block, const FrameJob& job, EdgeBatch* batch, int count, Offset offset) {
  // A quadratic B-spline in place gives smooth outlines where colour says nothing.
  const auto spline = [&](int step) {
    const float at = smaller((real(step) + 0.5F) / real(job.scale) - 0.5F, 0.5F);
    return std::array<float, 3>{0.5F * squared(0.5F - at), 0.75F - squared(at), 0.5F * squared(0.5F + at)};
  };
  const std::array<float, 3> rows = spline(offset.down);
  const std::array<float, 3> columns = spline(offset.across);
  edge_lanes(block, count, [=, matrix = job.source.to_rgb](int i) {
    constexpr float kAlikeLevels = 16;
    const std::uint32_t input = batch->current(0, i);
    const Colour colour = colour_of(pixel_of(to_rgb(matrix, input)));
    // The labels 0, 127 and 255 differ in their bits 0 and 7.
    float background = 0;
    float object = 0;
    float all = 0;
    SHADOWCUT_UNROLL
    for (int n = 0; n < 9; ++n) {
      const Pixel voter = batch->voters(n, i);
      const float weight =
          rows[n / 3] * columns[n % 3] / (3 * squared(kAlikeLevels) + length_squared(colour - colour_of(voter)));
      background += either((voter & 1U << 24) == 0, weight, 0.0F);
      object += either((voter & 128U << 24) != 0, weight, 0.0F);
      all += weight;
    }
    const std::uint32_t unless_background = either(2 * object > all - background, 255U, 127U);
    const std::uint32_t label =
        either((input & kToDecide) == 0, 0U, either(2 * background > all, 0U, unless_background));
    batch->current(0, i) = label;
    SHADOWCUT_UNROLL
    for (int k = 0; k < 2; ++k) {
      const std::uint32_t wins = either(label == 127U + 128U * k, ~0U, 0U);
      batch->won(k, i) += wins & 1U;
      batch->sum_down(k, i) += wins & offset.down;
      batch->sum_across(k, i) += wins & offset.across;
      batch->rows(k, i) |= wins & 1U << offset.down;
      batch->columns(k, i) |= wins & 1U << offset.across;
    }
  });
}

/// Neighbours in the batch mostly belong to one region, and are summed before its tally is touched.
template <class Block>
SHADOWCUT_KERNEL void tally_edges(Block block, const FrameJob& job, EdgeBatch* batch, int count) {
  block.each(2 * divide_up(count, kSegment), [=, &job](int task) {
    const int k = task % 2;
    Mark last = 0;
    Tally part;
    for (int i = task / 2 * kSegment; i < smaller((task / 2 + 1) * kSegment, count); ++i) {
      const unsigned long long won = batch->won(k, i);
      if (won == 0) continue;
      if (last != 0 && last != batch->regions(k, i)) {
        tally(block, job, last, part);
        part = Tally{};
      }
      last = batch->regions(k, i);
      const int left = batch->areas[i].left;
      const int top = batch->areas[i].top;
      const std::uint32_t rows = batch->rows(k, i);
      const std::uint32_t columns = batch->columns(k, i);
      part = joined(part, {won, won * left + batch->sum_across(k, i), won * top + batch->sum_down(k, i),
                           left + lowest_bit(columns), top + lowest_bit(rows), left + highest_bit(columns) + 1,
                           top + highest_bit(rows) + 1});
    }
    if (last != 0) tally(block, job, last, part);
  });
}

/// Decides each input pixel under the cells.
template <class Block>
SHADOWCUT_KERNEL void paint_edges(Block block, const FrameJob& job, MarkSheet* marks, EdgeBatch* batch,
                                  EdgeCells edges) {
  gather_voters(block, job, marks, batch, edges);
  // The image's last working row and column take the remainder, so the tile's last cell is its largest.
  const Footprint largest =
      footprint(job, smaller(edges.y + kTile, job.grid.height) - 1, smaller(edges.x + kTile, job.grid.width) - 1);
  for (int down = 0; down < largest.bottom - largest.top; ++down) {
    for (int across = 0; across < largest.right - largest.left; ++across) {
      if (job.source.sample_bytes == 1) {
        read_inputs<std::uint8_t>(block, job, batch, edges.count, {down, across});
      } else {
        read_inputs<std::uint16_t>(block, job, batch, edges.count, {down, across});
      }
      vote(block, job, batch, edges.count, {down, across});
      block.each(edges.count, [=, mask = job.mask, shadow_value = job.shadow_value](int i) {
        const Footprint area = batch->areas[i];
        const std::uint32_t label = batch->current(0, i);
        if (area.top + down >= area.bottom || area.left + across >= area.right) return;
        mask.data[(area.top + down) * mask.pitch_bytes + area.left + across] =
            either(label == 127, shadow_value, static_cast<std::uint8_t>(label));
      });
    }
  }
  tally_edges(block, job, batch, edges.count);
}

}  // namespace shadowcut
