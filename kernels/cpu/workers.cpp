#include "kernels/cpu/workers.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace shadowcut {

struct Workers::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

// oneTBB prints a warning when it is asked for more threads than there are cores.
Workers::Workers(int threads) : threads_(threads == 1 ? 1 : tbb::info::default_concurrency()) {
  if (threads > 0) threads_ = std::min(threads_, threads);
  if (threads_ > 1) arena_ = std::make_unique<Arena>(threads_);
}

Workers::~Workers() = default;

void Workers::for_ranges(int count, const std::function<void(int, int)>& body) {
  if (count <= 0) return;
  if (!arena_ || count == 1) return body(0, count);
  arena_->execute([&] {
    tbb::parallel_for(tbb::blocked_range<int>(0, count),
                      [&](const tbb::blocked_range<int>& part) { body(part.begin(), part.end()); });
  });
}

void Workers::for_each(int count, const std::function<void(int)>& body) {
  for_ranges(count, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) body(i);
  });
}

}  // namespace shadowcut
