// Paints the final runs into the full-size mask, and tallies each region's pixels there. Where the frame was reduced,
// an input pixel near an edge joins the working pixels that are closest to it in place and in colour.
#pragma once

#include "kernels/convert.hpp"
#include "kernels/footprint.hpp"

namespace shadowcut {

/// A region's index above its label; 0 is the background.
using Mark = std::uint32_t;

struct PaintMask::Tile {
  Sheet<Mark, kTile + 2, 48> marks;  ///< with a halo of one
  Sheet<std::uint32_t, kTile, kTile> on_edge;
  std::array<std::uint8_t, kTile + 2> row_is_marked;
};

SHADOWCUT_KERNEL std::uint8_t value_of(const FrameJob& job, Mark mark) {
  return (mark & 255U) == 255U ? 255 : job.shadow_value;
}

template <class Block>
SHADOWCUT_KERNEL void tally(Block block, const FrameJob& job, Mark mark, const Tally& part) {
  Tally& whole = job.tallies[mark >> 8];
  block.add(&whole.area, part.area);
  block.add(&whole.sum_x, part.sum_x);
  block.add(&whole.sum_y, part.sum_y);
  block.lower(&whole.left, part.left);
  block.lower(&whole.top, part.top);
  block.raise(&whole.right, part.right);
  block.raise(&whole.bottom, part.bottom);
}

SHADOWCUT_KERNEL void include(Tally& part, Footprint area) {
  const unsigned long long pixels = static_cast<unsigned long long>(area.right - area.left) * (area.bottom - area.top);
  part = {part.area + pixels,
          part.sum_x + pixels * (area.left + area.right - 1) / 2,
          part.sum_y + pixels * (area.top + area.bottom - 1) / 2,
          smaller(part.left, area.left),
          smaller(part.top, area.top),
          larger(part.right, area.right),
          larger(part.bottom, area.bottom)};
}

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

/// The 3x3 working pixels round one, which decide the input pixels under it.
struct Voters {
  std::array<Mark, 9> marks;
  std::array<Colour, 9> colours;
  bool unanimous;
};

SHADOWCUT_KERNEL Mark vote(const Voters& voters, Colour colour, float down, float across) {
  // A quadratic B-spline in place gives smooth outlines where colour says nothing.
  const auto spline = [](float at) {
    return std::array<float, 3>{0.5F * squared(0.5F - at), 0.75F - squared(at), 0.5F * squared(0.5F + at)};
  };
  const std::array<float, 3> rows = spline(down);
  const std::array<float, 3> columns = spline(across);
  constexpr float kAlikeLevels = 16;
  std::array<float, 9> weights{};
  SHADOWCUT_UNROLL
  for (int i = 0; i < 9; ++i)
    weights[i] =
        rows[i / 3] * columns[i % 3] / (3 * squared(kAlikeLevels) + length_squared(colour - voters.colours[i]));
  // The labels 0, 127 and 255 differ in their bits 0 and 7.
  float background = 0;
  float object = 0;
  float all = 0;
  SHADOWCUT_UNROLL
  for (int i = 0; i < 9; ++i) {
    background += either((voters.marks[i] & 1U) == 0, weights[i], 0.0F);
    object += either((voters.marks[i] & 128U) != 0, weights[i], 0.0F);
    all += weights[i];
  }
  if (2 * background > all) return 0;
  const Mark label = 2 * object > all - background ? 255 : 127;
  Mark winner = 0;
  SHADOWCUT_UNROLL
  for (int i = 0; i < 9; ++i) winner = either((voters.marks[i] & 255U) == label, voters.marks[i], winner);
  return either((voters.marks[4] & 255U) == label, voters.marks[4], winner);
}

/// Decides each input pixel under the working pixel (y, x).
template <class Block>
SHADOWCUT_KERNEL void paint_edge(Block block, const FrameJob& job, PaintMask::Tile* tile, int y, int x) {
  Voters voters{{}, {}, true};
  const Mark centre = tile->marks(y % kTile + 1, x % kTile + 1);
  const bool given = job.foreground.data != nullptr;
  if (given && centre == 0) return;
  for (int i = 0; i < 9; ++i) {
    const int row = clamped(y + i / 3 - 1, 0, job.grid.height - 1);
    const int column = clamped(x + i % 3 - 1, 0, job.grid.width - 1);
    const Mark mark = tile->marks(y % kTile + 1 + row - y, x % kTile + 1 + column - x);
    voters.marks[i] = given && mark == 0 ? centre : mark;
    voters.colours[i] = colour_of(job.frame[job.grid.at(row, column)]);
    voters.unanimous = voters.unanimous && voters.marks[i] == centre;
  }
  const Footprint area = footprint(job, y, x);
  const auto within = [&](int offset) { return smaller((real(offset) + 0.5F) / real(job.scale) - 0.5F, 0.5F); };
  Mark last = 0;
  Tally part;
  for (int row = area.top; row < area.bottom; ++row) {
    for (int column = area.left; column < area.right; ++column) {
      if (!is_allowed(job, row, column)) continue;
      const Mark mark = voters.unanimous || job.scale == 1 ? centre
                                                           : vote(voters, read_source(job.source, row, column),
                                                                  within(row - area.top), within(column - area.left));
      if (mark == 0) continue;
      if (mark != last && last != 0) {
        tally(block, job, last, part);
        part = Tally{};
      }
      last = mark;
      include(part, {column, row, column + 1, row + 1});
      job.mask.data[row * job.mask.pitch_bytes + column] = value_of(job, mark);
    }
  }
  if (last != 0) tally(block, job, last, part);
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
    Tally part;
    include(part, area);
    tally(block, job, mark, part);
  }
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
  block.each(rows * kTile, [=](int i) {
    if (tile->on_edge.values[i] != 0 && i % kTile < columns)
      paint_edge(block, *job, tile, y0 + i / kTile, x0 + i % kTile);
  });
}

}  // namespace shadowcut
