#pragma once

#include "host/training/example.hpp"
#include "host/training/trainer.hpp"

namespace shadowcut {

/// Rows of features, and for each a target: 1 for object, -1 for anything else that moved.
struct Samples {
  int features = 0;
  std::vector<float> rows, targets;

  [[nodiscard]] int size() const { return static_cast<int>(targets.size()); }
  void append(const Samples& more);
};

/// The features of every moving pixel of one example, on the host.
struct PixelFeatures {
  int count = 0;
  /// As `SegmentRows` lays them out.
  std::vector<float> matrix;
  /// For each moving pixel: its place in the packed order, and in the image.
  std::vector<std::pair<int, cv::Point>> pixels;

  [[nodiscard]] float at(int packed, int feature) const {
    return matrix[(static_cast<std::size_t>(packed / kSegment) * count + feature) * kSegment + packed % kSegment];
  }
};

PixelFeatures features_of(Pipeline& pipeline, const Example& example, std::size_t stage);

/// The moving, scored pixels of the examples: those that are not object, and those that are.
std::array<std::int64_t, 2> count_pixels(Pipeline& pipeline, const Examples& examples);

/// Given an example's pixels of the two classes, the share of each to draw. Above 1, pixels are drawn repeatedly.
using DrawRates = std::function<std::array<double, 2>(std::array<std::size_t, 2>)>;

/// Draws pixels at random, and hands them to `take` in batches of bounded size.
void draw_samples(const Trainer& trainer, const ModelData& model, std::size_t stage, const Examples& examples,
                  const DrawRates& rates, std::uint64_t seed, const std::function<void(Samples&)>& take);

/// A generator that depends on both numbers, and is the same on every platform.
cv::RNG random_for(std::uint64_t seed, std::uint64_t stream);

}  // namespace shadowcut
