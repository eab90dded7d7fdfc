// The gain and offset of each channel that most of a grid of pixels agree on.
#pragma once

#include "kernels/background/fit_shift.hpp"
#include "kernels/noise.hpp"

namespace shadowcut {

inline constexpr int kToneSide = 32;
inline constexpr int kToneBands = 4;
inline constexpr int kGainBins = 64;
/// Steps of a log ratio in one bin, and in a factor of e. The bins reach from a sixth to six times.
inline constexpr int kStepsPerGainBin = 16;
inline constexpr float kStepsPerLogGain = 288;

struct ToneFit {
  Sheet<Pixel, kToneSide, kToneSide> frame, background;
  Sheet<int, kToneSide, kToneSide> log_ratio;
  Sheet<float, kToneSide, kToneSide> weight;
  std::array<int, kGainBins> votes;
  Sheet<float, 15 * kToneBands, kToneSide> lanes;
  std::array<float, 15> totals;
};

SHADOWCUT_KERNEL bool is_clipped(Colour c) { return larger(c.r, larger(c.g, c.b)) >= kClippedLevel; }

/// Sums `terms(group, y, x)`, five values for each of up to three groups, over the grid into `fit.totals`.
template <int Groups, class Block, class Terms>
SHADOWCUT_KERNEL void sum_tone_terms(Block block, ToneFit* fit, Terms terms) {
  constexpr int kRows = kToneSide / kToneBands;
  cells<kToneSide>(block, 0, Groups * kToneBands, [=](int part, int x) {
    const int group = part / kToneBands;
    const int band = part % kToneBands;
    std::array<float, 5> sums{};
    SHADOWCUT_UNROLL
    for (int y = 0; y < kRows; ++y) {
      const std::array<float, 5> term = terms(group, band * kRows + y, x);
      SHADOWCUT_UNROLL
      for (int k = 0; k < 5; ++k) sums[k] += term[k];
    }
    SHADOWCUT_UNROLL
    for (int k = 0; k < 5; ++k) fit->lanes((5 * group + k) * kToneBands + band, x) = sums[k];
  });
  cells<kToneSide>(block, 0, 5 * Groups, [=](int k, int x) {
    SHADOWCUT_UNROLL
    for (int band = 1; band < kToneBands; ++band) fit->lanes(k * kToneBands, x) += fit->lanes(k * kToneBands + band, x);
  });
  block.each(5 * Groups, [=](int k) {
    float total = 0;
    for (int x = 0; x < kToneSide; ++x) total += fit->lanes(k * kToneBands, x);
    fit->totals[k] = total;
  });
}

/// Starts from the commonest ratio of lightness. The last epoch's wins a close vote, against a large plain object.
template <class Block>
SHADOWCUT_KERNEL void vote_on_gain(Block block, ToneFit* fit, float last_gain, Tone* tone) {
  constexpr int kMiddle = kGainBins / 2 * kStepsPerGainBin;
  cells<kToneSide>(block, 0, kToneSide, [=](int y, int x) {
    const float f = lightness(fit->frame(y, x));
    const float b = lightness(fit->background(y, x));
    const int steps = static_cast<int>(logarithm((f + 1) / (b + 1)) * kStepsPerLogGain) + kMiddle;
    const float margin = smaller(larger(f, b) - 12, kClippedLevel - larger(f, b));
    fit->log_ratio(y, x) = margin > 0 ? steps : -kMiddle;
  });
  const int last = static_cast<int>(logarithm(last_gain) * kStepsPerLogGain) + kMiddle;
  block.each(kGainBins, [=](int bin) {
    int votes = 1;
    for (const int steps : fit->log_ratio.values)
      votes += larger(kStepsPerGainBin - absolute(steps - bin * kStepsPerGainBin), 0);
    fit->votes[bin] = absolute(last - bin * kStepsPerGainBin) <= kStepsPerGainBin / 2 ? 3 * votes : votes;
  });
  once(block, [=] {
    const int best = first_largest<kGainBins>(fit->votes.data(), kGainBins / 2);
    const float gain = __builtin_expf(real(best * kStepsPerGainBin - kMiddle) / kStepsPerLogGain);
    *tone = Tone{{gain, gain, gain}, {0, 0, 0}};
  });
}

/// One step of reweighted least squares. Pixels further than `reach` levels from the last fit have no say.
template <class Block>
SHADOWCUT_KERNEL void refit_tone(Block block, ToneFit* fit, float reach, Tone* tone) {
  const Tone last = *tone;
  cells<kToneSide>(block, 0, kToneSide, [=](int y, int x) {
    const Colour f = colour_of(fit->frame(y, x));
    const Colour b = colour_of(fit->background(y, x));
    const float trust = scaled_by_codes(1.0F, -light_noise_code(fit->background(y, x)) / 2);
    const float weight = trust * biweight(length_squared(f - toned(last, b)) / 3, reach);
    const float unless_clipped = is_clipped(f) ? 0.0F : weight;
    fit->weight(y, x) = is_clipped(b) ? 0.0F : unless_clipped;
  });
  sum_tone_terms<3>(block, fit, [=](int c, int y, int x) {
    const float f = real(channel(fit->frame(y, x), c));
    const float b = real(channel(fit->background(y, x), c));
    const float w = fit->weight(y, x);
    return std::array<float, 5>{w, w * b, w * f, w * b * b, w * b * f};
  });
  once(block, [=] {
    const auto solve = [=](int first, float* gain, float* offset) {
      const float* t = &fit->totals[first];
      // A plain scene cannot tell gain from offset: the ridges prefer no offset, and else the gain so far.
      const float weight = t[0] * 1.005F + 0.01F;
      const float gain_ridge = t[0] + 1;
      *gain = clamped((t[4] + gain_ridge * *gain - t[1] * t[2] / weight) / (t[3] + gain_ridge - t[1] * t[1] / weight),
                      0.1F, 10.0F);
      *offset = (t[2] - *gain * t[1]) / weight;
    };
    solve(0, &tone->gain.r, &tone->offset.r);
    solve(5, &tone->gain.g, &tone->offset.g);
    solve(10, &tone->gain.b, &tone->offset.b);
  });
}

template <class Block>
SHADOWCUT_KERNEL void fit_tone(Block block, ToneFit* fit, const FrameJob& job, Alignment* alignment) {
  const Grid grid = job.grid;
  const Pixel* frame = job.frame;
  const Pixel* background = job.background;
  block.each(kToneSide * kToneSide, [=](int i) {
    const int y = (2 * (i / kToneSide) + 1) * grid.height / (2 * kToneSide);
    const int x = (2 * (i % kToneSide) + 1) * grid.width / (2 * kToneSide);
    const Shift shift = alignment->shifted ? shift_at(*alignment, real(y), real(x)) : Shift{0, 0};
    const auto moved = [](int at, float by, int size) {
      return smaller(nearest(larger(real(at) + by, 0.0F)), size - 1);
    };
    fit->background.values[i] = background[grid.at(y, x)];
    fit->frame.values[i] = frame[grid.at(moved(y, shift.y, grid.height), moved(x, shift.x, grid.width))];
  });
  vote_on_gain(block, fit, job.last_gain, &alignment->tone);
  for (int step = 0; step < 4; ++step) refit_tone(block, fit, real(24 - 5 * step), &alignment->tone);
}

}  // namespace shadowcut
