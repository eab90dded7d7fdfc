#pragma once

#include <opencv2/core/mat.hpp>

#include "host/networks/layers.hpp"

namespace shadowcut {

/// `fcn` on whole images, as training runs it.
class FcnNetwork {
 public:
  /// With `normalises`, batch normalisation takes the place of the convolutions' biases.
  FcnNetwork(Device& device, Algebra& algebra, std::vector<LayerWeights> weights, bool normalises);

  /// A logit for each pixel. The sides must be multiples of `kFcnMultiple`.
  std::vector<float> forward(const std::vector<float>& inputs, Volume shape);
  void backward(const std::vector<float>& gradient);
  void step(float rate);
  /// With the normalisation folded in.
  [[nodiscard]] std::vector<LayerWeights> weights() const;

  std::vector<Convolution> layers;

 private:
  Device* device_;
  std::vector<BatchNorm> norms_;
  std::vector<MaxPool> pools_;
  std::vector<SkipJoin> joins_;
  DeviceArray<float> inputs_, gradient_;
};

/// Writes the inputs of each pixel. Both images are RGBA, with the motion flags and the noise in their alpha.
void write_fcn_inputs(const cv::Mat& frame, const cv::Mat& background, bool foreground_given, float* inputs);

}  // namespace shadowcut
