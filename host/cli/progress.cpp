#include "host/cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <utility>

namespace shadowcut {
namespace {

using namespace std::chrono_literals;

constexpr const char* kClearLine = "\r\033[K";

}  // namespace

ProgressDisplay::ProgressDisplay(std::size_t jobs, bool quiet)
    : jobs_(jobs, {0, 0.0, false}), quiet_(quiet), on_terminal_(!quiet && isatty(STDERR_FILENO) != 0) {}

void ProgressDisplay::update(std::size_t job, const Progress& progress) {
  if (quiet_) return;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (!progress.looking_ahead) {
    jobs_[job] = progress;
    if (!std::exchange(detecting_, true)) start_ = shown_ = now;
  }
  if (now - shown_ < (on_terminal_ ? 200ms : log_interval_)) return;
  log_interval_ = std::min(2 * log_interval_, 60s);
  shown_ = now;
  const std::string line =
      detecting_ ? status() : fmt::format("looking ahead for the background: {} frames", progress.frames);
  std::cerr << (on_terminal_ ? kClearLine + line : line + '\n');
}

std::string ProgressDisplay::status() const {
  std::int64_t frames = 0;
  double share = 0;
  bool share_is_known = true;
  for (const Progress& job : jobs_) {
    frames += job.frames;
    share += job.share.value_or(0) / static_cast<double>(jobs_.size());
    share_is_known = share_is_known && job.share;
  }
  const double seconds = std::max(std::chrono::duration<double>(Clock::now() - start_).count(), 0.01);
  std::string line = fmt::format("{} frames, {:.0f} a second", frames, static_cast<double>(frames) / seconds);
  if (!share_is_known || share <= 0) return line;
  constexpr int kBarWidth = 24;
  const auto left = static_cast<std::int64_t>(seconds * (1 - share) / share);
  const std::string bar =
      on_terminal_ ? fmt::format("[{:<{}}] ", std::string(static_cast<std::size_t>(share * kBarWidth), '#'), kBarWidth)
                   : "";
  return fmt::format("{}{:.0f}%, {}, {}:{:02}:{:02} left", bar, 100 * share, line, left / 3600, left / 60 % 60,
                     left % 60);
}

void ProgressDisplay::finish(std::size_t job, const std::string& lines) {
  const std::scoped_lock lock(mutex_);
  jobs_[job].share = 1;
  std::cerr << (on_terminal_ ? kClearLine : "") << lines;
}

}  // namespace shadowcut
