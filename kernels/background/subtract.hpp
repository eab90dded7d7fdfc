// Moves and lights the background to match the frame, and measures how far each pixel is outside its noise.
#pragma once

#include "kernels/background/warp.hpp"
#include "kernels/launches.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

/// The most that one pixel counts, so that a lone speck is not motion.
inline constexpr float kSurpriseCap = 48;

/// Where the background was clipped, a darker exposure may show any level above the toned one.
SHADOWCUT_KERNEL Colour expected_colour(const Tone& tone, Colour background, Colour frame) {
  const Colour plain = toned(tone, background);
  const auto level = [](float ground, float least, float seen) {
    return ground >= kClippedLevel ? larger(least, smaller(seen, ground)) : least;
  };
  return {level(background.r, plain.r, frame.r), level(background.g, plain.g, frame.g),
          level(background.b, plain.b, frame.b)};
}

template <bool Shifted, class Block>
SHADOWCUT_KERNEL void make_reference(Block block, const FrameJob& job, int strip) {
  const Grid grid = job.grid;
  const Alignment alignment = *job.alignment;
  const Pixel* background = job.background;
  const Pixel* frames = job.frame;
  Pixel* references = job.reference;
  strip_spans(block, grid, strip, [=](int y, int x) {
    const Shift shift = shift_at(alignment, real(y), real(x + kSpan / 2));
    const auto sample = span_sampler<Shifted>(background, grid, y, x, {-shift.x, -shift.y});
    const Pixel* frame = frames + grid.at(y, x);
    Pixel* reference = references + grid.at(y, x);
    return [=, tone = alignment.tone, least = alignment.noise](int i) {
      const Sample ground = sample(i);
      const Pixel expected =
          pixel_of(expected_colour(tone, ground.colour, colour_of(frame[i]))) | noisier(ground.closest, least);
      // A shake shows a rim that the model has never seen. Nothing moves there.
      const Pixel unseen = frame[i] | kUnknownNoise;
      reference[i] = ground.inside ? expected : unseen;
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Subtract& launch, NoTile* /*tile*/, int strip, int job_index) {
  const FrameJob& job = launch.jobs[job_index];
  const Grid grid = job.grid;
  if (strip >= grid.strips()) return;
  if (job.background != nullptr) {
    with_flag(job.alignment->shifted,
              [&](auto shifted) { make_reference<decltype(shifted)::value>(block, job, strip); });
  }
  const Pixel* frames = job.frame;
  const Pixel* references = job.reference;
  std::uint8_t* surprises = job.surprise;
  block.rows(strip * kStrip, smaller((strip + 1) * kStrip, grid.height), round_up(grid.width, 64), [=](int y) {
    const Pixel* frame = frames + grid.at(y, 0);
    const Pixel* reference = references + grid.at(y, 0);
    std::uint8_t* row = surprises + grid.at(y, 0);
    return [=](int x) {
      const int level = static_cast<int>(smaller(surprise(frame[x], reference[x]), kSurpriseCap));
      row[x] = static_cast<std::uint8_t>(x < grid.width ? level : 0);
    };
  });
}

}  // namespace shadowcut
