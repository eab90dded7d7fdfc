#pragma once

#include "host/detector/motion_stage.hpp"
#include "host/regions/runs.hpp"

namespace shadowcut {

/// A frame's final runs and their regions. A region that is still or flicker is left out of the mask.
struct Labelling {
  Runs runs;
  Components components;
};

/// From the final runs to each task's mask and blobs.
class MaskStage {
 public:
  MaskStage(Device& device, int min_area_px);

  /// Queues the painting. Leaves the runs on the device, and the jobs pointing at them.
  void paint(std::span<Task> tasks, std::span<const Labelling> labellings, Mirror<FrameJob>& jobs);
  /// Waits for it, paints again without any regions that are too small, and lists the blobs.
  void finish(std::span<Task> tasks, std::span<Labelling> labellings, Mirror<FrameJob>& jobs);

 private:
  bool drop_small_regions(std::span<const Task> tasks, std::span<Labelling> labellings);

  Device* device_;
  int min_area_px_;
  Mirror<PaintRun> runs_;
  Mirror<std::int32_t> row_starts_;
  Mirror<Tally> tallies_;
};

}  // namespace shadowcut
