#include "host/training/sampler.hpp"

#include <opencv2/core.hpp>
#include <random>

namespace shadowcut {
namespace {

constexpr int kBatchRows = 8192;

std::vector<std::pair<int, cv::Point>> moving_pixels(Pipeline& pipeline) {
  const FrameJob& job = pipeline.motion().jobs().host()[0];
  const std::vector<Pixel> frame = download(pipeline.device(), job.frame, job.grid.at(job.grid.height, 0));
  std::vector<std::pair<int, cv::Point>> pixels;
  for (const ActiveTile& tile : pipeline.motion().tiles_of(0)) {
    for (int i = 0; i < tile.segment_count * kSegment; ++i) {
      const int segment = tile.segments[i / kSegment];
      const cv::Point at(tile.x + segment % 2 * kSegment + i % kSegment, tile.y + segment / 2);
      if (at.x < job.grid.width && is_moving(frame[job.grid.at(at.y, at.x)]))
        pixels.emplace_back(tile.first_segment * kSegment + i, at);
    }
  }
  return pixels;
}

/// The packed places of the pixels of each class.
std::array<std::vector<int>, 2> by_class(const std::vector<std::pair<int, cv::Point>>& pixels, const cv::Mat& labels) {
  std::array<std::vector<int>, 2> classes;
  for (const auto& [packed, at] : pixels) {
    const std::uint8_t label = labels.at<std::uint8_t>(at);
    if (label != kLabelUnknown && label != kLabelOutside) classes[label == kLabelObject ? 1 : 0].push_back(packed);
  }
  return classes;
}

}  // namespace

cv::RNG random_for(std::uint64_t seed, std::uint64_t stream) {
  std::seed_seq sequence{seed, seed >> 32, stream, stream >> 32};
  std::array<std::uint32_t, 2> state{};
  sequence.generate(state.begin(), state.end());
  return {std::bit_cast<std::uint64_t>(state)};
}

void Samples::append(const Samples& more) {
  features = more.features;
  rows.insert(rows.end(), more.rows.begin(), more.rows.end());
  targets.insert(targets.end(), more.targets.begin(), more.targets.end());
}

PixelFeatures features_of(Pipeline& pipeline, const Example& example, std::size_t stage) {
  Device& device = pipeline.device();
  Loans loans(device, pipeline.pool());
  Task task = task_for(example, loans);
  const Motion motion = pipeline.motion().find_motion({&task, 1});
  const Features launch = pipeline.classifier().features(motion, stage, pipeline.clock());
  PixelFeatures features{feature_count(launch.set), {}, moving_pixels(pipeline)};
  DeviceArray<float> matrix;
  device.features(launch, matrix.reserve(device, motion.packed_pixels() * features.count));
  features.matrix = download(device, matrix.data(), motion.packed_pixels() * features.count);
  return features;
}

std::array<std::int64_t, 2> count_pixels(Pipeline& pipeline, const Examples& examples) {
  std::array<std::int64_t, 2> counts{};
  for (int i = 0; i < examples.count; ++i) {
    const Example example = examples.at(i);
    Loans loans(pipeline.device(), pipeline.pool());
    Task task = task_for(example, loans);
    pipeline.motion().find_motion({&task, 1});
    const auto classes = by_class(moving_pixels(pipeline), example.labels);
    counts = {counts[0] + std::ssize(classes[0]), counts[1] + std::ssize(classes[1])};
  }
  return counts;
}

void draw_samples(const Trainer& trainer, const ModelData& model, std::size_t stage, const Examples& examples,
                  const DrawRates& rates, std::uint64_t seed, const std::function<void(Samples&)>& take) {
  Pipeline pipeline = trainer.pipeline(model);
  Samples batch;
  const auto draw_from = [&](const Example& example, cv::RNG random) {
    const PixelFeatures features = features_of(pipeline, example, stage);
    const auto classes = by_class(features.pixels, example.labels);
    const std::array<double, 2> rate = rates({classes[0].size(), classes[1].size()});
    for (int c = 0; c < 2; ++c) {
      const int size = static_cast<int>(classes[c].size());
      for (auto left = static_cast<std::int64_t>(size * rate[c] + random.uniform(0.0, 1.0)); left > 0; --left) {
        const int packed = classes[c][random.uniform(0, size)];
        batch.features = features.count;
        for (int k = 0; k < features.count; ++k) batch.rows.push_back(features.at(packed, k));
        batch.targets.push_back(c == 1 ? 1.0F : -1.0F);
        if (batch.size() < kBatchRows) continue;
        take(batch);
        batch.rows.clear();
        batch.targets.clear();
      }
    }
  };
  constexpr int kMadeAtOnce = 64;
  for (int first = 0; first < examples.count; first += kMadeAtOnce) {
    std::vector<Example> made(std::min(kMadeAtOnce, examples.count - first));
    trainer.workers->for_each(static_cast<int>(made.size()), [&](int i) { made[i] = examples.at(first + i); });
    for (std::size_t i = 0; i < made.size(); ++i) draw_from(made[i], random_for(seed, first + i));
  }
  if (batch.size() > 0) take(batch);
}

}  // namespace shadowcut
