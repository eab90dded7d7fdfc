#include "host/detector/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace shadowcut {
namespace {

constexpr int kFramesPerLesson = 4;
constexpr int kLessonsPerEpoch = 2;
/// A slow camera teaches with more of its frames.
constexpr double kLongestLessonGapSeconds = 0.3;
/// The time constants with which colour and noise follow, and how long a ghost must stay.
constexpr double kColourSeconds = 1.2;
constexpr double kNoiseSeconds = 8;
constexpr double kGhostSeconds = 0.5;

}  // namespace

double Schedule::elapsed_seconds(std::optional<double> time_seconds, double fps) {
  const double gap = time_seconds && last_time_seconds ? *time_seconds - *last_time_seconds : 0;
  // A time lapse is believed from its second interval on.
  constexpr double kJumpSeconds = 2;
  constexpr double kJumpFactor = 3;
  constexpr double kLongestGapSeconds = 86400;
  const bool believed =
      gap > 0 && gap <= std::max(kJumpSeconds, kJumpFactor * last_gap_seconds) && gap <= kLongestGapSeconds;
  if (believed) frame_seconds = gap;
  last_gap_seconds = std::clamp(gap, 0.0, kLongestGapSeconds);
  last_time_seconds = time_seconds;
  return time_seconds && frame_seconds > 0 ? frame_seconds : 1 / fps;
}

std::optional<Lesson> Schedule::advance(std::optional<double> time_seconds, double learning_rate,
                                        const Options& options) {
  const double elapsed = elapsed_seconds(time_seconds, options.fps);
  if (learning_rate == 0) return std::nullopt;
  seconds_since_lesson += elapsed;
  const bool at_once = lessons < kMatureLessons || learning_rate > 0;
  if (++frames_since_lesson < kFramesPerLesson && seconds_since_lesson < kLongestLessonGapSeconds && !at_once)
    return std::nullopt;

  const double seconds = std::exchange(seconds_since_lesson, 0);
  frames_since_lesson = 0;
  lessons = std::min(lessons + 1, kMatureLessons);
  const auto share = [&](double of_seconds, double most) {
    return static_cast<float>(std::min(seconds / of_seconds, most));
  };
  Lesson lesson{share(kColourSeconds, 0.3), share(kNoiseSeconds, 0.1), share(options.hold_seconds, 1),
                share(kGhostSeconds, 0.4)};
  if (learning_rate > 0) lesson.colour_rate = lesson.hold_step = static_cast<float>(learning_rate);
  lesson.publishes = ++lessons_in_epoch >= kLessonsPerEpoch || at_once || seconds >= kLongestLessonGapSeconds;
  if (lesson.publishes) lessons_in_epoch = 0;
  return lesson;
}

}  // namespace shadowcut
