#include "host/networks/convnet.hpp"

#include <opencv2/imgproc.hpp>

namespace shadowcut {

void append_patch(std::vector<float>& patches, ConvnetShape shape, const cv::Mat& frame, const cv::Mat& background,
                  cv::Rect box) {
  const Volume volume = shape.patches(1);
  patches.resize(patches.size() + volume.size());
  float* patch = &patches[patches.size() - volume.size()];
  cv::Mat resized;
  for (int first = 0; first < volume.channels; first += 3) {
    cv::resize((first == 0 ? frame : background)(box), resized, {volume.width, volume.height});
    for (int i = 0; i < volume.pixels(); ++i) {
      for (int c = 0; c < 3; ++c) patch[i * volume.channels + first + c] = resized.data[4 * i + c];
    }
  }
}

void softmax(std::vector<float>& outputs) {
  for (std::size_t first = 0; first < outputs.size(); first += kPatchClasses) {
    const std::span row = std::span(outputs).subspan(first, kPatchClasses);
    const float largest = std::ranges::max(row);
    float sum = 0;
    // The floor keeps the ratio of two unlikely classes a number.
    for (float& value : row) sum += value = std::exp(std::max(value - largest, -60.0F));
    for (float& value : row) value /= sum;
  }
}

Convnet::Convnet(Device& device, Algebra& algebra, ConvnetShape shape, const std::vector<LayerWeights>& weights)
    : device_(&device), shape_(shape), pools_{MaxPool(device, shape.pool_stride), MaxPool(device, shape.pool_stride)} {
  for (const LayerWeights& layer : weights) layers.emplace_back(device, algebra, layer, &layer != &weights.back());
}

std::vector<float> Convnet::forward(const std::vector<float>& patches, std::uint32_t dropout_seed) {
  dropout_seed_ = dropout_seed;
  Tensor values{patches_.assign(*device_, patches),
                shape_.patches(static_cast<int>(patches.size() / shape_.patches(1).size()))};
  for (const int i : {0, 1}) values = pools_[i].forward(layers[i].forward(values));
  for (const unsigned i : {2, 3}) {
    values = layers[i].forward(values);
    hidden_count_ = values.shape.size();
    if (dropout_seed_ != 0) drop_out(*device_, values.values, hidden_count_, dropout_seed_ * i);
  }
  values = layers.back().forward(values);
  return download(*device_, values.values, values.shape.size());
}

void Convnet::backward(const std::vector<float>& gradient) {
  float* values = gradient_.assign(*device_, gradient);
  for (unsigned i = 4; i > 0; --i) {
    layers[i].backward(values);
    values = layers[i].input_gradient(values);
    if (i <= 2) values = pools_[i - 1].backward(values);
    if (i > 2 && dropout_seed_ != 0) drop_out(*device_, values, hidden_count_, dropout_seed_ * (i - 1));
  }
  layers[0].backward(values);
}

}  // namespace shadowcut
