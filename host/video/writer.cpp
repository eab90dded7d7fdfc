#include "host/video/writer.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "host/detector/source.hpp"

namespace shadowcut {

using Kind = Destination::Kind;

namespace {

/// H.264 in 4:2:0, which is all that browsers play, has no odd sizes. Repeating the edge leaves the rest in place.
Av<AVFrame> padded_to_even(const AVFrame& picture) {
  Av<AVFrame> even = blank_frame(picture, format_of(picture), FFALIGN(picture.width, 2), FFALIGN(picture.height, 2));
  for (int p = 0; p < 3; ++p) {
    const cv::Mat from = plane_of(picture, p);
    cv::Mat to = plane_of(*even, p);
    cv::copyMakeBorder(from, to, 0, to.rows - from.rows, 0, to.cols - from.cols, cv::BORDER_REPLICATE);
  }
  return even;
}

}  // namespace

Av<AVFrame> PictureWriter::canvas(const AVFrame& picture, int width, int height) {
  if (kind_ == Kind::mp4) return to_canvas_.convert(picture, AV_PIX_FMT_YUV420P, width, height, true);
  const bool keeps_yuv = kind_ != Kind::pngs && is_yuv(format_of(picture));
  return to_canvas_.convert(picture, keeps_yuv ? planar_format(format_of(picture), AV_PIX_FMT_GBRP) : AV_PIX_FMT_GBRP,
                            width, height);
}

void PictureWriter::write(AVFrame& picture, const Stamp& stamp) {
  const AVPixelFormat given = format_of(picture);
  AVPixelFormat format = planar_format(given, AV_PIX_FMT_BGR0);
  if (kind_ == Kind::pngs && format != AV_PIX_FMT_GRAY8) format = AV_PIX_FMT_RGB24;
  if (kind_ == Kind::mp4) format = AV_PIX_FMT_YUV420P;
  // The parts of a recording may differ in format, but an encoder keeps its first.
  format = format_.value_or(format);
  format_ = format;
  const bool is_mp4 = kind_ == Kind::mp4;
  Av<AVFrame> made;
  if (format != given || (is_mp4 && is_full_range(picture)))
    made = to_encoder_.convert(picture, format, picture.width, picture.height, is_mp4);
  if (is_mp4 && (picture.width % 2 != 0 || picture.height % 2 != 0)) made = padded_to_even(made ? *made : picture);
  sink_->write(made ? *made : picture, stamp);
}

struct VideoWriter::Impl {
  PictureWriter writer;
  double fps;
  std::int64_t count = 0;
};

VideoWriter::VideoWriter(const std::string& path, double fps) {
  if (!(fps >= 1e-5 && fps <= 1e6)) throw ArgumentError(fmt::format("{} is no frame rate", fps));
  impl_ = std::make_unique<Impl>(Impl{{Destination::of_frames(path), {}, 1}, fps});
}
VideoWriter::VideoWriter(VideoWriter&& other) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept = default;
VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const ImageView& image) {
  check_image(image, "the frame");
  impl_->writer.write(*frame_of(image),
                      {impl_->count + 1, static_cast<double>(impl_->count) / impl_->fps, Timing::at_rate(impl_->fps)});
  ++impl_->count;
}

void VideoWriter::finish() {
  if (impl_->count == 0) throw ArgumentError("a video needs at least one frame");
  impl_->writer.sink().flush();
  impl_->writer.sink().finish();
}

}  // namespace shadowcut
