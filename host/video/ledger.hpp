#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>

namespace shadowcut {

/// The packets that are inside a decoder. It shows exactly which frames were dropped, at any frame rate.
class Ledger {
 public:
  /// `stamp` comes back on the packet's frame. A new `era` starts where the stamps begin again.
  void enter(std::int64_t stamp, int era) { packets_.emplace_back(era, stamp); }

  /// Takes out a frame's packet and, if the stamps give the order of display up to this frame, those before it.
  /// Returns how many those were, or nothing if the frame's packet was not there.
  std::optional<std::int64_t> settle(std::int64_t stamp, bool in_order) {
    const auto found = std::ranges::find(packets_, stamp, &Packet::second);
    if (found == packets_.end()) return std::nullopt;
    const Packet own = *found;
    packets_.erase(found);
    return std::erase_if(packets_, [&](const Packet& packet) { return in_order && packet < own; });
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(packets_); }

 private:
  using Packet = std::pair<int, std::int64_t>;
  std::deque<Packet> packets_;
};

}  // namespace shadowcut
