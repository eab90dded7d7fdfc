// Finds a grid of the background's patches in the frame: Lucas-Kanade steps that ignore gain and offset, after a
// search at half size if the patch is not where it was.
#pragma once

#include "kernels/background/warp.hpp"
#include "kernels/launches.hpp"

namespace shadowcut {

inline constexpr int kPatch = 32;
inline constexpr int kSearchPx = 16;

struct PatchGrid {
  static constexpr int kMargin = kSearchPx + 2;
  int across, down;
  Grid grid;

  SHADOWCUT_KERNEL explicit PatchGrid(Grid of) : across(fitting(of.width, 8)), down(fitting(of.height, 6)), grid(of) {}
  [[nodiscard]] SHADOWCUT_KERNEL int count() const { return across * down; }
  [[nodiscard]] SHADOWCUT_KERNEL int left(int index) const { return place(index % across, across, grid.width); }
  [[nodiscard]] SHADOWCUT_KERNEL int top(int index) const { return place(index / across, down, grid.height); }

 private:
  SHADOWCUT_KERNEL static int fitting(int size, int most) { return clamped((size - 2 * kMargin) / 40, 0, most); }
  SHADOWCUT_KERNEL static int place(int i, int count, int size) {
    return kMargin + (size - 2 * kMargin - kPatch) * i / larger(count - 1, 1);
  }
};

/// Sums over a patch of one image `v`, against the background `b` and its gradient.
struct PatchMoments {
  float v, vv, vb, v_gx, v_gy;
};

struct TrackPatches::Tile {
  Sheet<float, kPatch + 2, 48> background;
  Sheet<float, kPatch, kPatch> gx, gy, frame;
  Sheet<float, 5, kPatch> lanes;
  Sheet<float, kPatch / 2, kPatch / 2> small_background;
  Sheet<float, kPatch, kPatch> small_frame;
  Sheet<float, 3 * (kSearchPx + 1), kSearchPx> search;
  std::array<float, 5> totals;
  PatchMoments ground;
  std::array<float, 5> gradient;  ///< sums of gx, gy, gx gx, gx gy, gy gy
  Shift shift;
  float correlation, step_px;
};

/// Leaves the sums of five terms over the patch in `tile.totals`, added in a fixed order.
template <class Block, class Terms>
SHADOWCUT_KERNEL void sum_patch(Block block, TrackPatches::Tile* tile, Terms terms) {
  cells<kPatch>(block, 0, 1, [=](int, int x) {
    std::array<float, 5> sums{};
    SHADOWCUT_UNROLL
    for (int y = 0; y < kPatch; ++y) {
      const std::array<float, 5> term = terms(y, x);
      SHADOWCUT_UNROLL
      for (int k = 0; k < 5; ++k) sums[k] += term[k];
    }
    SHADOWCUT_UNROLL
    for (int k = 0; k < 5; ++k) tile->lanes(k, x) = sums[k];
  });
  block.each(5, [=](int k) {
    float total = 0;
    for (int x = 0; x < kPatch; ++x) total += tile->lanes(k, x);
    tile->totals[k] = total;
  });
}

/// Sums the moments of `tile.frame`, and returns a function that reads them with the means taken out.
template <class Block>
SHADOWCUT_KERNEL auto sum_moments(Block block, TrackPatches::Tile* tile) {
  sum_patch(block, tile, [=](int y, int x) {
    const float v = tile->frame(y, x);
    return std::array<float, 5>{v, v * v, v * tile->background(y + 1, x + 1), v * tile->gx(y, x), v * tile->gy(y, x)};
  });
  return [=](float background_sum) {
    const auto& t = tile->totals;
    const float mean = t[0] / (kPatch * kPatch);
    return PatchMoments{t[0], t[1] - mean * t[0], t[2] - mean * background_sum, t[3] - mean * tile->gradient[0],
                        t[4] - mean * tile->gradient[1]};
  };
}

/// Lightness about mid-grey, so that float sums keep their precision.
SHADOWCUT_KERNEL float centred(Colour colour) { return lightness(colour) - 128; }

template <class Block>
SHADOWCUT_KERNEL void describe_patch(Block block, TrackPatches::Tile* tile, const Pixel* corner, Grid grid) {
  cells<48>(block, 0, kPatch + 2,
            [=](int y, int x) { tile->background(y, x) = centred(colour_of(corner[grid.at(y - 1, x - 1)])); });
  cells<kPatch>(block, 0, kPatch, [=](int y, int x) {
    tile->gx(y, x) = 0.5F * (tile->background(y + 1, x + 2) - tile->background(y + 1, x));
    tile->gy(y, x) = 0.5F * (tile->background(y + 2, x + 1) - tile->background(y, x + 1));
    tile->frame(y, x) = tile->background(y + 1, x + 1);
  });
  sum_patch(block, tile, [=](int y, int x) {
    const float gx = tile->gx(y, x);
    const float gy = tile->gy(y, x);
    return std::array<float, 5>{gx, gy, gx * gx, gx * gy, gy * gy};
  });
  once(block, [=] {
    const auto& t = tile->totals;
    constexpr float kShare = 1.0F / (kPatch * kPatch);
    tile->gradient = {t[0], t[1], t[2] - t[0] * t[0] * kShare, t[3] - t[0] * t[1] * kShare,
                      t[4] - t[1] * t[1] * kShare};
  });
  const auto moments = sum_moments(block, tile);
  once(block, [=] {
    tile->ground = moments(tile->totals[0]);
    tile->shift = {0, 0};
  });
}

template <bool Shifted, class Block>
SHADOWCUT_KERNEL void refine_shift(Block block, TrackPatches::Tile* tile, const Pixel* frame, Grid grid, int top,
                                   int left) {
  block.template rows<kPatch>(0, kPatch, [=](int y) {
    const auto sample = span_sampler<Shifted>(frame, grid, top + y, left, tile->shift);
    return [=](int x) { tile->frame(y, x) = centred(sample(x).colour); };
  });
  const auto moments = sum_moments(block, tile);
  once(block, [=] {
    const PatchMoments b = tile->ground;
    const PatchMoments f = moments(b.v);
    const float contrast = root(b.vv / larger(f.vv, 1.0F));
    const float error_x = f.v_gx * contrast - b.v_gx;
    const float error_y = f.v_gy * contrast - b.v_gy;
    // The damping keeps a patch that shows one straight edge from sliding along it.
    const float damping = 0.05F * (tile->gradient[2] + tile->gradient[4]);
    const float xx = tile->gradient[2] + damping;
    const float xy = tile->gradient[3];
    const float yy = tile->gradient[4] + damping;
    const Shift step{(xy * error_y - yy * error_x) / (xx * yy - xy * xy),
                     (xy * error_x - xx * error_y) / (xx * yy - xy * xy)};
    tile->correlation = f.vb * contrast / b.vv;
    tile->step_px = absolute(step.x) + absolute(step.y);
    const auto moved = [](float from, float by) {
      return clamped(from + clamped(by, -1.0F, 1.0F), real(-kSearchPx), real(kSearchPx));
    };
    tile->shift = {moved(tile->shift.x, step.x), moved(tile->shift.y, step.y)};
  });
}

template <class Block>
SHADOWCUT_KERNEL void search_shift(Block block, TrackPatches::Tile* tile, const Pixel* corner, Grid grid) {
  constexpr int kSmall = kPatch / 2;
  constexpr int kRows = kSearchPx + 1;
  cells<kSmall>(block, 0, kSmall, [=](int y, int x) {
    const auto pair = [=](int row) {
      return tile->background(row + 1, 2 * x + 1) + tile->background(row + 1, 2 * x + 2);
    };
    tile->small_background(y, x) = pair(2 * y) + pair(2 * y + 1) - tile->ground.v / (kSmall * kSmall);
  });
  block.template rows<kPatch>(0, kPatch, [=](int y) {
    const Pixel* upper = corner + grid.at(2 * y - kSearchPx, -kSearchPx);
    const Pixel* lower = upper + grid.pitch();
    return [=](int x) {
      const auto pair = [=](const Pixel* row) {
        return centred(colour_of(row[2 * x]) + colour_of(row[2 * x + 1])) - 128;
      };
      tile->small_frame(y, x) = pair(upper) + pair(lower);
    };
  });
  cells<kSearchPx>(block, 0, 3 * kRows, [=](int y, int x) { tile->search(y, x) = 0; });
  for (int y = 0; y < kSmall; ++y) {
    cells<kSearchPx>(block, 0, kRows, [=](int dy, int dx) {
      std::array<float, 3> sums{};
      SHADOWCUT_UNROLL
      for (int x = 0; x < kSmall; ++x) {
        const float f = tile->small_frame(y + dy, x + dx);
        sums = {sums[0] + f, sums[1] + f * f, sums[2] + f * tile->small_background(y, x)};
      }
      SHADOWCUT_UNROLL
      for (int k = 0; k < 3; ++k) tile->search(k * kRows + dy, dx) += sums[k];
    });
  }
  cells<kSearchPx>(block, 0, kRows, [=](int dy, int dx) {
    const float variance = tile->search(kRows + dy, dx) - squared(tile->search(dy, dx)) / (kSmall * kSmall);
    // Among equally good places, as along an edge or in a regular pattern, the nearest wins.
    const float nearness = 1.0F - 0.002F * real(absolute(dy - kSearchPx / 2) + absolute(dx - kSearchPx / 2));
    tile->search(dy, dx) = nearness * tile->search(2 * kRows + dy, dx) / root(larger(variance, 1.0F));
  });
  once(block, [=] {
    const int best = first_largest<kRows * kSearchPx>(tile->search.values.data(), 0);
    tile->shift = {real(2 * (best % kSearchPx) - kSearchPx), real(2 * (best / kSearchPx) - kSearchPx)};
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const TrackPatches& launch, TrackPatches::Tile* tile, int index,
                               int job_index) {
  const FrameJob& job = launch.jobs[job_index];
  const Grid grid = job.grid;
  const PatchGrid patches(grid);
  if (job.background == nullptr || index >= patches.count()) return;
  const int left = patches.left(index);
  const int top = patches.top(index);
  PatchMatch* match = job.patches + index;

  describe_patch(block, tile, job.background + grid.at(top, left), grid);
  const float trace = tile->gradient[2] + tile->gradient[4];
  constexpr float kLeastDeviation = 4;
  if (tile->ground.vv < squared(kPatch * kLeastDeviation) || trace < kPatch * kPatch) {
    once(block, [=] { *match = PatchMatch{}; });
    return;
  }
  refine_shift<false>(block, tile, job.frame, grid, top, left);
  const bool in_place = tile->correlation > 0.85F && tile->step_px < 0.2F;
  if (!in_place) {
    search_shift(block, tile, job.frame + grid.at(top, left), grid);
    for (int step = 0; step < 4; ++step) refine_shift<true>(block, tile, job.frame, grid, top, left);
  }
  once(block, [=] {
    const auto& g = tile->gradient;
    // Grain has as much gradient as variance, and is new in each frame: a patch that may be grain is not missed.
    const PatchMatch::State unless_found = trace > 0.3F * tile->ground.vv ? PatchMatch::plain : PatchMatch::missing;
    *match = {tile->correlation > 0.7F ? PatchMatch::found : unless_found,
              real(left + kPatch / 2),
              real(top + kPatch / 2),
              tile->shift.x,
              tile->shift.y,
              g[2] / trace,
              g[3] / trace,
              g[4] / trace};
  });
}

}  // namespace shadowcut
