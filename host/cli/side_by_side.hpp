#pragma once

#include <tbb/info.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace shadowcut {

/// How many recordings may run at once. A GPU has up to eight decoders to fill.
inline constexpr int kMostOnGpu = 8;
inline constexpr int kMostOnCpu = 16;

/// Calls `work(index, threads)` for each of `count` recordings, several at once and each with its share of the
/// threads: whole recordings share cores better than the stages of one do. An exception ends the run.
template <class Work>
void run_side_by_side(std::size_t count, int threads, int most, Work work) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  const int lanes = std::max(1, std::min({static_cast<int>(count), threads, most}));
  std::atomic<std::size_t> next = 0;
  const auto run_lane = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i, (threads + lanes - 1) / lanes);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> running(lanes);
  for (std::future<void>& lane : running) lane = std::async(std::launch::async, run_lane);
  for (std::future<void>& lane : running) lane.get();
}

}  // namespace shadowcut
