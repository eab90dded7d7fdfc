#include "host/networks/layers.hpp"

namespace shadowcut {

Parameter::Parameter(Device& device, std::span<const float> values)
    : device_(&device), count_(static_cast<int>(values.size())) {
  values_.assign(device, values);
}

float* Parameter::gradient() { return gradient_.reserve(*device_, count_); }

void Parameter::adamw_step(float rate, float weight_decay) {
  ++steps_;
  const double correction =
      std::sqrt(1 - std::pow(AdamStep::kSquareDecay, steps_)) / (1 - std::pow(AdamStep::kMeanDecay, steps_));
  device_->run(AdamStep{values(), gradient(), mean_.reserve(*device_, count_), square_.reserve(*device_, count_),
                        static_cast<float>(rate * correction), rate * weight_decay, count_},
               {divide_up(count_, kChunk)});
}

void Parameter::sgd_step(float rate, float momentum, float weight_decay) {
  device_->run(SgdStep{values(), gradient(), mean_.reserve(*device_, count_), rate, momentum, weight_decay, count_},
               {divide_up(count_, kChunk)});
}

Convolution::Convolution(Device& device, Algebra& algebra, const LayerWeights& layer, bool rectifies, int padding)
    : weights(device, layer.weights),
      bias(device, layer.bias),
      device_(&device),
      algebra_(&algebra),
      shape_{layer.window, layer.inputs, layer.units},
      has_bias_(!layer.bias.empty()),
      rectifies_(rectifies && has_bias_),
      padding_(padding) {}

/// Calls `use(windows, first_pixel, pixels)` with parts that stay in a CPU's cache, or fill a GPU.
template <class Use>
void Convolution::for_windows(const float* values, Volume from, Volume to, int padding, Use use) {
  if (shape_.window == 1) return use(values, 0, to.pixels());
  const int row_floats = to.width * squared(shape_.window) * from.channels;
  const int most_rows = divide_up(device_->shares_memory() ? 1 << 16 : 1 << 24, row_floats);
  for (int first = 0, all = to.images * to.height; first < all; first += most_rows) {
    const int rows = std::min(most_rows, all - first);
    float* windows = windows_.reserve(*device_, static_cast<std::size_t>(rows) * row_floats);
    device_->run(Unfold{values, from, to, shape_.window, padding, first, windows}, {rows});
    use(windows, static_cast<std::ptrdiff_t>(first) * to.width, rows * to.width);
  }
}

Tensor Convolution::forward(Tensor input) {
  if (input.shape.channels != shape_.inputs) input.shape = {input.shape.images, 1, 1, shape_.inputs};
  input_ = input;
  const int growth = 2 * padding_ - shape_.window + 1;
  const int units = shape_.units;
  output_shape_ = {input.shape.images, input.shape.height + growth, input.shape.width + growth, units};
  float* output = output_.reserve(*device_, output_shape_.size());
  for_windows(input.values, input.shape, output_shape_, padding_,
              [&, k = shape_.fan_in()](const float* windows, std::ptrdiff_t first, int pixels) {
                algebra_->gemm(true, false, units, pixels, k, 1, weights.values(), k, windows, k, 0,
                               output + first * units, units);
              });
  const int rows = output_shape_.pixels();
  if (has_bias_)
    device_->run(Activate{output, bias.values(), rows, units, rectifies_}, {divide_up(rows, Activate::kRows)});
  return {output, output_shape_};
}

void Convolution::backward(float* gradient) {
  const int rows = output_shape_.pixels();
  const int units = shape_.units;
  if (rectifies_) device_->run(GateGradient{output_.data(), gradient, rows * units}, {divide_up(rows * units, kChunk)});
  for_windows(input_.values, input_.shape, output_shape_, padding_,
              [&, k = shape_.fan_in()](const float* windows, std::ptrdiff_t first, int pixels) {
                algebra_->gemm(false, true, k, units, pixels, 1, windows, k, gradient + first * units, units,
                               first == 0 ? 0 : 1, weights.gradient(), k);
              });
  if (!has_bias_) return;
  if (std::exchange(one_count_, rows) != rows) ones_.assign(*device_, std::vector<float>(rows, 1));
  algebra_->gemm(false, false, units, 1, rows, 1, gradient, units, ones_.data(), rows, 0, bias.gradient(), units);
}

float* Convolution::input_gradient(const float* gradient) {
  const int taps = squared(shape_.window);
  const int inputs = shape_.inputs;
  const int k = taps * shape_.units;
  const bool flips = taps > 1;
  const float* filters = weights.values();
  if (flips) {
    filters = flipped_.reserve(*device_, static_cast<std::size_t>(k) * inputs);
    device_->run(FlipFilters{weights.values(), shape_.units, taps, inputs, flipped_.data()}, {inputs});
  }
  float* result = input_gradient_.reserve(*device_, input_.shape.size());
  for_windows(gradient, output_shape_, input_.shape, shape_.window - 1 - padding_,
              [&](const float* windows, std::ptrdiff_t first, int pixels) {
                algebra_->gemm(flips, false, inputs, pixels, k, 1, filters, flips ? k : inputs, windows, k, 0,
                               result + first * inputs, inputs);
              });
  return result;
}

LayerWeights Convolution::read() const {
  return {shape_.window, shape_.inputs, shape_.units, weights.read(), bias.read()};
}

Tensor MaxPool::forward(Tensor input) {
  const Volume from = input.shape;
  const Volume to{from.images, (from.height - 2) / stride_ + 1, (from.width - 2) / stride_ + 1, from.channels};
  launch_ = {input.values, output_.reserve(*device_, to.size()), from, to, stride_};
  device_->run(launch_, {to.images * to.height});
  return {launch_.output, to};
}

float* MaxPool::backward(const float* gradient, float* other) {
  const Volume from = launch_.from;
  if (other == nullptr) {
    other = input_gradient_.reserve(*device_, from.size());
    device_->clear(other, from.size() * sizeof(float), from.size() * sizeof(float), 1);
  }
  device_->run(Unpool2x2{launch_, gradient, other}, {from.images * from.height});
  return other;
}

Tensor SkipJoin::forward(Tensor coarse, Tensor fine) {
  coarse_ = coarse.shape;
  device_->run(Join{coarse.values, fine.values, fine.shape, output_.reserve(*device_, fine.shape.size())},
               {fine.shape.images * fine.shape.height});
  return {output_.data(), fine.shape};
}

float* SkipJoin::backward(const float* gradient) {
  device_->run(SumQuads{gradient, coarse_, input_gradient_.reserve(*device_, coarse_.size())},
               {coarse_.images * coarse_.height});
  return input_gradient_.data();
}

void drop_out(Device& device, float* values, std::size_t count, std::uint32_t seed) {
  device.run(Dropout{values, seed, static_cast<int>(count)}, {divide_up(static_cast<int>(count), kChunk)});
}

}  // namespace shadowcut
