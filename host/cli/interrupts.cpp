#include "host/cli/interrupts.hpp"

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <tuple>

namespace shadowcut {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<std::time_t> interrupted_at = 0;

/// The first signal lets the files be finished, and a later one ends the program at once. One that follows at once
/// does not count: `timeout` and job schedulers send theirs twice.
extern "C" void on_interrupt(int number) {
  constexpr std::time_t kGraceSeconds = 2;
  const std::time_t now = std::time(nullptr);  // NOLINT(bugprone-signal-handler,cert-sig30-c): POSIX allows it
  if (!interrupted) interrupted_at = now;
  interrupted = true;
  if (now - interrupted_at >= kGraceSeconds) std::_Exit(128 + number);
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) std::ignore = std::signal(number, on_interrupt);
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::ignore = std::signal(SIGHUP, SIG_IGN);  // under nohup
  return interrupted;
}

}  // namespace shadowcut
