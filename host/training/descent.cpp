#include "host/training/descent.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

namespace shadowcut {

std::vector<LayerWeights> descend(const Descent& descent, const TrainOptions& options) {
  constexpr std::int64_t kChecks = 20;
  /// A mean cross-entropy that no net reaches unless its weights are running away.
  constexpr double kDivergedLoss = 20;
  const auto checked = [](double loss) {
    if (!(loss < kDivergedLoss))
      throw Error(fmt::format("training diverged: its loss is {:.3g}; try a lower learning rate", loss));
    return loss;
  };
  std::vector<LayerWeights> best = descent.weights();
  double least = descent.held_out_loss(best);
  std::int64_t best_step = 0;
  std::int64_t done = 0;
  for (std::int64_t check = 1; check <= kChecks && !is_stopped(options); ++check) {
    const std::int64_t first = done;
    double sum = 0;
    while (done < descent.steps * check / kChecks && !is_stopped(options)) sum += checked(descent.step(done++));
    if (done == first) continue;
    std::vector<LayerWeights> weights = descent.weights();
    const double loss = descent.held_out_loss(weights);
    report(options, fmt::format("step {} of {}: loss {:.4f}, and {:.4f} on held-out frames", done, descent.steps,
                                sum / static_cast<double>(done - first), loss));
    if (checked(loss) >= least) continue;
    best = std::move(weights);
    least = loss;
    best_step = done;
  }
  if (best_step == 0 && done < descent.steps)
    throw Error("training was interrupted before any step did better than the starting weights, so there is no model");
  report(options, best_step == 0 ? "no step did better on the held-out frames than the starting weights, which are kept"
                                 : fmt::format("keeping the weights of step {}", best_step));
  return best;
}

void draw_weights(std::vector<LayerWeights>& layers, double gain, cv::RNG random) {
  for (LayerWeights& layer : layers) {
    layer.weights.resize(static_cast<std::size_t>(layer.units) * layer.fan_in());
    for (float& weight : layer.weights) weight = static_cast<float>(random.gaussian(gain / std::sqrt(layer.fan_in())));
    layer.bias.assign(layer.units, 0);
  }
}

std::vector<Example> hold_out(std::vector<Example>& examples) {
  const std::ptrdiff_t count = std::ssize(examples);
  if (count < 3) return examples;
  std::vector<Example> held;
  for (const std::ptrdiff_t first : {count * 3 / 4, count / 3}) {
    const auto begin = examples.begin() + first;
    const auto end = begin + (count + (held.empty() ? 19 : 0)) / 20;
    held.insert(held.end(), begin, end);
    examples.erase(begin, end);
  }
  return held;
}

}  // namespace shadowcut
