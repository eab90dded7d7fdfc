#include "host/detector/source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace shadowcut {
namespace {

struct Layout {
  int plane_count, first_samples, chroma_samples, shift_x, shift_y, sample_bytes;
};

Layout layout_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::bgr:
    case PixelFormat::rgb: return {1, 3, 0, 0, 0, 1};
    case PixelFormat::bgra:
    case PixelFormat::rgba: return {1, 4, 0, 0, 0, 1};
    case PixelFormat::grey: return {1, 1, 0, 0, 0, 1};
    case PixelFormat::nv12: return {2, 1, 2, 1, 1, 1};
    case PixelFormat::p010: return {2, 1, 2, 1, 1, 2};
    case PixelFormat::i420: return {3, 1, 1, 1, 1, 1};
    case PixelFormat::i422: return {3, 1, 1, 1, 0, 1};
    case PixelFormat::i444: return {3, 1, 1, 0, 0, 1};
  }
  throw ArgumentError(fmt::format("there is no pixel format {}", static_cast<int>(format)));
}

std::array<Colour, 4> yuv_to_rgb(YuvMatrix matrix, YuvRange range) {
  const auto [red, blue] = [&] {
    if (matrix == YuvMatrix::bt709) return std::pair(0.2126F, 0.0722F);
    return matrix == YuvMatrix::bt2020 ? std::pair(0.2627F, 0.0593F) : std::pair(0.299F, 0.114F);
  }();
  const bool limited = range == YuvRange::limited;
  const float chroma = limited ? 2 * 255.0F / 224 : 2;
  const float green = 1 - red - blue;
  const Colour y = Colour{1, 1, 1} * (limited ? 255.0F / 219 : 1);
  const Colour u = Colour{0, -blue / green, 1} * ((1 - blue) * chroma);
  const Colour v = Colour{1, -red / green, 0} * ((1 - red) * chroma);
  return {y, u, v, y * (limited ? -16.0F : 0.0F) - (u + v) * 128};
}

std::array<Colour, 4> matrix_of(const ImageView& image) {
  switch (image.format) {
    case PixelFormat::bgr:
    case PixelFormat::bgra: return {{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {0, 0, 0}}};
    case PixelFormat::rgb:
    case PixelFormat::rgba: return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
    case PixelFormat::grey: return {{{1, 1, 1}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}}};
    default: return yuv_to_rgb(image.matrix, image.range);
  }
}

std::ptrdiff_t row_bytes(const Source& source, int p) {
  const Source::Plane& plane = source.planes[p];
  return static_cast<std::ptrdiff_t>((source.width + plane.shift_x) >> plane.shift_x) * plane.samples_per_pixel *
         source.sample_bytes;
}

bool needs_copy(const ImageView& image, const Device& device) {
  return image.memory == Memory::host && !device.shares_memory();
}

void upload(Upload& to, const ImageView& image, Device& device, Pool& pool, decltype(&Device::copy) copy) {
  Source& source = to.source = source_of(image);
  for (int p = 0; p < source.plane_count; ++p) {
    Source::Plane& plane = source.planes[p];
    const std::ptrdiff_t pitch = row_bytes(source, p);
    const int rows = (source.height + plane.shift_y) >> plane.shift_y;
    void* memory = to.memory.emplace_back(pool.take(pitch * rows, Memory::device)).get();
    (device.*copy)(memory, pitch, plane.data, plane.pitch_bytes, pitch, rows);
    plane.data = static_cast<const std::uint8_t*>(memory);
    plane.pitch_bytes = pitch;
  }
}

void settle(Device& device) noexcept {
  try {
    device.join_copies();
    device.finish();
  } catch (const std::exception&) {
    return;  // the error that is already on its way says more
  }
}

}  // namespace

Source source_of(const ImageView& image) {
  const Layout layout = layout_of(image.format);
  Source source{{}, layout.plane_count, layout.sample_bytes, image.width, image.height, matrix_of(image)};
  for (int p = 0; p < layout.plane_count; ++p) {
    source.planes[p] = {static_cast<const std::uint8_t*>(image.planes[p]), image.pitch_bytes[p],
                        p == 0 ? layout.first_samples : layout.chroma_samples, p == 0 ? 0 : layout.shift_x,
                        p == 0 ? 0 : layout.shift_y};
  }
  return source;
}

void check_image(const ImageView& image, std::string_view what) {
  if (image.width <= 0 || image.height <= 0)
    throw ArgumentError(fmt::format("{} is empty: its size is {}x{}", what, image.width, image.height));
  if (std::max(image.width, image.height) > kMaxSidePx || std::int64_t{image.width} * image.height > kMaxPixels) {
    throw ArgumentError(fmt::format("{} is {}x{}, past the limit of {} pixels a side and {} in all", what, image.width,
                                    image.height, kMaxSidePx, kMaxPixels));
  }
  const Source source = source_of(image);
  for (int p = 0; p < source.plane_count; ++p) {
    const Source::Plane& plane = source.planes[p];
    if (plane.data == nullptr) throw ArgumentError(fmt::format("plane {} of {} is a null pointer", p, what));
    if (plane.pitch_bytes < row_bytes(source, p)) {
      throw ArgumentError(fmt::format("plane {} of {} has a pitch of {} bytes, but a row takes {}", p, what,
                                      plane.pitch_bytes, row_bytes(source, p)));
    }
    if ((reinterpret_cast<std::uintptr_t>(plane.data) | plane.pitch_bytes) % source.sample_bytes != 0) {
      throw ArgumentError(
          fmt::format("plane {} of {} holds 16-bit samples, so its address and pitch must be even", p, what));
    }
  }
}

void check_image(const ImageView& image, std::string_view what, const Device& device) {
  check_image(image, what);
  if (image.memory == Memory::device && device.shares_memory())
    throw ArgumentError(fmt::format("{} is in GPU memory, but the detector runs on the CPU", what));
}

void check_stencil(const ImageView& image, std::string_view what, const Device& device) {
  if (image.format != PixelFormat::grey) throw ArgumentError(fmt::format("{} must be a grey image", what));
  check_image(image, what, device);
}

void check_size(int width, int height, std::string_view what, int frame_width, int frame_height) {
  if (width == frame_width && height == frame_height) return;
  throw ArgumentError(fmt::format("{} is {}x{}, but the frame is {}x{}; they must have the same size", what, width,
                                  height, frame_width, frame_height));
}

int scale_for(int wanted, int width, int height) {
  constexpr int kWorkingLines = 576;
  const int shorter = std::min(width, height);
  return std::min({wanted > 0 ? wanted : divide_up(shorter, kWorkingLines), shorter, kMaxScale});
}

EarlyUploads::~EarlyUploads() {
  if (!uploads_.empty()) settle(*device_);
}

void EarlyUploads::start(const ImageView& frame) {
  if (needs_copy(frame, *device_) && !uploads_.contains(&frame))
    upload(uploads_[&frame], frame, *device_, *pool_, &Device::copy_beside);
}

std::optional<Upload> EarlyUploads::take(const ImageView& frame) {
  auto node = uploads_.extract(&frame);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

Loans::~Loans() { settle(*device_); }

Source Loans::source(const ImageView& image) {
  if (!needs_copy(image, *device_)) return source_of(image);
  upload(uploads_.emplace_back(), image, *device_, *pool_, &Device::copy);
  return uploads_.back().source;
}

Source Loans::source(Upload upload) {
  uploads_.push_back(std::move(upload));
  return uploads_.back().source;
}

Stencil Loans::stencil(const ImageView& image) {
  const Source::Plane plane = source(image).planes[0];
  return {plane.data, plane.pitch_bytes};
}

Canvas Loans::canvas(const ImageView& target) {
  if (!needs_copy(target, *device_)) return canvas_of(target);
  const std::ptrdiff_t pitch = row_bytes(source_of(target), 0);
  const Canvas canvas{
      static_cast<std::uint8_t*>(memory_.emplace_back(pool_->take(pitch * target.height, Memory::device)).get()),
      pitch};
  deliveries_.emplace_back(canvas, target);
  return canvas;
}

void Loans::deliver() {
  for (const auto& [canvas, target] : deliveries_) {
    device_->copy(canvas_of(target).data, target.pitch_bytes[0], canvas.data, canvas.pitch_bytes, canvas.pitch_bytes,
                  target.height);
  }
  deliveries_.clear();
  device_->finish();
}

Image pooled_image(Pool& pool, int width, int height, PixelFormat format, Memory memory) {
  const std::ptrdiff_t pitch = static_cast<std::ptrdiff_t>(width) * layout_of(format).first_samples;
  std::shared_ptr<void> storage = pool.take(pitch * height, memory);
  const ImageView view = ImageView::of(storage.get(), width, height, pitch, format, memory);
  return {view, std::move(storage)};
}

Canvas canvas_of(const ImageView& image) {
  return {static_cast<std::uint8_t*>(const_cast<void*>(image.planes[0])), image.pitch_bytes[0]};
}

}  // namespace shadowcut
