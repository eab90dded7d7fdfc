#pragma once

#include <optional>

#include "host/detector/background.hpp"

namespace shadowcut {

/// Decides which of a camera's frames teach the background, and where epochs end. It goes by frame counts and
/// timestamps alone, so a batch can be planned before any of it has run.
struct Schedule {
  /// Moves on by one frame. `learning_rate` is a request's, below 1.
  std::optional<Lesson> advance(std::optional<double> time_seconds, double learning_rate, const Options& options);

  /// Lessons since the background started, counted up to maturity.
  int lessons = 0;
  int lessons_in_epoch = 0;
  int frames_since_lesson = 0;
  double seconds_since_lesson = 0;
  std::optional<double> last_time_seconds;
  /// The last interval between timestamps, and the last one that was believed. 0 before there was one.
  double last_gap_seconds = 0;
  double frame_seconds = 0;

  /// A young background learns from every frame, and publishes at once.
  static constexpr int kMatureLessons = 32;

 private:
  double elapsed_seconds(std::optional<double> time_seconds, double fps);
};

}  // namespace shadowcut
