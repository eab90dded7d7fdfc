#include "host/training/layers.hpp"

namespace shadowcut {

Parameter::Parameter(Device& device, std::span<const float> values)
    : device_(&device), count_(static_cast<int>(values.size())) {
  values_.assign(device, values);
  for (DeviceArray<float>* zeros : {&gradient_, &mean_, &square_}) zeros->reserve(device, values.size());
}

void Parameter::step(float rate, float weight_decay) {
  ++steps_;
  const double correction =
      std::sqrt(1 - std::pow(AdamStep::kSquareDecay, steps_)) / (1 - std::pow(AdamStep::kMeanDecay, steps_));
  device_->run(AdamStep{values(), gradient(), mean_.data(), square_.data(), static_cast<float>(rate * correction),
                        rate * weight_decay, count_},
               {divide_up(count_, kChunk)});
}

DenseLayer::DenseLayer(Device& device, Algebra& algebra, std::span<const float> weights, std::span<const float> bias,
                       bool rectifies)
    : weights(device, weights),
      bias(device, bias),
      device_(&device),
      algebra_(&algebra),
      inputs_(static_cast<int>(weights.size() / bias.size())),
      units_(static_cast<int>(bias.size())),
      rectifies_(rectifies) {}

float* DenseLayer::forward(const float* input, int rows) {
  if (rows != rows_) ones_.assign(*device_, std::vector<float>(rows, 1));
  rows_ = rows;
  input_ = input;
  float* output = output_.reserve(*device_, static_cast<std::size_t>(rows) * units_);
  algebra_->gemm(true, false, units_, rows, inputs_, 1, weights.values(), inputs_, input, inputs_, 0, output, units_);
  device_->run(Activate{output, bias.values(), rows, units_, rectifies_}, {divide_up(rows, Activate::kRows)});
  return output;
}

void DenseLayer::backward(float* gradient) {
  if (rectifies_)
    device_->run(GateGradient{output_.data(), gradient, rows_ * units_}, {divide_up(rows_ * units_, kChunk)});
  algebra_->gemm(false, true, inputs_, units_, rows_, 1, input_, inputs_, gradient, units_, 0, weights.gradient(),
                 inputs_);
  algebra_->gemm(false, false, units_, 1, rows_, 1, gradient, units_, ones_.data(), rows_, 0, bias.gradient(), units_);
}

float* DenseLayer::input_gradient(const float* gradient) {
  float* result = input_gradient_.reserve(*device_, static_cast<std::size_t>(rows_) * inputs_);
  algebra_->gemm(false, false, inputs_, rows_, units_, 1, weights.values(), inputs_, gradient, units_, 0, result,
                 inputs_);
  return result;
}

}  // namespace shadowcut
