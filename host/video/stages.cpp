#include "host/video/stages.hpp"

namespace shadowcut {

Prefetcher::Prefetcher(VideoReader& reader, FrameRange range, int depth) {
  queue_.set_capacity(depth);
  thread_ = std::jthread([this, &reader, range](const std::stop_token& stop) {
    try {
      for (std::int64_t number = 0; number < range.last && !stop.stop_requested(); ++number) {
        std::optional<Frame> frame = reader.read();
        if (!frame) break;
        if (frame->number >= range.first) queue_.push(Item{std::move(*frame), reader.share_read()});
      }
    } catch (...) {
      error_ = std::current_exception();
    }
    queue_.push(std::nullopt);
  });
}

Prefetcher::~Prefetcher() {
  thread_.request_stop();
  for (std::optional<Item> item; !ended_; ended_ = !item) queue_.pop(item);
}

std::vector<Prefetcher::Item> Prefetcher::take(std::size_t most) {
  std::vector<Item> items;
  while (!ended_ && items.size() < most && (items.empty() || !queue_.empty())) {
    std::optional<Item> item;
    queue_.pop(item);
    ended_ = !item;
    if (item) items.push_back(std::move(*item));
  }
  if (items.empty() && error_) std::rethrow_exception(error_);
  return items;
}

ProductThread::ProductThread(std::unique_ptr<Product> product, int depth) : product_(std::move(product)) {
  queue_.set_capacity(depth);
  thread_ = std::jthread([this] {
    // After a failure the queue is still emptied, so that nobody waits on it for ever.
    for (bool more = true; more;) {
      std::shared_ptr<const Item> item;
      queue_.pop(item);
      more = item != nullptr;
      if (failed_) continue;
      try {
        if (more) product_->add(item->frame, item->result);
        if (!more) product_->output().flush();
      } catch (...) {
        error_ = std::current_exception();
        failed_ = true;
      }
    }
  });
}

std::exception_ptr ProductThread::close() {
  if (thread_.joinable()) {
    queue_.push(nullptr);
    thread_.join();
  }
  return error_;
}

}  // namespace shadowcut
