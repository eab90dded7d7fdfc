#pragma once

#include "host/detector/stage_clock.hpp"
#include "host/models/model_data.hpp"
#include "kernels/memory.hpp"

namespace shadowcut {

/// The moving tiles of a batch, in device memory.
struct Motion {
  const FrameJob* jobs = nullptr;
  const ActiveTile* tiles = nullptr;
  int tile_count = 0;
  int segment_count = 0;

  [[nodiscard]] std::size_t packed_pixels() const { return static_cast<std::size_t>(segment_count) * kSegment; }
};

/// A model's ELMs, loaded on a device.
class Classifier {
 public:
  /// In training, the model may still lack its later stages.
  Classifier(Device& device, const ModelData& model);

  /// The last stage's score for each packed pixel, in device memory.
  const float* score(const Motion& motion, StageClock& clock);
  /// Runs the stages before `stage`, and returns the launch that computes its features.
  Features features(const Motion& motion, std::size_t stage, StageClock& clock);

 private:
  void run_stage(const Features& features, std::size_t stage, StageClock& clock);

  Device* device_;
  std::vector<FeatureSet> sets_;
  std::vector<std::unique_ptr<Scorer>> scorers_;
  std::array<DeviceArray<float>, 2> scores_;
  DeviceArray<float> ncc_;
  DeviceArray<std::uint32_t> tables_;
};

}  // namespace shadowcut
