#include "host/video/normaliser.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

namespace shadowcut {

Av<AVFrame> Normaliser::normalise(Av<AVFrame> frame, Orientation orientation, const std::string& name, bool may_scale) {
  if (const AVFrameSideData* own_matrix = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_DISPLAYMATRIX))
    orientation = Orientation::of(own_matrix->data);
  const int width = orientation.transpose ? frame->height : frame->width;
  const int height = orientation.transpose ? frame->width : frame->height;
  if (width_ == 0) std::tie(width_, height_) = std::pair(width, height);
  const bool resized = width != width_ || height != height_;
  if (resized && (!may_scale || content_ == Content::labels)) {
    throw FileError(fmt::format("{} is {}x{}, but the frames before it are {}x{}; all must have one size", name, width,
                                height, width_, height_));
  }
  if (content_ != Content::picture) frame = to_grey(std::move(frame), name);
  if (view_of(*frame) && orientation.is_upright() && !resized) return frame;

  frame = on_host(*frame);
  const AVPixelFormat format = planar_format(format_of(*frame), AV_PIX_FMT_RGB24);
  if (format != format_of(*frame) || frame->linesize[0] < 0)
    frame = converter_.convert(*frame, format, frame->width, frame->height);
  if (!orientation.is_upright()) frame = turned(*frame, orientation);
  return resized ? scaler_.convert(*frame, format, width_, height_) : std::move(frame);
}

Av<AVFrame> Normaliser::to_grey(Av<AVFrame> frame, const std::string& name) {
  const AVPixelFormat format = format_of(*frame);
  if (format == AV_PIX_FMT_GRAY8) return frame;
  if (format == AV_PIX_FMT_GRAY16BE || format == AV_PIX_FMT_GRAY16LE) {
    // 16-bit masks come with their values as they are, or stretched over the whole range.
    const Av<AVFrame> wide = converter_.convert(*frame, AV_PIX_FMT_GRAY16, frame->width, frame->height);
    const cv::Mat values(wide->height, wide->width, CV_16U, wide->data[0], wide->linesize[0]);
    Av<AVFrame> grey = blank_frame(*frame, AV_PIX_FMT_GRAY8, frame->width, frame->height);
    values.convertTo(plane_of(*grey, 0), CV_8U, cv::norm(values, cv::NORM_INF) > 255 ? 1.0 / 257 : 1.0);
    return grey;
  }
  if (planar_format(format, AV_PIX_FMT_RGB24) != AV_PIX_FMT_RGB24) {
    Av<AVFrame> grey = converter_.convert(*frame, AV_PIX_FMT_GRAY8, frame->width, frame->height);
    constexpr int kCodingNoise = 24;
    if (is_yuv(format) && content_ == Content::stencil) plane_of(*grey, 0).setTo(0, plane_of(*grey, 0) < kCodingNoise);
    return grey;
  }
  std::array<cv::Mat, 3> channels;
  cv::split(plane_of(*converter_.convert(*frame, AV_PIX_FMT_RGB24, frame->width, frame->height), 0), channels.data());
  Av<AVFrame> grey = blank_frame(*frame, AV_PIX_FMT_GRAY8, frame->width, frame->height);
  cv::Mat levels = plane_of(*grey, 0);
  cv::max(cv::max(channels[0], channels[1]), channels[2], levels);
  if (content_ == Content::stencil ||
      cv::countNonZero(levels != cv::min(cv::min(channels[0], channels[1]), channels[2])) == 0)
    return grey;
  if (format != AV_PIX_FMT_PAL8)
    throw FileError(name + " holds colours, but labels must be levels of grey, such as 0, 127 and 255");
  // A coloured palette is there to be looked at: the indices are the labels.
  for (int y = 0; y < levels.rows; ++y)
    std::copy_n(frame->data[0] + static_cast<std::ptrdiff_t>(y) * frame->linesize[0], levels.cols, levels.ptr(y));
  return grey;
}

}  // namespace shadowcut
