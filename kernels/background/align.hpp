// The whole-frame estimates: shake, exposure, and whether the frame still shows the same scene.
#pragma once

#include "kernels/background/fit_tone.hpp"
#include "kernels/background/track_patches.hpp"

namespace shadowcut {

struct Align::Tile {
  ShiftFit shift;
  ToneFit tone;
  Alignment alignment;
};

template <class Block>
SHADOWCUT_KERNEL void judge_scene(Block block, Align::Tile* tile) {
  ToneFit* samples = &tile->tone;
  const Tone tone = tile->alignment.tone;
  sum_tone_terms<1>(block, samples, [=](int /*group*/, int y, int x) {
    const Colour frame = colour_of(samples->frame(y, x));
    const Pixel background = samples->background(y, x);
    const Colour difference = frame - colour_of(pixel_of(toned(tone, colour_of(background))));
    const float f = lightness(frame);
    const float b = lightness(background);
    const float unlike =
        smaller(surprise(difference, background) / 16, length_squared(difference) / (3 * squared(0.1F * f + 4)));
    return std::array<float, 5>{unlike < 1 ? 1.0F : 0.0F, f, f * f, b, b * b};
  });
  once(block, [=] {
    const auto mean = [=](int k) { return samples->totals[k] / (kToneSide * kToneSide); };
    const float alike = mean(0);
    const ShiftFit& patches = tile->shift;
    // An object that fills half the frame still leaves the patches of the other half.
    const int strayed = patches.textured - patches.agreeing;
    const bool moved = 5 * strayed > 3 * patches.count && 7 * patches.agreeing < patches.textured && alike < 0.85F;
    const bool changed = alike < (2 * patches.agreeing > patches.textured ? 0.1F : 0.3F);
    tile->alignment.blank = mean(2) - squared(mean(1)) < squared(2.0F) && mean(4) - squared(mean(3)) > squared(10.0F);
    tile->alignment.lost = moved || changed || tile->alignment.blank;
  });
}

/// Goes by the share of the pixels that lie very near the background, which objects hardly change.
template <class Block>
SHADOWCUT_KERNEL void measure_noise(Block block, Align::Tile* tile) {
  constexpr float kNear = 9;
  ToneFit* samples = &tile->tone;
  const Tone tone = tile->alignment.tone;
  sum_tone_terms<1>(block, samples, [=](int /*group*/, int y, int x) {
    const Spread apart = spread_of(colour_of(samples->frame(y, x)) - toned(tone, colour_of(samples->background(y, x))));
    return std::array<float, 5>{apart.light < kNear ? 1.0F : 0.0F, apart.colour < kNear ? 1.0F : 0.0F};
  });
  once(block, [=] {
    // For normal noise that share is the density at zero times the length, or the area, of what is near.
    const auto rarity = [=](int k) { return (kToneSide * kToneSide) / (samples->totals[k] + 1); };
    tile->alignment.noise =
        noise_bits({0.64F * kNear * larger(squared(rarity(0)) - 2, 0.0F), kNear * larger(rarity(1) - 1.5F, 0.0F)});
  });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Align& launch, Align::Tile* tile, int /*index*/, int job_index) {
  const FrameJob& job = launch.jobs[job_index];
  Alignment* result = job.alignment;
  if (job.background == nullptr) return once(block, [=] { *result = Alignment{}; });
  fit_shift(block, &tile->shift, job.patches, PatchGrid(job.grid).count(), job.grid, &tile->alignment);
  fit_tone(block, &tile->tone, job, &tile->alignment);
  judge_scene(block, tile);
  if (job.is_young) measure_noise(block, tile);
  once(block, [=] { *result = tile->alignment; });
}

}  // namespace shadowcut
