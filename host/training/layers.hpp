// Layers that train by gradient descent, as matrix products on the device. Values are a row for each sample.
#pragma once

#include "kernels/memory.hpp"

namespace shadowcut {

/// Weights, their gradient, and AdamW's state.
class Parameter {
 public:
  Parameter(Device& device, std::span<const float> values);

  [[nodiscard]] float* values() const { return values_.data(); }
  [[nodiscard]] float* gradient() const { return gradient_.data(); }
  [[nodiscard]] std::vector<float> read() const { return download(*device_, values(), count_); }
  void step(float rate, float weight_decay);

 private:
  Device* device_;
  int count_;
  int steps_ = 0;
  DeviceArray<float> values_, gradient_, mean_, square_;
};

class DenseLayer {
 public:
  /// `weights` has a row of inputs for each unit.
  DenseLayer(Device& device, Algebra& algebra, std::span<const float> weights, std::span<const float> bias,
             bool rectifies);

  /// The input must stay as it is until `backward`.
  float* forward(const float* input, int rows);
  /// Takes the loss's gradient at the output, and may change it. Sets the parameters' gradients.
  void backward(float* gradient);
  /// After `backward`, with the same argument: the gradient at the input.
  float* input_gradient(const float* gradient);

  Parameter weights, bias;

 private:
  Device* device_;
  Algebra* algebra_;
  int inputs_, units_;
  bool rectifies_;
  int rows_ = 0;
  const float* input_ = nullptr;
  DeviceArray<float> output_, input_gradient_, ones_;
};

}  // namespace shadowcut
