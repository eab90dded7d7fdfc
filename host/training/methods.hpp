#pragma once

#include "host/training/example.hpp"
#include "host/training/trainer.hpp"

namespace shadowcut {

/// Both fill in the model's stages and rules, and set what they chose for themselves in `options`.
ModelData train_on_scenes(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                          std::vector<double>& ridges);
ModelData train_general(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                        std::vector<double>& ridges);

ModelData train_convnet(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options);
ModelData train_fcn(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options);

/// The real examples of the general recipe, by scene.
std::vector<std::vector<Example>> general_examples(const Trainer& trainer, const std::vector<Scene>& scenes,
                                                   const TrainOptions& options);

inline constexpr int kPaperHiddenUnits = 256;

}  // namespace shadowcut
