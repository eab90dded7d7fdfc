// FFmpeg's frames as images: views, conversion, and turning upright.
#pragma once

#include <opencv2/core/mat.hpp>

#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// Nothing if the detector does not take the frame's format as it is.
std::optional<ImageView> view_of(const AVFrame& frame);
/// A frame that points at a host image.
Av<AVFrame> frame_of(const ImageView& image);

/// A new frame with the colour tags and aspect ratio of `like`.
Av<AVFrame> blank_frame(const AVFrame& like, AVPixelFormat format, int width, int height);
/// A new reference to a host frame, or a copy of a device frame.
Av<AVFrame> on_host(const AVFrame& frame);
/// One plane of a frame with 8-bit samples.
cv::Mat plane_of(const AVFrame& frame, int plane);

inline AVPixelFormat format_of(const AVFrame& frame) { return static_cast<AVPixelFormat>(frame.format); }
bool is_yuv(AVPixelFormat format);
bool is_full_range(const AVFrame& frame);
/// The closest 8-bit format with a plane for each component: grey, YUV, or for RGB `rgb`.
AVPixelFormat planar_format(AVPixelFormat format, AVPixelFormat rgb);

class Converter {
 public:
  /// Always a new frame. YUV keeps its matrix and, unless `limited`, its range.
  Av<AVFrame> convert(const AVFrame& from, AVPixelFormat format, int width, int height, bool limited = false);

 private:
  Av<SwsContext> scaler_;
  std::array<int, 9> settings_{};
};

/// What a display matrix asks for: first the transposition, then the flips.
struct Orientation {
  bool transpose = false, flip_x = false, flip_y = false;

  static Orientation of(const std::uint8_t* display_matrix);
  [[nodiscard]] bool is_upright() const { return !transpose && !flip_x && !flip_y; }
};

/// The frame's chroma must be subsampled equally in both directions.
Av<AVFrame> turned(const AVFrame& frame, Orientation orientation);

}  // namespace shadowcut
