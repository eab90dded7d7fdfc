#pragma once

#include <functional>
#include <memory>

namespace shadowcut {

/// A detector's share of the host's threads. It sets nothing for the process as a whole.
class Workers {
 public:
  /// 0 is one thread for each core. With one thread all work runs on the caller's.
  explicit Workers(int threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  [[nodiscard]] int threads() const { return threads_; }
  /// Calls `body(begin, end)` on parts of 0 to `count`.
  void for_ranges(int count, const std::function<void(int, int)>& body);
  void for_each(int count, const std::function<void(int)>& body);

 private:
  struct Arena;
  int threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace shadowcut
