// Training for one camera: what is chosen, is chosen on frames that the fit has not seen.
#pragma once

#include "host/training/scene_fit.hpp"

namespace shadowcut {

/// The memory for the examples of all the scenes of one training.
inline constexpr std::size_t kSceneExampleBytes = std::size_t{200} << 20;

struct SceneTraining {
  ModelData model;
  /// What `fit_model` made the stages from.
  Recipe recipe;
  std::vector<Example> lessons;
};

/// Fills in the method's own numbers. Throws ArgumentError.
Recipe recipe_for(const TrainOptions& options, std::size_t scene_count);

/// Takes each scene's examples in the order of time. Throws FileError, naming `labels_name`, for labels of one class.
SceneTraining train_on_examples(const Trainer& trainer, Recipe recipe, const std::vector<std::vector<Example>>& scenes,
                                const std::string& labels_name);

}  // namespace shadowcut
