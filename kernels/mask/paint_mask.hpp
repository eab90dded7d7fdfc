// Paints the final runs into the full-size mask, and tallies each region's pixels there.
#pragma once

#include "kernels/mask/paint_edges.hpp"

namespace shadowcut {

struct PaintMask::Tile {
  MarkSheet marks;
  Sheet<std::uint32_t, kTile, kTile> on_edge;
  std::array<std::uint8_t, kTile + 2> row_is_marked;
  std::array<std::uint32_t, kTile> edge_bits;
  std::array<std::uint16_t, std::size_t{kTile} * kTile> edges;
  EdgeBatch batch;
};

/// Calls `visit(run)` for the runs of a row that reach into the columns `left` to `right`.
template <class Visit>
SHADOWCUT_KERNEL void visit_runs(const FrameJob& job, int y, int left, int right, Visit visit) {
  int first = job.row_starts[y];
  const int end = job.row_starts[y + 1];
  for (int last = end; first < last;) {
    const int middle = (first + last) / 2;
    if (job.runs[middle].end <= left) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  for (; first < end && job.runs[first].begin < right; ++first) {
    if (job.runs[first].label != 0) visit(job.runs[first]);
  }
}

/// Fills the stretches of one working row that are not on an edge.
template <class Block>
SHADOWCUT_KERNEL void paint_inside(Block block, const FrameJob& job, PaintMask::Tile* tile, int y, int x0,
                                   int columns) {
  const auto inside = [=](int x) { return tile->on_edge(y % kTile, x) != 0 ? 0 : tile->marks(y % kTile + 1, x + 1); };
  for (int begin = 0, end = 1; begin < columns; begin = end++) {
    const Mark mark = inside(begin);
    if (mark == 0) continue;
    while (end < columns && inside(end) == mark) ++end;
    const Footprint area = footprint(job, y, x0 + begin, 1, end - begin);
    for (int row = area.top; row < area.bottom; ++row) {
      __builtin_memset(job.mask.data + row * job.mask.pitch_bytes + area.left, value_of(job, mark),
                       area.right - area.left);
    }
    tally(block, job, mark, tally_of(area));
  }
}

/// Puts the cells that are on an edge into `tile.edges`, in reading order, and returns their number.
template <class Block>
SHADOWCUT_KERNEL int list_edges(Block block, PaintMask::Tile* tile, int rows, int columns) {
  block.each(rows, [=](int y) {
    std::uint32_t bits = 0;
    for (int x = 0; x < kTile; ++x) bits |= either(tile->on_edge(y, x) != 0 && x < columns, 1U << x, 0U);
    tile->edge_bits[y] = bits;
  });
  const auto before = [=](int row) {
    int count = 0;
    for (int y = 0; y < row; ++y) count += count_bits(tile->edge_bits[y]);
    return count;
  };
  block.each(rows, [=](int y) {
    std::uint32_t bits = tile->edge_bits[y];
    for (int next = bits == 0 ? 0 : before(y); bits != 0; bits &= bits - 1)
      tile->edges[next++] = static_cast<std::uint16_t>(y * kTile + lowest_bit(bits));
  });
  return before(rows);
}

/// The mask must be zero beforehand.
template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const PaintMask& launch, PaintMask::Tile* tile, int index, int job_index) {
  const FrameJob* job = launch.jobs + job_index;
  const Grid grid = job->grid;
  if (index >= grid.tiles() || job->mask.data == nullptr) return;
  const int x0 = index % grid.tiles_across() * kTile;
  const int y0 = index / grid.tiles_across() * kTile;
  const auto each_run = [=](int i, auto visit) {
    if (y0 + i - 1 >= 0 && y0 + i - 1 < grid.height) visit_runs(*job, y0 + i - 1, x0 - 1, x0 + kTile + 1, visit);
  };
  block.each(kTile + 2, [=](int i) {
    tile->row_is_marked[i] = 0;
    each_run(i, [=](const PaintRun& /*run*/) { tile->row_is_marked[i] = 1; });
  });
  int marked = 0;
  for (const std::uint8_t row : tile->row_is_marked) marked |= row;
  if (marked == 0) return;

  cells<48>(block, 0, kTile + 2, [=](int y, int x) { tile->marks(y, x) = 0; });
  block.each(kTile + 2, [=](int i) {
    each_run(i, [=](const PaintRun& run) {
      const int end = smaller(run.end - x0, kTile + 1);
      for (int x = larger(run.begin - x0, -1); x < end; ++x)
        tile->marks(i, x + 1) = static_cast<Mark>(run.region) << 8 | run.label;
    });
  });
  const Mark if_stencilled = has_stencil(*job) ? ~0U : 0U;
  const Mark if_reduced = job->scale > 1 ? ~0U : 0U;
  cells<kTile>(block, 0, kTile, [=](int y, int x) {
    const Mark centre = tile->marks(y + 1, x + 1);
    Mark differences = 0;
    SHADOWCUT_UNROLL
    for (int i = 0; i < 9; ++i) differences |= tile->marks(y + i / 3, x + i % 3) ^ centre;
    tile->on_edge(y, x) = (differences & if_reduced) | (centre & if_stencilled);
  });
  const int rows = smaller(kTile, grid.height - y0);
  const int columns = smaller(kTile, grid.width - x0);
  block.each(rows, [=](int y) {
    if (tile->row_is_marked[y + 1] != 0) paint_inside(block, *job, tile, y0 + y, x0, columns);
  });
  if ((if_stencilled | if_reduced) == 0) return;
  const int count = list_edges(block, tile, rows, columns);
  for (int first = 0; first < count; first += kEdgeBatch) {
    paint_edges(block, *job, &tile->marks, &tile->batch,
                {y0, x0, tile->edges.data() + first, smaller(count - first, kEdgeBatch)});
  }
}

}  // namespace shadowcut
