#pragma once

#include "host/detector/devices.hpp"
#include "host/detector/engine.hpp"
#include "kernels/cpu/blas.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

/// The device that training runs on.
struct Trainer {
  explicit Trainer(const Options& options)
      : workers(std::make_shared<Workers>(checked(options).threads)),
        device(open_device(options.device, workers, options.cuda_stream)),
        algebra(algebra_for(*device)) {}

  /// Runs a model, which may still lack its later stages.
  [[nodiscard]] Pipeline pipeline(const ModelData& model) const {
    return {*device, *workers, {.model = Model(std::make_shared<const ModelData>(model))}};
  }

  std::shared_ptr<Workers> workers;
  std::unique_ptr<Device> device;
  std::unique_ptr<Algebra> algebra;
};

inline bool is_stopped(const TrainOptions& options) { return options.should_stop && options.should_stop(); }

inline void report(const TrainOptions& options, const std::string& line) {
  if (options.log) options.log(line);
}

}  // namespace shadowcut
