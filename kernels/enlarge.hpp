#pragma once

#include "kernels/launches.hpp"

namespace shadowcut {

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Enlarge& launch, NoTile* /*tile*/, int y, int /*job*/) {
  const Enlarge job = launch;
  const auto source = [=](int at, int size) {
    return clamped((real(at) + 0.5F) / real(job.scale) - 0.5F, 0.0F, real(size - 1));
  };
  const float v = source(y, job.grid.height);
  const int top = static_cast<int>(v);
  const Pixel* upper = job.plane + job.grid.at(top, 0);
  const Pixel* lower = job.plane + job.grid.at(smaller(top + 1, job.grid.height - 1), 0);
  block.each(job.width, [=](int x) {
    const float u = source(x, job.grid.width);
    const int left = static_cast<int>(u);
    const int right = smaller(left + 1, job.grid.width - 1);
    const auto between = [](Colour a, Colour b, float share) { return a + (b - a) * share; };
    const auto along = [=](const Pixel* row) {
      return between(colour_of(row[left]), colour_of(row[right]), u - real(left));
    };
    const Pixel pixel = pixel_of(between(along(upper), along(lower), v - real(top)) * job.tone.gain + job.tone.offset);
    std::uint8_t* to = job.bgr.data + y * job.bgr.pitch_bytes;
    for (int c = 0; c < 3; ++c) to[3 * x + c] = static_cast<std::uint8_t>(channel(pixel, 2 - c));
  });
}

}  // namespace shadowcut
