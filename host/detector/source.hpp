// From the caller's images to what the kernels read.
#pragma once

#include <map>
#include <string_view>

#include "host/detector/pool.hpp"

namespace shadowcut {

/// Throw ArgumentError, naming the image as `what`, unless it is well formed and any device given can read it.
void check_image(const ImageView& image, std::string_view what);
void check_image(const ImageView& image, std::string_view what, const Device& device);
/// Also requires one byte a pixel.
void check_stencil(const ImageView& image, std::string_view what, const Device& device);
void check_size(int width, int height, std::string_view what, int frame_width, int frame_height);

/// The factor for `Options::scale`, and the working size that it gives.
int scale_for(int wanted, int width, int height);
inline Grid grid_for(int scale, int width, int height) { return {width / scale, height / scale}; }

/// Describes an image that is already in the device's reach.
Source source_of(const ImageView& image);

/// An image in the device's reach, and the memory that holds it if it had to be copied there.
struct Upload {
  Source source;
  std::vector<std::shared_ptr<void>> memory;
};

/// The frames of later batches, which go to the device while it works on this one.
class EarlyUploads {
 public:
  EarlyUploads(Device& device, Pool& pool) : device_(&device), pool_(&pool) {}
  EarlyUploads(const EarlyUploads&) = delete;
  EarlyUploads& operator=(const EarlyUploads&) = delete;
  /// Waits for the device, which may still use the caller's memory after an error.
  ~EarlyUploads();

  /// Does nothing if the frame is on its way, or needs no copy.
  void start(const ImageView& frame);
  /// The copy of this very view, if one was started. It is whole after the device's `join_copies`.
  std::optional<Upload> take(const ImageView& frame);

 private:
  Device* device_;
  Pool* pool_;
  std::map<const ImageView*, Upload> uploads_;
};

/// Holds what one batch has borrowed: copies of host images on the device, and outputs on their way back.
class Loans {
 public:
  Loans(Device& device, Pool& pool) : device_(&device), pool_(&pool) {}
  Loans(const Loans&) = delete;
  Loans& operator=(const Loans&) = delete;
  /// Waits for the device, which may still use the caller's memory after an error.
  ~Loans();

  Source source(const ImageView& image);
  Source source(Upload upload);
  Stencil stencil(const ImageView& image);
  /// Where the device writes an image that is to end up in `target`.
  Canvas canvas(const ImageView& target);
  /// Copies each canvas to its target, and waits for the device.
  void deliver();

 private:
  Device* device_;
  Pool* pool_;
  std::vector<Upload> uploads_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<std::pair<Canvas, ImageView>> deliveries_;
};

/// A one-plane image in memory from the pool.
Image pooled_image(Pool& pool, int width, int height, PixelFormat format, Memory memory);
Canvas canvas_of(const ImageView& image);

}  // namespace shadowcut
