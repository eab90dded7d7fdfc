#include "host/training/variation.hpp"

#include <opencv2/imgproc.hpp>

#include "host/training/effects.hpp"
#include "kernels/features/settings.hpp"

namespace shadowcut {
namespace {

constexpr float kMostGain = 2;
constexpr float kMostChannelGain = 1.15F;

/// Objects keep their colours; all else keeps its ratio to the ground, which is what a shadow is.
void change_ground(Example& example, cv::RNG& random) {
  const cv::Size size = example.frame.size();
  const int across = random.uniform(-size.width, size.width);
  const int down = random.uniform(-size.height, size.height);
  cv::Mat other;
  cv::warpAffine(example.background, other, cv::Matx23d(1, 0, across, 0, 1, down), size, cv::INTER_NEAREST,
                 cv::BORDER_REFLECT);
  for (std::size_t pixel = 0; pixel < example.labels.total(); ++pixel) {
    const bool is_ground = example.labels.data[pixel] != kLabelObject && example.labels.data[pixel] != kLabelUnknown;
    for (std::size_t at = 4 * pixel; at < 4 * pixel + 3; ++at) {
      const auto lifted = [&](const cv::Mat& image) { return static_cast<float>(image.data[at]) + kLogOffset; };
      if (is_ground) {
        example.frame.data[at] = cv::saturate_cast<std::uint8_t>(
            lifted(example.frame) * lifted(other) / lifted(example.background) - kLogOffset);
      }
      example.background.data[at] = other.data[at];
    }
  }
}

void change_light(Example& example, cv::RNG& random) {
  const float gain = spread(random, 1 / kMostGain, kMostGain);
  cv::Scalar gains = cv::Scalar::all(1);
  for (int c = 0; c < 3; ++c) gains[c] = gain * spread(random, 1 / kMostChannelGain, kMostChannelGain);
  for (cv::Mat* image : {&example.frame, &example.background}) cv::multiply(*image, gains, *image);
}

}  // namespace

Example varied(const Example& example, cv::RNG random) {
  Example copy{example.frame.clone(), example.background.clone(), example.labels.clone(), example.foreground.clone()};
  if (chance(random, 0.15)) change_ground(copy, random);
  if (chance(random, 0.5)) change_light(copy, random);
  // The labels seldom cover a whole day, and the sun moves.
  if (chance(random, 0.5)) {
    for (cv::Mat* image : {&copy.frame, &copy.background, &copy.labels, &copy.foreground}) {
      if (!image->empty()) cv::flip(*image, *image, 1);
    }
  }
  return copy;
}

}  // namespace shadowcut
