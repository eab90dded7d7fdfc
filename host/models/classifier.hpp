#pragma once

#include "host/detector/stage_clock.hpp"
#include "host/networks/network.hpp"
#include "kernels/memory.hpp"

namespace shadowcut {

/// A model, loaded on a device.
class Classifier {
 public:
  /// In training, the model may still lack its later stages.
  Classifier(Device& device, const ModelData& model);

  /// The last stage's score for each packed pixel, in device memory.
  const float* score(const Motion& motion, StageClock& clock);
  /// Runs the stages before `stage`, and returns the launch that computes its features.
  Features features(const Motion& motion, std::size_t stage, StageClock& clock);

 private:
  const float* run_network(const Motion& motion, StageClock& clock);
  void run_stage(const Features& features, std::size_t stage, StageClock& clock);

  Device* device_;
  std::vector<FeatureSet> sets_;
  std::vector<std::unique_ptr<Scorer>> scorers_;
  std::unique_ptr<Network> network_;
  std::array<DeviceArray<float>, 2> scores_;
  DeviceArray<float> ncc_;
  DeviceArray<std::uint32_t> tables_;
};

}  // namespace shadowcut
