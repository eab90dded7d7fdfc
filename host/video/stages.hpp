// The threads on either side of the detector, each behind a bounded queue.
#pragma once

#include <tbb/concurrent_queue.h>

#include <thread>

#include "host/video/products.hpp"

namespace shadowcut {

/// Decodes a range of frames ahead of their use.
class Prefetcher {
 public:
  struct Item {
    Frame frame;
    std::optional<double> share_read;
  };

  /// The reader is this object's until it is destroyed.
  Prefetcher(VideoReader& reader, FrameRange range, int depth);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher();

  /// Waits for one frame, and adds those that are ready, up to `most`. Empty at the end; throws what the reader threw.
  std::vector<Item> take(std::size_t most);

 private:
  tbb::concurrent_bounded_queue<std::optional<Item>> queue_;
  std::exception_ptr error_;
  bool ended_ = false;
  std::jthread thread_;
};

/// Makes one product on a thread of its own.
class ProductThread {
 public:
  ProductThread(std::unique_ptr<Product> product, int depth);
  ProductThread(const ProductThread&) = delete;
  ProductThread& operator=(const ProductThread&) = delete;
  ~ProductThread() { close(); }

  struct Item {
    Frame frame;
    Result result;
  };
  void add(std::shared_ptr<const Item> item) { queue_.push(std::move(item)); }
  [[nodiscard]] bool failed() const { return failed_; }

  /// Waits until all that was added is written and flushed. Returns the error that stopped that, if any.
  std::exception_ptr close();
  Output& output() { return product_->output(); }

 private:
  std::unique_ptr<Product> product_;
  tbb::concurrent_bounded_queue<std::shared_ptr<const Item>> queue_;
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;
};

}  // namespace shadowcut
