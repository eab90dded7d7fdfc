// Each command returns the program's exit status, or throws.
#pragma once

#include "shadowcut/training.hpp"

namespace shadowcut {

int run_detect(const std::vector<std::filesystem::path>& inputs, const DetectJob& pattern, const PlanOptions& plan,
               bool quiet);
int run_train(const std::vector<std::filesystem::path>& scenes, TrainOptions options, const std::filesystem::path& out,
              bool overwrite);
int run_evaluate(const std::vector<std::filesystem::path>& scenes, const EvaluateOptions& options,
                 const std::string& model_name, const std::filesystem::path& json, const std::filesystem::path& report);
int run_rehearse(const std::vector<std::filesystem::path>& scenes, int count, const TrainOptions& options);
int run_reproduce(const std::vector<std::filesystem::path>& scenes, ReproduceOptions options,
                  const std::filesystem::path& out);
int run_doctor();
int run_demo(const std::filesystem::path& folder);

}  // namespace shadowcut
