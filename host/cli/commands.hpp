// Each command returns the program's exit status, or throws.
#pragma once

#include "shadowcut/training.hpp"

namespace shadowcut {

int run_detect(const std::vector<std::filesystem::path>& inputs, const DetectJob& pattern, const PlanOptions& plan,
               bool quiet);
int run_train(const std::vector<std::filesystem::path>& scenes, TrainOptions options, const std::filesystem::path& out,
              bool overwrite);
int run_evaluate(const std::vector<std::filesystem::path>& scenes, const EvaluateOptions& options,
                 const std::string& model_name, const std::filesystem::path& json);
int run_doctor();
int run_demo(const std::filesystem::path& folder);

}  // namespace shadowcut
