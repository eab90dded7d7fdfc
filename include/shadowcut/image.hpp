#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace shadowcut {

/// The longest side and the most pixels that a frame may have.
inline constexpr int kMaxSidePx = 16384;
inline constexpr std::int64_t kMaxPixels = std::int64_t{1} << 26;

/// Mask values, as OpenCV's subtractors have them.
inline constexpr std::uint8_t kBackground = 0;
inline constexpr std::uint8_t kShadow = 127;
inline constexpr std::uint8_t kObject = 255;

/// `nv12` and `p010` have two planes, `i420`, `i422` and `i444` three, the others one. Alpha is ignored.
enum class PixelFormat { bgr, rgb, bgra, rgba, grey, nv12, i420, p010, i422, i444 };
enum class YuvMatrix { bt601, bt709, bt2020 };
enum class YuvRange { limited, full };
enum class Memory { host, device };

/// Pixels that somebody else owns.
struct ImageView {
  std::array<const void*, 3> planes{};
  std::array<std::ptrdiff_t, 3> pitch_bytes{};
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::bgr;
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;
  Memory memory = Memory::host;

  /// A view of one block of memory. Chroma planes follow the luma plane, their pitch reduced with their width.
  static ImageView of(const void* data, int width, int height, std::ptrdiff_t pitch_bytes, PixelFormat format,
                      Memory memory = Memory::host) {
    ImageView view{.planes = {data}, .pitch_bytes = {pitch_bytes}, .width = width, .height = height, .format = format};
    view.memory = memory;
    if (data == nullptr || format < PixelFormat::nv12) return view;
    const bool halved = format == PixelFormat::i420 || format == PixelFormat::i422;
    const std::ptrdiff_t chroma_pitch = halved ? (pitch_bytes + 1) / 2 : pitch_bytes;
    const auto* chroma = static_cast<const std::uint8_t*>(data) + pitch_bytes * height;
    view.planes[1] = chroma;
    view.pitch_bytes[1] = view.pitch_bytes[2] = chroma_pitch;
    if (format != PixelFormat::nv12 && format != PixelFormat::p010) {
      view.planes[2] = chroma + chroma_pitch * (format == PixelFormat::i420 ? (height + 1) / 2 : height);
    }
    return view;
  }
};

/// A one-plane image and a share in its memory: copies are cheap, and stay valid after the detector is gone.
class Image {
 public:
  Image() = default;
  Image(const ImageView& view, std::shared_ptr<const void> owner) : view_(view), owner_(std::move(owner)) {}

  [[nodiscard]] bool empty() const { return data() == nullptr; }
  [[nodiscard]] int width() const { return view_.width; }
  [[nodiscard]] int height() const { return view_.height; }
  [[nodiscard]] std::ptrdiff_t pitch_bytes() const { return view_.pitch_bytes[0]; }
  [[nodiscard]] Memory memory() const { return view_.memory; }
  [[nodiscard]] const std::uint8_t* data() const { return static_cast<const std::uint8_t*>(view_.planes[0]); }
  [[nodiscard]] const std::uint8_t* row(int y) const { return data() + y * pitch_bytes(); }
  [[nodiscard]] const ImageView& view() const { return view_; }

 private:
  ImageView view_;
  std::shared_ptr<const void> owner_;
};

}  // namespace shadowcut
