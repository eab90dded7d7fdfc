// How working pixels relate to the input's.
#pragma once

#include "kernels/jobs.hpp"

namespace shadowcut {

struct Footprint {
  int left, top, right, bottom;
};

/// The input's pixels under a block of working pixels. The last row and column take the remainder.
SHADOWCUT_KERNEL Footprint footprint(const FrameJob& job, int y, int x, int rows = 1, int columns = 1) {
  return {x * job.scale, y * job.scale, x + columns >= job.grid.width ? job.source.width : (x + columns) * job.scale,
          y + rows >= job.grid.height ? job.source.height : (y + rows) * job.scale};
}

SHADOWCUT_KERNEL bool has_stencil(const FrameJob& job) {
  return job.roi.data != nullptr || job.foreground.data != nullptr;
}

/// Whether an input pixel is inside both the region of interest and the given foreground, where there are such.
SHADOWCUT_KERNEL bool is_allowed(const FrameJob& job, int y, int x) {
  const auto passes = [=](Stencil stencil) {
    return stencil.data == nullptr || stencil.data[y * stencil.pitch_bytes + x] != 0;
  };
  return passes(job.roi) && passes(job.foreground);
}

}  // namespace shadowcut
