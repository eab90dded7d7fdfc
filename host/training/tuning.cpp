#include "host/training/tuning.hpp"

#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

namespace shadowcut {
namespace {

constexpr int kBatch = 1024;
constexpr float kWeightDecay = 0.02F;

void shuffle(Samples& samples, cv::RNG& random) {
  const auto row = [&](std::ptrdiff_t i) { return samples.rows.begin() + i * samples.features; };
  for (int i = samples.size() - 1; i > 0; --i) {
    const int other = random.uniform(0, i + 1);
    if (other == i) continue;
    std::swap_ranges(row(i), row(i + 1), row(other));
    std::swap(samples.targets[i], samples.targets[other]);
  }
}

}  // namespace

ElmNetwork::ElmNetwork(Device& device, Algebra& algebra, const Elm& elm)
    : device_(&device),
      elm_(elm),
      hidden_(device, algebra, {1, elm.inputs, elm.hidden, elm.weights, elm.bias}, true),
      output_(device, algebra, {1, elm.hidden, 1, {elm.output.begin(), elm.output.end() - 1}, {elm.output.back()}},
              false) {}

const float* ElmNetwork::forward(float* rows, int count) {
  return output_.forward(hidden_.forward({rows, {count, 1, 1, elm_.inputs}})).values;
}

double ElmNetwork::tune(Samples& samples, int epochs, float rate, cv::RNG random) {
  shuffle(samples, random);
  const int batch = std::min(kBatch, samples.size());
  float* rows = rows_.assign(*device_, samples.rows);
  DeviceArray<float> targets;
  DeviceArray<float> losses;
  DeviceArray<float> gradient;
  targets.assign(*device_, samples.targets);
  losses.reserve(*device_, samples.size());
  gradient.reserve(*device_, batch);
  const int steps = std::max(epochs * (samples.size() / batch), 1);
  for (int step = 0; step < steps; ++step) {
    const std::ptrdiff_t first = random.uniform(0, samples.size() - batch + 1);
    const float* scores = forward(rows + first * samples.features, batch);
    device_->run(
        HingeLoss{scores, targets.data() + first, losses.data() + first, gradient.data(), 1.0F / real(batch), batch},
        {divide_up(batch, kChunk)});
    output_.backward(gradient.data());
    hidden_.backward(output_.input_gradient(gradient.data()));
    const float now = rate * 0.5F * (1 + std::cos(std::numbers::pi_v<float> * real(step) / real(steps)));
    for (Convolution* layer : {&hidden_, &output_}) {
      layer->weights.adamw_step(now, kWeightDecay);
      layer->bias.adamw_step(now, 0);
    }
  }
  const std::vector<float> last = download(*device_, losses.data(), samples.size());
  const double loss = std::accumulate(last.begin(), last.end(), 0.0) / samples.size();
  if (!std::isfinite(loss)) throw Error("training diverged: its loss is no longer a number");
  return loss;
}

Samples ElmNetwork::within_margin(const Samples& samples) {
  const std::vector<float> scores =
      download(*device_, forward(rows_.assign(*device_, samples.rows), samples.size()), samples.size());
  Samples kept{samples.features, {}, {}};
  for (std::ptrdiff_t i = 0; i < samples.size(); ++i) {
    if (scores[i] * samples.targets[i] >= 1) continue;
    kept.rows.insert(kept.rows.end(), samples.rows.begin() + i * samples.features,
                     samples.rows.begin() + (i + 1) * samples.features);
    kept.targets.push_back(samples.targets[i]);
  }
  return kept;
}

Elm ElmNetwork::elm() const {
  Elm elm = elm_;
  elm.weights = hidden_.weights.read();
  elm.bias = hidden_.bias.read();
  elm.output = output_.weights.read();
  elm.output.push_back(output_.bias.read().front());
  return elm;
}

}  // namespace shadowcut
