// The steps of training that are not matrix products.
#pragma once

#include "kernels/learning/launches.hpp"

namespace shadowcut {

template <class Block, class Body>
SHADOWCUT_KERNEL void chunk_values(Block block, int index, int count, Body body) {
  const int first = index * kChunk;
  block.rows(0, 1, smaller(kChunk, count - first), [=](int) { return [=](int i) { body(first + i); }; });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const ElmRows& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const ElmRows job = launch;
  const int first = index * ElmRows::kRows;
  const int end = smaller(first + ElmRows::kRows, job.rows);
  const auto out = [=](int row) { return job.out + static_cast<std::ptrdiff_t>(row) * (job.hidden + 2); };
  block.rows(first, end, job.hidden, [=](int row) {
    return [sums = job.sums + static_cast<std::ptrdiff_t>(row) * job.hidden, bias = job.bias, to = out(row)](int unit) {
      to[unit] = larger(sums[unit] + bias[unit], 0.0F);
    };
  });
  block.each(end - first, [=](int i) {
    out(first + i)[job.hidden] = 1;
    out(first + i)[job.hidden + 1] = job.targets[first + i];
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Activate& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const Activate job = launch;
  const float floor = job.rectifies ? 0.0F : -__builtin_huge_valf();
  block.rows(index * Activate::kRows, smaller((index + 1) * Activate::kRows, job.rows), job.columns, [=](int row) {
    // In this order, a value that is not a number stays one, and is noticed.
    return [=, values = job.values + static_cast<std::ptrdiff_t>(row) * job.columns, bias = job.bias](int i) {
      values[i] = larger(floor, values[i] + bias[i]);
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const GateGradient& launch, NoTile* /*tile*/, int index, int /*job*/) {
  chunk_values(block, index, launch.count,
               [job = launch](int i) { job.gradient[i] = either(job.outputs[i] > 0, job.gradient[i], 0.0F); });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const HingeLoss& launch, NoTile* /*tile*/, int index, int /*job*/) {
  chunk_values(block, index, launch.count, [job = launch](int i) {
    const float shortfall = larger(0.0F, 1.0F - job.targets[i] * job.scores[i]);
    job.losses[i] = squared(shortfall);
    job.gradient[i] = -2 * job.weight * job.targets[i] * shortfall;
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const AdamStep& launch, NoTile* /*tile*/, int index, int /*job*/) {
  chunk_values(block, index, launch.count, [job = launch](int i) {
    const float gradient = job.gradient[i];
    // The tiny terms keep a dead unit's moments from decaying into denormal numbers, which are slow.
    job.mean[i] += (1 - AdamStep::kMeanDecay) * (gradient + 1e-20F - job.mean[i]);
    job.square[i] += (1 - AdamStep::kSquareDecay) * (squared(gradient) + 1e-20F - job.square[i]);
    job.weights[i] = job.weights[i] * (1 - job.decay) - job.rate * job.mean[i] / (root(job.square[i]) + 1e-8F);
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const SgdStep& launch, NoTile* /*tile*/, int index, int /*job*/) {
  chunk_values(block, index, launch.count, [job = launch](int i) {
    job.velocity[i] = job.momentum * job.velocity[i] - job.rate * (job.gradient[i] + job.decay * job.weights[i]);
    job.weights[i] += job.velocity[i];
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Dropout& launch, NoTile* /*tile*/, int index, int /*job*/) {
  chunk_values(block, index, launch.count, [job = launch](int i) {
    std::uint32_t hash = (job.seed + static_cast<std::uint32_t>(i)) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    job.values[i] *= 2 * real(hash >> 31);
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const SumColumns& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const SumColumns job = launch;
  float* sums = job.sums + static_cast<std::ptrdiff_t>(index) * 2 * job.columns;
  block.rows(0, 1, 2 * job.columns, [=](int) { return [=](int i) { sums[i] = 0; }; });
  for (int row = index * SumColumns::kRows; row < smaller((index + 1) * SumColumns::kRows, job.rows); ++row) {
    block.rows(row, row + 1, job.columns, [=](std::ptrdiff_t y) {
      return [=, a = job.a + y * job.columns, b = job.b + y * job.columns, products = sums + job.columns](int i) {
        sums[i] += a[i];
        products[i] += a[i] * b[i];
      };
    });
  }
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const MixColumns& launch, NoTile* /*tile*/, int index, int /*job*/) {
  const MixColumns job = launch;
  const int end = smaller((index + 1) * MixColumns::kRows, job.rows);
  block.rows(index * MixColumns::kRows, end, job.columns, [=](std::ptrdiff_t y) {
    return [=, first = y * job.columns, q = job.terms + job.columns, r = job.terms + 2 * job.columns](int i) {
      job.out[first + i] = larger(job.floor, job.terms[i] * job.a[first + i] + q[i] * job.b[first + i] + r[i]);
    };
  });
}

}  // namespace shadowcut
