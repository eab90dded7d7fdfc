#pragma once

#include "host/training/trainer.hpp"

namespace shadowcut {

/// Both fill in the model's stages and rules, and set what they chose for themselves in `options`.
ModelData train_on_scenes(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                          std::vector<double>& ridges);
ModelData train_general(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                        std::vector<double>& ridges);

inline constexpr int kPaperHiddenUnits = 256;

}  // namespace shadowcut
