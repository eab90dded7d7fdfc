// Lee et al.'s network, and the superpixel patches that it takes.
#pragma once

#include <opencv2/core.hpp>

#include "host/networks/layers.hpp"

namespace shadowcut {

struct Superpixels {
  /// Each pixel's superpixel, as 32-bit integers.
  cv::Mat labels;
  /// Empty for one that holds no moving pixel.
  std::vector<cv::Rect> boxes;
  /// Kept for the next frame of the same size, as its histograms are slow to allocate.
  cv::Ptr<cv::Algorithm> segmenter;
};

/// Appends one superpixel's box, resized, from the frame and perhaps the background. Both are RGBA.
void append_patch(std::vector<float>& patches, ConvnetShape shape, const cv::Mat& frame, const cv::Mat& background,
                  cv::Rect box);

/// Turns each patch's outputs into the chances of its classes.
void softmax(std::vector<float>& outputs);

class Convnet {
 public:
  Convnet(Device& device, Algebra& algebra, ConvnetShape shape, const std::vector<LayerWeights>& weights);

  /// `kPatchClasses` outputs for each patch. A seed other than 0 turns dropout on.
  std::vector<float> forward(const std::vector<float>& patches, std::uint32_t dropout_seed = 0);
  void backward(const std::vector<float>& gradient);

  std::vector<Convolution> layers;

 private:
  Device* device_;
  ConvnetShape shape_;
  std::array<MaxPool, 2> pools_;
  DeviceArray<float> patches_, gradient_;
  std::uint32_t dropout_seed_ = 0;
  std::size_t hidden_count_ = 0;
};

}  // namespace shadowcut

/// In the convnet module. Segments an RGBA frame, whose alpha holds the motion flag, with SEEDS.
extern "C" SHADOWCUT_API void shadowcut_segment(const cv::Mat* frame, shadowcut::Superpixels* superpixels);
