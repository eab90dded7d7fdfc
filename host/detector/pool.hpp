#pragma once

#include <mutex>

#include "kernels/device.hpp"

namespace shadowcut {

/// Lends out memory, so that a steady stream of frames allocates none. A loan may end on any thread, and after the
/// pool's own end.
class Pool {
 public:
  explicit Pool(Device& device) : device_(&device) {}

  /// Memory holds what the last borrower with the same `layout` left there, or zeros.
  std::shared_ptr<void> take(std::size_t bytes, Memory memory, Grid layout = {});

 private:
  struct Entry {
    std::size_t bytes;
    Memory memory;
    Grid layout;
    std::shared_ptr<void> storage;
    std::uint64_t returned_at;
  };
  struct Shelf {
    std::mutex mutex;
    std::vector<Entry> idle;
    std::uint64_t loans = 0;
  };

  Device* device_;
  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace shadowcut
