#pragma once

#include <atomic>

namespace shadowcut {

/// From now on Ctrl-C and its like set this flag, and do not end the program.
const std::atomic<bool>& catch_interrupts();

}  // namespace shadowcut
