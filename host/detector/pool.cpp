#include "host/detector/pool.hpp"

#include <algorithm>

namespace shadowcut {

std::shared_ptr<void> Pool::take(std::size_t bytes, Memory memory, Grid layout) {
  constexpr std::uint64_t kLoansUntilFreed = 512;
  Entry entry{bytes, memory, layout, nullptr, 0};
  {
    const std::scoped_lock lock(shelf_->mutex);
    auto& idle = shelf_->idle;
    // The most recently returned is the likeliest to be in cache.
    const auto found = std::find_if(idle.rbegin(), idle.rend(), [&](const Entry& e) {
      return e.bytes == bytes && e.memory == memory && e.layout == layout;
    });
    if (found != idle.rend()) entry.storage = std::move(found->storage);
    ++shelf_->loans;
    std::erase_if(idle, [&](const Entry& e) { return !e.storage || e.returned_at + kLoansUntilFreed < shelf_->loans; });
  }
  if (!entry.storage) entry.storage = device_->allocate(bytes, memory);
  void* data = entry.storage.get();
  return {data, [entry = std::move(entry), home = std::weak_ptr(shelf_)](void* /*data*/) mutable {
            const std::shared_ptr<Shelf> shelf = home.lock();
            if (!shelf) return;
            const std::scoped_lock lock(shelf->mutex);
            entry.returned_at = shelf->loans;
            shelf->idle.push_back(std::move(entry));
          }};
}

}  // namespace shadowcut
