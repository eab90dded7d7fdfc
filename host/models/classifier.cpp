#include "host/models/classifier.hpp"

#include "host/detector/modules.hpp"

namespace shadowcut {

Classifier::Classifier(Device& device, const ModelData& model) : device_(&device), sets_(feature_sets(model.method)) {
  for (const Elm& elm : model.stages) scorers_.push_back(device.scorer(elm));
  if (model.layers.empty()) return;
  if (model.method == "fcn") {
    network_ = open_fcn(device, model);
  } else {
    SHADOWCUT_MODULE_FUNCTION("convnet", shadowcut_open_convnet)(&device, &model, &network_);
  }
}

Features Classifier::features(const Motion& motion, std::size_t stage, StageClock& clock) {
  Features features{sets_[0],
                    motion.jobs,
                    motion.tiles,
                    motion.tile_count,
                    motion.segment_count,
                    ncc_.reserve(*device_, motion.packed_pixels()),
                    nullptr,
                    nullptr};
  if (stage == 0) return features;
  run_stage(features, 0, clock);
  std::uint32_t* tables = tables_.reserve(*device_, static_cast<std::size_t>(motion.tile_count) * kTile * kTile);
  device_->run(SumScores{motion.jobs, motion.tiles, scores_[0].data(), tables}, {motion.tile_count});
  clock.book("context");
  features.set = sets_[stage];
  features.scores = scores_[0].data();
  features.tables = tables;
  return features;
}

void Classifier::run_stage(const Features& features, std::size_t stage, StageClock& clock) {
  float* scores = scores_[stage].reserve(*device_, static_cast<std::size_t>(features.segment_count) * kSegment);
  // A CPU fuses the features with inference, so a profile computes them once more by themselves.
  if (clock.on()) device_->features(features, nullptr);
  const double feature_seconds = clock.book(stage == 0 ? "features" : "context");
  if (features.tile_count > 0) scorers_[stage]->score(features, scores);
  clock.book("inference", feature_seconds);
}

const float* Classifier::run_network(const Motion& motion, StageClock& clock) {
  float* scores = scores_[0].reserve(*device_, motion.packed_pixels());
  for (std::span<const ActiveTile> left = motion.host_tiles; !left.empty();) {
    const std::span of_frame(left.begin(), std::ranges::upper_bound(left, left.front().job, {}, &ActiveTile::job));
    network_->score(motion, of_frame, scores);
    left = left.subspan(of_frame.size());
  }
  clock.book("inference");
  return scores;
}

const float* Classifier::score(const Motion& motion, StageClock& clock) {
  if (network_) return run_network(motion, clock);
  const std::size_t last = scorers_.size() - 1;
  run_stage(features(motion, last, clock), last, clock);
  return scores_[last].data();
}

}  // namespace shadowcut
