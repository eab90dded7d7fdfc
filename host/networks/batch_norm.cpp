// The device makes the passes over the values; the host does the few sums for each channel.
#include <numeric>

#include "host/networks/layers.hpp"

namespace shadowcut {

BatchNorm::BatchNorm(Device& device, int channels)
    : gain(device, std::vector<float>(channels, 1)),
      offset(device, std::vector<float>(channels)),
      device_(&device),
      mean_(channels),
      deviation_(channels),
      running_mean_(channels),
      running_deviation_(channels, 1) {}

std::vector<std::array<double, 2>> BatchNorm::means_with_input(const float* a) {
  const int tiles = divide_up(rows_, SumColumns::kRows);
  const int count = 2 * tiles * columns_;
  device_->run(SumColumns{a, input_.values, rows_, columns_, sums_.reserve(*device_, count)}, {tiles});
  const std::vector<float> sums = download(*device_, sums_.data(), count);
  const int channels = input_.shape.channels;
  std::vector<std::array<double, 2>> means(channels);
  for (int first = 0; first < count; first += channels) {
    for (int c = 0; c < channels; ++c) means[c][first / columns_ % 2] += sums[first + c];
  }
  for (auto& [plain, product] : means) {
    plain /= input_.shape.pixels();
    product /= input_.shape.pixels();
  }
  return means;
}

void BatchNorm::mix_with_input(const float* a, const std::vector<std::array<double, 3>>& terms, float floor,
                               float* out) {
  std::vector<float> rows(std::size_t{3} * columns_);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<float>(terms[i % terms.size()][i / columns_]);
  device_->run(MixColumns{a, input_.values, terms_.assign(*device_, rows), rows_, columns_, floor, out},
               {divide_up(rows_, MixColumns::kRows)});
}

Tensor BatchNorm::forward(Tensor input) {
  constexpr double kLeastVariance = 1e-5;
  constexpr int kRememberedBatches = 30;
  input_ = input;
  // Several pixels make one row, as a few channels alone would not fill a vector.
  const int side_by_side = std::gcd(input.shape.pixels(), 32);
  rows_ = input.shape.pixels() / side_by_side;
  columns_ = input.shape.channels * side_by_side;
  batches_ = std::min(batches_ + 1, kRememberedBatches);

  const auto means = means_with_input(input.values);
  const std::vector<float> gains = gain.read();
  const std::vector<float> offsets = offset.read();
  std::vector<std::array<double, 3>> terms(means.size());
  for (std::size_t c = 0; c < means.size(); ++c) {
    mean_[c] = means[c][0];
    deviation_[c] = std::sqrt(std::max(means[c][1] - squared(mean_[c]), 0.0) + kLeastVariance);
    running_mean_[c] += (mean_[c] - running_mean_[c]) / batches_;
    running_deviation_[c] += (deviation_[c] - running_deviation_[c]) / batches_;
    terms[c] = {gains[c] / deviation_[c], 0, offsets[c] - gains[c] * mean_[c] / deviation_[c]};
  }
  mix_with_input(input.values, terms, 0, output_.reserve(*device_, input.shape.size()));
  return {output_.data(), input.shape};
}

void BatchNorm::backward(float* gradient) {
  const int count = rows_ * columns_;
  device_->run(GateGradient{output_.data(), gradient, count}, {divide_up(count, kChunk)});
  const auto means = means_with_input(gradient);
  const std::vector<float> gains = gain.read();
  std::vector<float> of_gain(means.size());
  std::vector<float> of_offset(means.size());
  std::vector<std::array<double, 3>> terms(means.size());
  for (std::size_t c = 0; c < means.size(); ++c) {
    const double with_normalised = (means[c][1] - means[c][0] * mean_[c]) / deviation_[c];
    of_gain[c] = static_cast<float>(with_normalised * input_.shape.pixels());
    of_offset[c] = static_cast<float>(means[c][0] * input_.shape.pixels());
    const double scale = gains[c] / deviation_[c];
    const double slope = -scale * with_normalised / deviation_[c];
    terms[c] = {scale, slope, -scale * means[c][0] - slope * mean_[c]};
  }
  device_->copy_bytes(gain.gradient(), of_gain.data(), of_gain.size() * sizeof(float));
  device_->copy_bytes(offset.gradient(), of_offset.data(), of_offset.size() * sizeof(float));
  mix_with_input(gradient, terms, -HUGE_VALF, gradient);
}

LayerWeights BatchNorm::folded(LayerWeights layer) const {
  const std::vector<float> gains = gain.read();
  layer.bias = offset.read();
  for (int unit = 0; unit < layer.units; ++unit) {
    const auto scale = static_cast<float>(gains[unit] / running_deviation_[unit]);
    for (int i = 0; i < layer.fan_in(); ++i) layer.weights[unit * layer.fan_in() + i] *= scale;
    layer.bias[unit] -= scale * static_cast<float>(running_mean_[unit]);
  }
  return layer;
}

}  // namespace shadowcut
