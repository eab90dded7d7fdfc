#pragma once

#include <chrono>
#include <mutex>

#include "shadowcut/video.hpp"

namespace shadowcut {

/// Standard error for jobs that run side by side: a bar on a terminal, and occasional plain lines in a log.
class ProgressDisplay {
 public:
  ProgressDisplay(std::size_t jobs, bool quiet);

  void update(std::size_t job, const Progress& progress);
  /// Marks a job as over, and prints lines about it.
  void finish(std::size_t job, const std::string& lines);

 private:
  using Clock = std::chrono::steady_clock;
  [[nodiscard]] std::string status() const;

  std::mutex mutex_;
  std::vector<Progress> jobs_;
  bool quiet_, on_terminal_;
  Clock::time_point start_ = Clock::now(), shown_ = start_;
  /// Doubles up to a minute, so that a short run shows life and a night's log stays short.
  std::chrono::seconds log_interval_{2};
  bool detecting_ = false;
};

}  // namespace shadowcut
