#pragma once

#include <algorithm>
#include <chrono>
#include <string_view>

#include "kernels/device.hpp"

namespace shadowcut {

/// Adds up the time of each stage. When it is off it costs nothing; when on, it waits for the device after each.
class StageClock {
 public:
  StageClock(Device& device, bool on) : device_(&device), on_(on) {}

  [[nodiscard]] bool on() const { return on_; }
  [[nodiscard]] const std::vector<StageTime>& times() const { return times_; }

  /// Returns the seconds since the last lap, and starts the next.
  double lap() {
    if (!on_) return 0;
    device_->finish();
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

  /// Books the lap, less `less_seconds`, to a stage.
  double book(std::string_view stage, double less_seconds = 0) {
    if (!on_) return 0;
    const double seconds = lap() - less_seconds;
    auto entry = std::ranges::find(times_, stage, &StageTime::stage);
    if (entry == times_.end()) entry = times_.insert(entry, {std::string(stage), 0});
    entry->seconds += seconds;
    return seconds;
  }

 private:
  Device* device_;
  bool on_;
  std::chrono::steady_clock::time_point last_;
  std::vector<StageTime> times_;
};

}  // namespace shadowcut
