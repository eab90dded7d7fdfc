// The papers' experiments on one scene.
#pragma once

#include "shadowcut/training.hpp"

namespace shadowcut {

enum class Study { methods, rules, features, hidden_units, samples };

/// A model's score on the second half of a scene.
struct Finding {
  Study study;
  /// The method, or what was changed; in a sweep, the number.
  std::string name;
  Counts counts;
};

struct Findings {
  std::string scene;
  FrameRange training, test;
  std::vector<Finding> all;
};

/// Every study but `methods` uses one in this many frames, to save time on frames that are much alike.
inline constexpr int kStudyStride = 4;

/// Nothing for a scene that lacks shadows or objects in either half.
std::optional<Findings> run_experiments(const Scene& scene, const ReproduceOptions& options);

}  // namespace shadowcut
