// One closed-form fit of a model's ELMs to a camera's examples.
#pragma once

#include "host/training/sampler.hpp"

namespace shadowcut {

struct Recipe {
  /// With `samples` set. Without `hidden`, the hidden layers of `detector.model` are kept.
  TrainOptions options;
  /// For each stage, and for each sample.
  std::vector<double> ridges;
  /// The first feature that a random first stage is blind to, and the one after the last.
  std::pair<int, int> left_out{};

  [[nodiscard]] bool adapts() const { return options.hidden == 0; }
};

/// The model has no region rules. With `held_out` examples, random layers take the ridges that suit those best, and
/// leave them in `recipe`.
ModelData fit_model(const Trainer& trainer, Recipe& recipe, const std::vector<Example>& examples,
                    const std::vector<Example>& held_out = {});

/// The moving, scored pixels that are not object, and those that are.
std::array<std::int64_t, 2> class_sizes(const Trainer& trainer, const std::vector<Example>& examples);

Counts score_examples(const Trainer& trainer, const ModelData& model, const std::vector<Example>& examples);

}  // namespace shadowcut
