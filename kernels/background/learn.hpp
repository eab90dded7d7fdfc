// Updates the background from one classified frame.
#pragma once

#include "kernels/background/warp.hpp"
#include "kernels/launches.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

/// An object's blurred rim, and the parts of it that were missed, lie this close to its mask.
inline constexpr int kCoverMarginPx = 2;

/// Sets the cover flags of the frame's pixels from the final runs.
template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const MarkCover& launch, NoTile* /*tile*/, int strip, int job_index) {
  const FrameJob* job = launch.jobs + job_index;
  const Grid grid = job->grid;
  if (!job->learns) return;
  // Runs overlap once they are widened, so each column belongs to one member of a row's team.
  constexpr int kTeam = Block::kTeam;
  block.each(smaller(kStrip, grid.height - strip * kStrip) * kTeam, [=](int i) {
    const int y = strip * kStrip + i / kTeam;
    Pixel* row = job->frame + grid.at(y, 0);
    const int end = job->row_starts[smaller(y + kCoverMarginPx + 1, grid.height)];
    for (int r = job->row_starts[larger(y - kCoverMarginPx, 0)]; r < end; ++r) {
      const PaintRun run = job->runs[r];
      const int left = larger(run.begin - kCoverMarginPx, 0);
      const int right = smaller(run.end + kCoverMarginPx, grid.width);
      for (int x = left + (i + kTeam - left % kTeam) % kTeam; x < right; x += kTeam) row[x] |= Pixel{run.cover} << 24;
    }
  });
}

template <bool Shifted, class Block>
SHADOWCUT_KERNEL void learn_strip(Block block, const LearnJob& learn_job, int strip) {
  const LearnJob job = learn_job;
  const Tone tone = job.alignment.tone;
  const Colour inverse = inverse_of(tone.gain);
  const Tone rebase = job.rebases ? tone : Tone{};
  const float follows = job.keeps_colour ? 0.0F : 1.0F;
  const float unclip_rate = tone.gain.g < 0.95F ? 1.0F : 0.0F;
  const int ghost_step = nearest(255 * smaller(job.ghost_step, 1.0F));

  const Pixel published_bits = job.publishes ? ~0U : 0U;

  strip_spans(block, job.grid, strip, [=](int y, int x) {
    const auto sample =
        span_sampler<Shifted>(job.frame, job.grid, y, x, shift_at(job.alignment, real(y), real(x + kSpan / 2)));
    const std::ptrdiff_t first = job.grid.at(y, x);
    return [=, planes = job.planes, colour_rate = job.colour_rate, noise_rate = job.noise_rate,
            hold_step = job.hold_step](int i) {
      const std::ptrdiff_t at = first + i;
      const Sample seen = sample(i);
      const Pixel flags = either(seen.inside, seen.closest, kCoveredBit);
      const float open = either((flags & (kCoveredBit | kGhostBit)) == 0, 1.0F, 0.0F);
      Colour mean{planes.red[at], planes.green[at], planes.blue[at]};
      Spread variance{planes.light_variance[at], planes.colour_variance[at]};
      const float samples = planes.samples[at];
      const Colour own = (seen.colour - tone.offset) * inverse;

      // What covers the pixel uses up patience while it stays, and gives it back faster while something else is there.
      const Pixel still = planes.still_colour[at];
      const float tolerance = 3 * (9 * (variance.light + variance.colour) + squared(12.0F));
      const bool stays = length_squared(own - colour_of(still)) < tolerance;
      const float covered_patience = planes.patience[at] + either(stays, hold_step, -4 * hold_step);
      const float patience = either(open > 0, 0.5F * planes.patience[at] - hold_step, covered_patience);
      const int haunted_before = either(stays, channel(still, 3) + ghost_step, 0);
      const int haunted = either((flags & kGhostBit) != 0, haunted_before, 0);
      const float ready = either(seen.inside, larger(patience, real(haunted) / 255), 0.0F);
      const float absorbs = either(ready >= 1, follows, 0.0F);

      const Colour expected = toned(tone, mean);
      const Colour difference =
          seen.colour - Colour{smaller(expected.r, 255.0F), smaller(expected.g, 255.0F), smaller(expected.b, 255.0F)};
      const float young_rate = 1.0F / (samples + 1);
      const float clipped_rate = either(absolute(larger(mean.r, larger(mean.g, mean.b)) - 253) < 3, unclip_rate, 0.0F);
      mean = mean + difference * inverse * (open * follows * larger(larger(colour_rate, young_rate), clipped_rate));
      mean = toned(rebase, mean + (own - mean) * absorbs);

      // One frame may raise the noise only so far, or a part of an object that was missed would blind the pixel.
      const Spread apart = spread_of(difference);
      const float rate = open * larger(noise_rate, young_rate);
      const auto updated = [=](float old, float now) {
        const float moved = old + rate * (smaller(now, 6 * (old + kUnknownVariance)) - old);
        return either(haunted >= 255, smaller(moved, kUnknownVariance), larger(moved, 0.01F));
      };
      variance = {updated(variance.light, apart.light), updated(variance.colour, apart.colour)};

      const Pixel kept = pixel_of(toned(rebase, colour_of(still))) | static_cast<Pixel>(smaller(haunted, 254)) << 24;
      const Pixel fresh = pixel_of(toned(rebase, own));
      const float left = either(ready >= 1, 0.0F, patience);
      planes.still_colour[at] = either(left > 0, kept, fresh);
      planes.patience[at] = larger(left, 0.0F);
      planes.samples[at] = either(ready >= 1, 3.0F, smaller(samples + open, 1000.0F));
      planes.red[at] = mean.r;
      planes.green[at] = mean.g;
      planes.blue[at] = mean.b;
      planes.light_variance[at] = variance.light;
      planes.colour_variance[at] = variance.colour;
      planes.image[at] =
          ((pixel_of(mean) | noise_bits(variance)) & published_bits) | (planes.image[at] & ~published_bits);
    };
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Learn& launch, NoTile* /*tile*/, int strip, int job_index) {
  const LearnJob& job = launch.jobs[job_index];
  if (strip >= job.grid.strips()) return;
  with_flag(job.alignment.shifted, [&](auto shifted) { learn_strip<decltype(shifted)::value>(block, job, strip); });
}

}  // namespace shadowcut
