// The affine motion that most of the tracked patches agree on.
#pragma once

#include "kernels/background/warp.hpp"

namespace shadowcut {

struct ShiftFit {
  std::array<PatchMatch, kMaxPatches> patches;
  std::array<float, kMaxPatches + 1> weights;
  Sheet<float, kMaxPatches, 3> basis;  ///< 1, u and v of each patch
  Sheet<float, 6, 7> equations;
  std::array<float, 6> terms;  ///< of 1, u and v, across and then down; u and v run over -1..1
  int count, textured, agreeing;
};

/// The squared distance from a patch's match to a shift, in the directions that the patch can tell.
SHADOWCUT_KERNEL float misfit(const PatchMatch& patch, Shift shift) {
  const float x = patch.dx - shift.x;
  const float y = patch.dy - shift.y;
  return patch.xx * x * x + 2 * patch.xy * x * y + patch.yy * y * y;
}

/// Tukey's weight: 1 for a perfect fit, 0 from `reach` on.
SHADOWCUT_KERNEL float biweight(float distance_squared, float reach) {
  return squared(larger(1.0F - distance_squared / squared(reach), 0.0F));
}

SHADOWCUT_KERNEL float agreement(ShiftFit& fit, int index, float reach_px) {
  const PatchMatch& patch = fit.patches[index];
  const float u = fit.basis(index, 1);
  const float v = fit.basis(index, 2);
  const auto& t = fit.terms;
  const Shift shift{t[0] + t[1] * u + t[2] * v, t[3] + t[4] * u + t[5] * v};
  return patch.state == PatchMatch::found ? biweight(misfit(patch, shift), reach_px) : 0;
}

/// Starts from the plain shift, one patch's or none, that has the most support.
template <class Block>
SHADOWCUT_KERNEL void vote_on_shift(Block block, ShiftFit* fit, int count) {
  const auto proposal = [=](int i) { return i == count ? Shift{0, 0} : Shift{fit->patches[i].dx, fit->patches[i].dy}; };
  block.each(count + 1, [=](int i) {
    float support = 0;
    for (int j = 0; j < count; ++j) {
      if (fit->patches[j].state == PatchMatch::found) support += biweight(misfit(fit->patches[j], proposal(i)), 1.5F);
    }
    constexpr float kStillBonus = 1.5F;
    fit->weights[i] = i == count ? kStillBonus * support : support;
  });
  once(block, [=] {
    int best = count;
    for (int i = 0; i < count; ++i) best = fit->weights[i] > fit->weights[best] ? i : best;
    fit->terms = {proposal(best).x, 0, 0, proposal(best).y, 0, 0};
  });
}

/// One step of reweighted least squares.
template <class Block>
SHADOWCUT_KERNEL void refit_shift(Block block, ShiftFit* fit, int count, float reach_px) {
  block.each(count, [=](int i) { fit->weights[i] = agreement(*fit, i, reach_px); });
  block.each(6 * 7, [=](int cell) {
    const int row = cell / 7;
    const int column = cell % 7;
    const float ridge = row % 3 == 0 ? 0.01F : 0.1F;
    float sum = row == column ? ridge : 0;
    for (int i = 0; i < count; ++i) {
      const PatchMatch& p = fit->patches[i];
      const float with_x = row < 3 ? p.xx : p.xy;
      const float with_y = row < 3 ? p.xy : p.yy;
      const float other =
          column == 6 ? with_x * p.dx + with_y * p.dy : fit->basis(i, column % 3) * (column < 3 ? with_x : with_y);
      sum += fit->weights[i] * fit->basis(i, row % 3) * other;
    }
    fit->equations(row, column) = sum;
  });
  once(block, [=] {  // Gauss-Jordan; the matrix is positive definite, so it needs no pivoting
    Sheet<float, 6, 7> a = fit->equations;
    SHADOWCUT_UNROLL
    for (int step = 0; step < 6 * 6; ++step) {
      const int k = step / 6;
      const int row = step % 6;
      const float factor = row == k ? 0 : a(row, k) / a(k, k);
      SHADOWCUT_UNROLL
      for (int column = 0; column < 7; ++column) a(row, column) -= column < k ? 0 : factor * a(k, column);
    }
    SHADOWCUT_UNROLL
    for (int k = 0; k < 6; ++k) fit->terms[k] = a(k, 6) / a(k, k);
  });
}

template <class Block>
SHADOWCUT_KERNEL void fit_shift(Block block, ShiftFit* fit, const PatchMatch* patches, int count, Grid grid,
                                Alignment* alignment) {
  block.each(count, [=](int i) {
    fit->patches[i] = patches[i];
    fit->basis(i, 0) = 1;
    fit->basis(i, 1) = 2 * patches[i].x / real(grid.width) - 1;
    fit->basis(i, 2) = 2 * patches[i].y / real(grid.height) - 1;
  });
  vote_on_shift(block, fit, count);
  for (int step = 0; step < 3; ++step) refit_shift(block, fit, count, 2.4F / real(step + 1));
  block.each(count, [=](int i) { fit->weights[i] = agreement(*fit, i, 1.0F); });
  once(block, [=] {
    fit->count = count;
    fit->textured = fit->agreeing = 0;
    for (int i = 0; i < count; ++i) {
      fit->textured += static_cast<int>(fit->patches[i].state != PatchMatch::plain);
      fit->agreeing += static_cast<int>(fit->weights[i] > 0);
    }
    const auto& t = fit->terms;
    const auto farthest = [&](int k) { return absolute(t[k]) + 0.5F * (absolute(t[k + 1]) + absolute(t[k + 2])); };
    constexpr float kLeastShiftPx = 0.25F;
    *alignment = Alignment{};
    alignment->shifted =
        fit->agreeing >= larger(3, fit->textured / 5) && larger(farthest(0), farthest(3)) > kLeastShiftPx;
    if (!alignment->shifted) return;
    const auto in_pixels = [&](int k) {
      return std::array<float, 3>{t[k] - t[k + 1] - t[k + 2], 2 * t[k + 1] / real(grid.width),
                                  2 * t[k + 2] / real(grid.height)};
    };
    alignment->shift_x = in_pixels(0);
    alignment->shift_y = in_pixels(3);
  });
}

}  // namespace shadowcut
