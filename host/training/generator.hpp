#pragma once

#include "host/training/example.hpp"

namespace shadowcut {

/// An object cut out of its frame. Colours and opacity are floats.
struct Cutout {
  cv::Mat colours, opacity;
};

/// An example in the making, in floats.
struct Draft {
  cv::Mat frame, background;
  /// The variance of each pixel's lightness and colour.
  cv::Mat noise;
  cv::Mat labels;
};

/// Multiplies a few real scenes into any number of examples.
class Generator {
 public:
  /// Throws ArgumentError if the scenes hold no whole object.
  Generator(std::vector<std::vector<Example>> scenes, const std::filesystem::path& shadow_pairs);

  [[nodiscard]] Example make(cv::RNG random) const;

 private:
  [[nodiscard]] Draft crop(const Example& example, cv::RNG& random, bool rescales) const;
  [[nodiscard]] Cutout object(cv::RNG& random) const;

  std::vector<std::vector<Example>> scenes_;
  std::vector<Example> pairs_;
  /// By scene.
  std::vector<std::vector<Cutout>> cutouts_;
};

}  // namespace shadowcut
