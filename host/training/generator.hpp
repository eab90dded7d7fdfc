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

inline constexpr int kCropWidth = 160;
inline constexpr int kCropHeight = 128;

/// A crop of an example, perhaps flipped and in another tone, with nothing pasted in.
Example varied_crop(const Example& example, cv::RNG random);

/// Multiplies a few real scenes into any number of examples.
class Generator {
 public:
  /// Throws FileError if the scenes hold no whole object.
  Generator(std::vector<std::vector<Example>> scenes, const std::filesystem::path& shadow_pairs);

  [[nodiscard]] Example make(cv::RNG random) const;

 private:
  [[nodiscard]] Cutout object(cv::RNG& random) const;
  [[nodiscard]] Example real_shadow(cv::RNG& random) const;
  /// Boxy objects over nearly black shadows. Only their place tells those from black paint.
  [[nodiscard]] Example vehicles(cv::RNG& random) const;

  /// By scene: all examples, and those with labelled shadows.
  std::vector<std::vector<Example>> scenes_, shadowed_;
  std::vector<Example> pairs_;
  /// By scene.
  std::vector<std::vector<Cutout>> cutouts_;
};

}  // namespace shadowcut
