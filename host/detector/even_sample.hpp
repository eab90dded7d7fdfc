#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace shadowcut {

/// Keeps an even spread of at most `most` of the items that it is offered, however many those turn out to be.
/// Only the items that it takes are made.
template <class T>
class EvenSample {
 public:
  template <class Make>
  void offer(std::size_t most, Make make) {
    if (offered_++ % stride_ != 0) return;
    if (items.size() >= std::max<std::size_t>(most / 2, 1) * 2) {
      for (std::size_t i = 1; 2 * i < items.size(); ++i) items[i] = std::move(items[2 * i]);
      items.resize(items.size() / 2);
      stride_ *= 2;
    }
    items.push_back(make());
  }

  std::vector<T> items;

 private:
  std::int64_t offered_ = 0, stride_ = 1;
};

}  // namespace shadowcut
