#include "host/training/fcn_network.hpp"

#include "kernels/features/fcn_inputs.hpp"

namespace shadowcut {

FcnNetwork::FcnNetwork(Device& device, Algebra& algebra, std::vector<LayerWeights> weights, bool normalises)
    : device_(&device) {
  for (std::size_t i = 0; i < kFcnLayers.size(); ++i) {
    if (normalises) weights[i].bias.clear();
    if (normalises) norms_.emplace_back(device, weights[i].units);
    layers.emplace_back(device, algebra, weights[i], true, 1);
    pools_.emplace_back(device);
    joins_.emplace_back(device);
  }
  layers.emplace_back(device, algebra, weights.back(), false);
}

std::vector<float> FcnNetwork::forward(const std::vector<float>& inputs, Volume shape) {
  std::array<Tensor, kFcnLayers.size()> outputs;
  Tensor values{inputs_.assign(*device_, inputs), shape};
  for (std::size_t i = 0; i < kFcnLayers.size(); ++i) {
    if (kFcnLayers[i].feed == Feed::pooled) values = pools_[i].forward(values);
    if (kFcnLayers[i].feed == Feed::joined) values = joins_[i].forward(values, outputs[kFcnLayers[i].skip]);
    values = layers[i].forward(values);
    outputs[i] = values = norms_.empty() ? values : norms_[i].forward(values);
  }
  return download(*device_, layers.back().forward(values).values, shape.pixels());
}

void FcnNetwork::backward(const std::vector<float>& gradient) {
  std::array<float*, kFcnLayers.size()> by_skip{};
  layers.back().backward(gradient_.assign(*device_, gradient));
  float* values = layers.back().input_gradient(gradient_.data());
  for (std::size_t i = kFcnLayers.size() - 1;; --i) {
    if (!norms_.empty()) norms_[i].backward(values);
    layers[i].backward(values);
    if (i == 0) return;
    values = layers[i].input_gradient(values);
    if (kFcnLayers[i].feed == Feed::joined) values = joins_[i].backward(by_skip[kFcnLayers[i].skip] = values);
    // Every layer that is skipped from is also pooled.
    if (kFcnLayers[i].feed == Feed::pooled) values = pools_[i].backward(values, by_skip[i - 1]);
  }
}

void FcnNetwork::step(float rate) {
  constexpr float kWeightDecay = 0.03F;
  for (Convolution& layer : layers) {
    layer.weights.adamw_step(rate, kWeightDecay);
    layer.bias.adamw_step(rate, 0);
  }
  for (BatchNorm& norm : norms_) {
    norm.gain.adamw_step(rate, 0);
    norm.offset.adamw_step(rate, 0);
  }
}

std::vector<LayerWeights> FcnNetwork::weights() const {
  std::vector<LayerWeights> all(layers.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = i < norms_.size() ? norms_[i].folded(layers[i].read()) : layers[i].read();
  return all;
}

void write_fcn_inputs(const cv::Mat& frame, const cv::Mat& background, bool foreground_given, float* inputs) {
  for (int y = 0; y < frame.rows; ++y) {
    const auto* pixels = frame.ptr<Pixel>(y);
    const auto* grounds = background.ptr<Pixel>(y);
    for (int x = 0; x < frame.cols; ++x, inputs += kFcnInputs) {
      fcn_inputs(pixels[x], grounds[x], foreground_given, [=](int k, float value) { inputs[k] = value; });
    }
  }
}

}  // namespace shadowcut
