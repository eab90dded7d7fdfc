// A first background: the median of aligned frames, with each pixel's noise from their lower deviations, which hold
// even where something covered the pixel for more than half of the time.
#pragma once

#include "kernels/background/warp.hpp"
#include "kernels/launches.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

struct StartBackground::Tile {
  Sheet<Pixel, kMaxSeedFrames, kSpan> samples;
  std::array<Pixel, kSpan> median, quantile;
};

/// For each byte of each column of samples: the value that `rank` samples lie below, found bit by bit.
template <class Block>
SHADOWCUT_KERNEL void select_rank(Block block, StartBackground::Tile* tile, int rank, Pixel* result) {
  auto* found = reinterpret_cast<std::uint8_t*>(result);
  const auto* samples = reinterpret_cast<const std::uint8_t*>(tile->samples.values.data());
  constexpr int kBytes = 4 * kSpan;
  for (int bit = 128; bit > 0; bit /= 2) {
    cells<kBytes>(block, 0, 1, [=](int, int i) {
      const auto before = static_cast<std::uint8_t>(bit == 128 ? 0 : found[i]);
      const auto trial = static_cast<std::uint8_t>(before + bit);
      std::uint8_t below = 0;
      // GCC 12 vectorises a plain sum of the comparisons wrongly under the sanitizers.
      SHADOWCUT_UNROLL
      for (int k = 0; k < kMaxSeedFrames; ++k)
        below = either<std::uint8_t>(samples[k * kBytes + i] < trial, below + 1, below);
      found[i] = below <= rank ? trial : before;
    });
  }
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const StartBackground& launch, StartBackground::Tile* tile, int column,
                               int y) {
  const LearnJob* frames = launch.frames;
  const int count = launch.frame_count;
  const Grid grid = frames[0].grid;
  const int x = column * kSpan;
  // Fewer frames than the most are repeated, so that the loops have a fixed length.
  block.template rows<kSpan>(0, count == 1 ? 1 : kMaxSeedFrames, [=](int k) {
    const LearnJob& job = frames[k * count / kMaxSeedFrames];
    const auto sample =
        span_sampler<true>(job.frame, grid, y, x, shift_at(job.alignment, real(y), real(x + kSpan / 2)));
    const Pixel* unmoved = job.frame + grid.at(y, x);
    return [=, offset = job.alignment.tone.offset, inverse = inverse_of(job.alignment.tone.gain)](int i) {
      const Sample seen = sample(i);
      const Pixel aligned = pixel_of((seen.colour - offset) * inverse);
      const Pixel plain = pixel_of((colour_of(unmoved[i]) - offset) * inverse);
      tile->samples(k, i) = seen.inside ? aligned : plain;
    };
  });
  if (count == 1) {
    cells<kSpan>(block, 0, 1, [=](int, int i) {
      tile->median[i] = tile->samples(0, i);
      tile->quantile[i] = 0;
    });
  } else {
    select_rank(block, tile, kMaxSeedFrames / 2, tile->median.data());
    cells<kSpan>(block, 0, kMaxSeedFrames, [=](int k, int i) {
      const Spread apart = spread_of(colour_of(tile->samples(k, i)) - colour_of(tile->median[i]));
      tile->samples(k, i) = to_byte(4 * root(apart.light)) | to_byte(4 * root(apart.colour)) << 8;
    });
    select_rank(block, tile, kMaxSeedFrames * 2 / 5, tile->quantile.data());
  }
  const BackgroundPlanes planes = frames[0].planes;
  const std::ptrdiff_t first = grid.at(y, x);
  const float least = count < 5 ? kUnknownVariance : 0;
  cells<kSpan>(block, 0, 1, [=](int, int i) {
    // Two fifths of a normal distribution lie within 0.52 deviations, and of a circular one within 0.71. More than a
    // little noise may be passers-by, so it is left to be learned from the frames in which none is found.
    const auto estimate = [=](int byte, float deviations) {
      return clamped(squared(real(channel(tile->quantile[i], byte)) / (4 * deviations)), least, kUnknownVariance);
    };
    const Spread variance{estimate(0, 0.52F), smaller(estimate(1, 0.71F), 0.5F * kUnknownVariance)};
    const Colour colour = colour_of(tile->median[i]);
    const std::ptrdiff_t at = first + i;
    planes.image[at] = tile->median[i] | noise_bits(variance);
    planes.still_colour[at] = 0;
    planes.red[at] = colour.r;
    planes.green[at] = colour.g;
    planes.blue[at] = colour.b;
    planes.light_variance[at] = variance.light;
    planes.colour_variance[at] = variance.colour;
    planes.samples[at] = real(smaller(count, 8));
    planes.patience[at] = 0;
  });
}

}  // namespace shadowcut
