#include "host/training/elm_fit.hpp"

#include <opencv2/core.hpp>

namespace shadowcut {

void Moments::add(const Samples& samples) {
  sums_.resize(samples.features);
  squares_.resize(samples.features);
  for (auto value = samples.rows.begin(); value != samples.rows.end();) {
    for (int k = 0; k < samples.features; ++k, ++value) {
      sums_[k] += *value;
      squares_[k] += squared<double>(*value);
    }
  }
  count_ += samples.size();
}

Elm Moments::random_elm(int hidden, cv::RNG random) const {
  if (count_ == 0) throw ArgumentError("too few samples were drawn to train on; ask for more");
  Elm elm;
  elm.inputs = static_cast<int>(sums_.size());
  elm.hidden = hidden;
  std::vector<bool> varies;
  for (int k = 0; k < elm.inputs; ++k) {
    const double mean = sums_[k] / count_;
    const double variance = squares_[k] / count_ - squared(mean);
    varies.push_back(variance > 1e-8);
    elm.mean.push_back(static_cast<float>(mean));
    elm.deviation.push_back(varies[k] ? static_cast<float>(std::sqrt(variance)) : 1.0F);
  }
  // Nothing can be learned of a feature that never varied, so it must have no effect when it does.
  const double deviation = 1 / std::sqrt(elm.inputs);
  for (int i = 0; i < hidden * elm.inputs; ++i)
    elm.weights.push_back(varies[i % elm.inputs] ? static_cast<float>(random.gaussian(deviation)) : 0);
  for (int unit = 0; unit < hidden; ++unit) elm.bias.push_back(static_cast<float>(random.gaussian(0.5)));
  elm.output.resize(hidden + 1);
  return elm;
}

void standardise(Samples& samples, const Elm& elm) {
  for (std::size_t first = 0; first < samples.rows.size(); first += elm.inputs) {
    for (int k = 0; k < elm.inputs; ++k)
      samples.rows[first + k] = (samples.rows[first + k] - elm.mean[k]) / elm.deviation[k];
  }
}

NormalEquations::NormalEquations(Device& device, Algebra& algebra, const Elm& elm)
    : device_(&device), algebra_(&algebra), inputs_(elm.inputs), hidden_(elm.hidden), side_(elm.hidden + 2) {
  weights_.assign(device, elm.weights);
  bias_.assign(device, elm.bias);
  gram_.reserve(device, squared<std::size_t>(side_));
}

void NormalEquations::add(const Samples& samples) {
  const int most_rows = (1 << 22) / side_;
  const float* rows = rows_.assign(*device_, samples.rows);
  const float* targets = targets_.assign(*device_, samples.targets);
  for (int first = 0; first < samples.size(); first += most_rows) {
    const int count = std::min(most_rows, samples.size() - first);
    float* products = products_.reserve(*device_, static_cast<std::size_t>(count) * hidden_);
    double* design = design_.reserve(*device_, static_cast<std::size_t>(count) * side_);
    algebra_->gemm(true, false, hidden_, count, inputs_, 1, weights_.data(), inputs_,
                   rows + static_cast<std::ptrdiff_t>(first) * inputs_, inputs_, 0, products, hidden_);
    device_->run(ElmRows{products, bias_.data(), targets + first, count, hidden_, design},
                 {divide_up(count, ElmRows::kRows)});
    algebra_->syrk(side_, count, design, side_, gram_.data(), side_);
  }
  count_ += samples.size();
}

std::vector<double> NormalEquations::sums() const {
  return download(*device_, gram_.data(), squared<std::size_t>(side_));
}

std::vector<float> NormalEquations::solve(double ridge, const std::vector<float>& prior) const {
  const int unknowns = side_ - 1;
  std::vector<double> matrix = sums();
  std::vector<double> right(unknowns);
  for (int i = 0; i < unknowns; ++i) {
    right[i] = matrix[i * side_ + unknowns] + (prior.empty() ? 0 : ridge * prior[i]);
    matrix[i * side_ + i] += ridge;
  }
  DeviceArray<double> factor;
  DeviceArray<double> solution;
  if (!algebra_->potrf(unknowns, factor.assign(*device_, matrix), side_))
    throw Error("the least-squares problem is singular; train on more samples");
  algebra_->potrs(unknowns, factor.data(), side_, solution.assign(*device_, right));
  const std::vector<double> output = download(*device_, solution.data(), unknowns);
  return {output.begin(), output.end()};
}

double NormalEquations::squared_error(const std::vector<float>& output) const {
  std::vector<double> weights(output.begin(), output.end());
  weights.push_back(-1);
  const std::vector<double> lower = sums();
  double error = 0;
  for (int column = 0; column < side_; ++column) {
    for (int row = column; row < side_; ++row)
      error += (row == column ? 1 : 2) * weights[row] * weights[column] * lower[column * side_ + row];
  }
  return error;
}

}  // namespace shadowcut
