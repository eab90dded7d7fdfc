// Typed owners of device memory.
#pragma once

#include <algorithm>

#include "kernels/device.hpp"

namespace shadowcut {

template <class T>
class DeviceArray {
 public:
  /// Makes room for `count` elements. Growing loses the contents.
  T* reserve(Device& device, std::size_t count, Memory memory = Memory::device) {
    if (count > capacity_ || !storage_) {
      device.finish();  // queued work may still use the old memory
      const std::size_t grown = std::max({count, capacity_ + capacity_ / 2, std::size_t{1}});
      storage_.reset();
      capacity_ = 0;
      storage_ = device.allocate(grown * sizeof(T), memory);
      capacity_ = grown;
    }
    return data();
  }

  T* assign(Device& device, std::span<const T> values) {
    device.copy_bytes(reserve(device, values.size()), values.data(), values.size_bytes());
    device.finish();
    return data();
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(storage_.get()); }

 private:
  std::shared_ptr<void> storage_;
  std::size_t capacity_ = 0;
};

template <class T>
std::vector<T> download(Device& device, const T* from, std::size_t count) {
  std::vector<T> values(count);
  device.copy_bytes(values.data(), from, count * sizeof(T));
  device.finish();
  return values;
}

/// An array that both the host and the device use. Where they share memory it exists once, and is never copied.
template <class T>
class Mirror {
 public:
  explicit Mirror(Device& device) : device_(&device) {}

  /// Returns the host's side, whose contents are unspecified.
  std::span<T> resize(std::size_t count) {
    size_ = count;
    host_.reserve(*device_, count, Memory::host);
    if (!device_->shares_memory()) remote_.reserve(*device_, count);
    return host();
  }

  [[nodiscard]] std::span<T> host() const { return {host_.data(), size_}; }
  [[nodiscard]] T* on_device() const { return device_->shares_memory() ? host_.data() : remote_.data(); }

  /// The host's side must stay as it is until the device has finished.
  T* upload() {
    if (!device_->shares_memory()) device_->pass(remote_.data(), host_.data(), size_ * sizeof(T));
    return on_device();
  }

  void download() {
    if (!device_->shares_memory()) device_->pass(host_.data(), remote_.data(), size_ * sizeof(T));
  }

 private:
  Device* device_;
  DeviceArray<T> host_, remote_;
  std::size_t size_ = 0;
};

/// One or more planes of a grid, one after the other.
template <class T>
class Planes {
 public:
  Planes() = default;
  Planes(Device& device, Grid grid, int count = 1)
      : storage_(device.allocate(grid.elements() * sizeof(T) * count, Memory::device)), grid_(grid) {}

  /// The first pixel of a plane.
  [[nodiscard]] T* operator[](int plane) const {
    return static_cast<T*>(storage_.get()) + plane * grid_.elements() + grid_.origin();
  }
  [[nodiscard]] Grid grid() const { return grid_; }

 private:
  std::shared_ptr<void> storage_;
  Grid grid_;
};

}  // namespace shadowcut
