#pragma once

#include "host/detector/mask_stage.hpp"
#include "kernels/cpu/workers.hpp"

namespace shadowcut {

/// The way of a batch of frames, on any device. Frames of one camera in a batch must be of one epoch.
class Pipeline {
 public:
  Pipeline(Device& device, Workers& workers, const Options& options);

  /// Returns with all outputs written.
  void run(std::span<Task> tasks);

  Device& device() { return *device_; }
  Pool& pool() { return pool_; }
  StageClock& clock() { return clock_; }
  MotionStage& motion() { return motion_; }
  Classifier& classifier() { return classifier_; }

 private:
  void judge(std::span<Task> tasks);
  [[nodiscard]] Labelling label(const Task& task, Runs runs) const;
  void learn(std::span<Task> tasks);

  Device* device_;
  Workers* workers_;
  RegionRules rules_;
  float bias_;
  Pool pool_;
  StageClock clock_;
  MotionStage motion_;
  Classifier classifier_;
  MaskStage masks_;
  Mirror<Verdict> verdicts_;
  Mirror<LearnJob> lessons_;
};

}  // namespace shadowcut
