// The steps of training that move values about in an image.
#pragma once

#include "kernels/learning/launches.hpp"

namespace shadowcut {

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Unfold& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const Unfold job = launch;
  const int image = (job.first_row + index) / job.to.height;
  const int run = job.window * job.from.channels;
  const int row_values = job.from.width * job.from.channels;
  const std::ptrdiff_t stride = static_cast<std::ptrdiff_t>(job.window) * run;
  for (int k = 0; k < job.window; ++k) {
    const int y = (job.first_row + index) % job.to.height + k - job.padding;
    const float* row = job.input + job.from.at(image, clamped(y, 0, job.from.height - 1), 0);
    float* windows = job.windows + index * stride * job.to.width + static_cast<std::ptrdiff_t>(k) * run;
    const bool inside = y >= 0 && y < job.from.height;
    const int begin = inside ? smaller(job.padding, job.to.width) : 0;
    const int end = inside ? larger(job.to.width - job.padding, begin) : 0;
    block.rows(begin, end, run, [=](std::ptrdiff_t x) {
      return
          [from = row + (x - job.padding) * job.from.channels, to = windows + x * stride](int i) { to[i] = from[i]; };
    });
    block.rows(0, job.to.width - (end - begin), run, [=](int edge) {
      const int x = edge < begin ? edge : edge + end - begin;
      return [=, first = (x - job.padding) * job.from.channels](int i) {
        windows[x * stride + i] = inside && first + i >= 0 && first + i < row_values ? row[first + i] : 0;
      };
    });
  }
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const FlipFilters& launch, NoTile* /*tile*/, int input, int /*job*/) {
  const FlipFilters job = launch;
  block.rows(0, job.taps, job.units, [=](std::ptrdiff_t tap) {
    return [=](std::ptrdiff_t unit) {
      job.flipped[((input + 1) * job.taps - 1 - tap) * job.units + unit] =
          job.weights[(unit * job.taps + tap) * job.inputs + input];
    };
  });
}

/// A phase over each channel of the pixels of one row. `pixel(image, y, x)` returns the function for the channels.
template <class Block, class Visit>
SHADOWCUT_KERNEL void row_channels(Block block, Volume volume, int row, Visit pixel) {
  block.rows(0, volume.width, volume.channels,
             [=, image = row / volume.height, y = row % volume.height](int x) { return pixel(image, y, x); });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Pool2x2& launch, NoTile* /*tile*/, int row, int /*job*/) {
  row_channels(block, launch.to, row, [job = launch](int image, int y, int x) {
    const float* upper = job.input + job.from.at(image, y * job.stride, x * job.stride);
    const float* lower = upper + job.from.at(0, 1, 0);
    return [=, next = job.from.channels, to = job.output + job.to.at(image, y, x)](int c) {
      to[c] = larger(larger(upper[c], upper[next + c]), larger(lower[c], lower[next + c]));
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Unpool2x2& launch, NoTile* /*tile*/, int row, int /*job*/) {
  // With a stride of 1 an input lies in up to four windows.
  const int windows = launch.pool.stride == 1 ? 4 : 1;
  for (int k = 0; k < windows; ++k) {
    row_channels(block, launch.pool.from, row, [k, job = launch](int image, int y, int x) {
      const Pool2x2& pool = job.pool;
      const int top = (y >> (pool.stride - 1)) - k / 2;
      const int left = (x >> (pool.stride - 1)) - k % 2;
      const bool inside = top >= 0 && top < pool.to.height && left >= 0 && left < pool.to.width;
      const std::ptrdiff_t pooled = inside ? pool.to.at(image, top, left) : 0;
      const std::ptrdiff_t own = pool.from.at(image, y, x);
      return [share = inside ? 1.0F : 0.0F, input = pool.input + own, output = pool.output + pooled,
              from = job.gradient + pooled,
              to = job.input_gradient + own](int c) { to[c] += either(input[c] == output[c], share * from[c], 0.0F); };
    });
  }
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Join& launch, NoTile* /*tile*/, int row, int /*job*/) {
  row_channels(block, launch.to, row, [job = launch](int image, int y, int x) {
    const Volume half{job.to.images, job.to.height / 2, job.to.width / 2, job.to.channels};
    return [=, coarse = job.coarse + half.at(image, y / 2, x / 2), at = job.to.at(image, y, x)](int c) {
      job.output[at + c] = job.fine[at + c] + coarse[c];
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const SumQuads& launch, NoTile* /*tile*/, int row, int /*job*/) {
  row_channels(block, launch.to, row, [job = launch](int image, int y, int x) {
    const Volume twice{job.to.images, 2 * job.to.height, 2 * job.to.width, job.to.channels};
    const float* upper = job.fine + twice.at(image, 2 * y, 2 * x);
    const float* lower = upper + twice.at(0, 1, 0);
    return [=, next = twice.channels, to = job.coarse + job.to.at(image, y, x)](int c) {
      to[c] = upper[c] + upper[next + c] + lower[c] + lower[next + c];
    };
  });
}

}  // namespace shadowcut
