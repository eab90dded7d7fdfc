// The loop that trains a network.
#pragma once

#include "host/training/example.hpp"
#include "host/training/trainer.hpp"

namespace shadowcut {

struct Descent {
  std::int64_t steps = 0;
  /// Takes one step, and returns its loss.
  std::function<double(std::int64_t)> step;
  /// The weights as they would be saved.
  std::function<std::vector<LayerWeights>()> weights;
  std::function<double(const std::vector<LayerWeights>&)> held_out_loss;
};

/// Reports progress, and returns the weights with the least held-out loss, also when it is stopped early.
/// Throws Error if the loss diverges.
std::vector<LayerWeights> descend(const Descent& descent, const TrainOptions& options);

/// Normal weights with a deviation of `gain / sqrt(fan-in)`, and biases of zero.
void draw_weights(std::vector<LayerWeights>& layers, double gain, cv::RNG random);

/// Moves two short stretches out of a scene's examples, and returns them. Of very few, it returns a copy.
std::vector<Example> hold_out(std::vector<Example>& examples);

}  // namespace shadowcut
