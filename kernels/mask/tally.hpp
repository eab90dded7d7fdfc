// Regions, as the mask's painters know them.
#pragma once

#include "kernels/footprint.hpp"

namespace shadowcut {

/// A region's index above its label; 0 is the background.
using Mark = std::uint32_t;
/// A tile's marks, with a halo of one.
using MarkSheet = Sheet<Mark, kTile + 2, 48>;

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

SHADOWCUT_KERNEL Tally joined(const Tally& a, const Tally& b) {
  return {a.area + b.area,       a.sum_x + b.sum_x,        a.sum_y + b.sum_y,         smaller(a.left, b.left),
          smaller(a.top, b.top), larger(a.right, b.right), larger(a.bottom, b.bottom)};
}

SHADOWCUT_KERNEL Tally tally_of(Footprint area) {
  const unsigned long long pixels = static_cast<unsigned long long>(area.right - area.left) * (area.bottom - area.top);
  return {pixels,
          pixels * (area.left + area.right - 1) / 2,
          pixels * (area.top + area.bottom - 1) / 2,
          area.left,
          area.top,
          area.right,
          area.bottom};
}

}  // namespace shadowcut
