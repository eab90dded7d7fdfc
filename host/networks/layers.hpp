// Layers that train by gradient descent, as matrix products on the device. Each keeps its own output, and an input
// must stay as it is until `backward`, which takes the loss's gradient at the output and may change it.
#pragma once

#include "host/networks/shapes.hpp"
#include "kernels/memory.hpp"

namespace shadowcut {

struct Tensor {
  float* values = nullptr;
  Volume shape;
};

/// Weights, their gradient, and the optimiser's state.
class Parameter {
 public:
  Parameter(Device& device, std::span<const float> values);

  [[nodiscard]] float* values() const { return values_.data(); }
  [[nodiscard]] float* gradient();
  [[nodiscard]] std::vector<float> read() const { return download(*device_, values(), count_); }
  void adamw_step(float rate, float weight_decay);
  void sgd_step(float rate, float momentum, float weight_decay);

 private:
  Device* device_;
  int count_;
  int steps_ = 0;
  DeviceArray<float> values_, gradient_, mean_, square_;
};

/// With a window of 1 it is a dense layer, and takes each image as one row if its inputs are that many.
class Convolution {
 public:
  /// A layer without biases has no ReLU either.
  Convolution(Device& device, Algebra& algebra, const LayerWeights& layer, bool rectifies, int padding = 0);

  Tensor forward(Tensor input);
  /// Sets the parameters' gradients.
  void backward(float* gradient);
  /// After `backward`, with the same argument: the gradient at the input.
  float* input_gradient(const float* gradient);
  [[nodiscard]] LayerWeights read() const;

  Parameter weights, bias;

 private:
  template <class Use>
  void for_windows(const float* values, Volume from, Volume to, int padding, Use use);

  Device* device_;
  Algebra* algebra_;
  LayerWeights shape_;
  bool has_bias_, rectifies_;
  int padding_;
  Tensor input_;
  Volume output_shape_;
  DeviceArray<float> output_, input_gradient_, windows_, flipped_, ones_;
  int one_count_ = 0;
};

/// Batch normalisation, then ReLU.
class BatchNorm {
 public:
  BatchNorm(Device& device, int channels);

  Tensor forward(Tensor input);
  /// Leaves the gradient at the input in `gradient`.
  void backward(float* gradient);
  /// The layer before this one, with the running means and deviations folded into its weights and biases.
  [[nodiscard]] LayerWeights folded(LayerWeights layer) const;

  Parameter gain, offset;

 private:
  /// For each channel: the means of `a` and of `a` times the input.
  std::vector<std::array<double, 2>> means_with_input(const float* a);
  void mix_with_input(const float* a, const std::vector<std::array<double, 3>>& terms, float floor, float* out);

  Device* device_;
  Tensor input_;
  int rows_ = 0, columns_ = 0, batches_ = 0;
  std::vector<double> mean_, deviation_, running_mean_, running_deviation_;
  DeviceArray<float> output_, sums_, terms_;
};

class MaxPool {
 public:
  explicit MaxPool(Device& device, int stride = 2) : device_(&device), stride_(stride) {}

  Tensor forward(Tensor input);
  /// Returns the gradient at the input: added to `other` if the input has gone elsewhere too.
  float* backward(const float* gradient, float* other = nullptr);

 private:
  Device* device_;
  int stride_;
  Pool2x2 launch_{};
  DeviceArray<float> output_, input_gradient_;
};

/// Doubles an input's size, and adds a finer one.
class SkipJoin {
 public:
  explicit SkipJoin(Device& device) : device_(&device) {}

  Tensor forward(Tensor coarse, Tensor fine);
  /// Returns the gradient at the coarse input. That at the fine one is the argument itself.
  float* backward(const float* gradient);

 private:
  Device* device_;
  Volume coarse_;
  DeviceArray<float> output_, input_gradient_;
};

/// In place. With the same seed it is its own backward pass.
void drop_out(Device& device, float* values, std::size_t count, std::uint32_t seed);

}  // namespace shadowcut
