#include "host/video/writer.hpp"

#include <fmt/core.h>

namespace shadowcut {

using Kind = Destination::Kind;

Av<AVFrame> PictureWriter::canvas(const AVFrame& picture, int width, int height) {
  if (kind_ == Kind::mp4 && width % 2 == 0 && height % 2 == 0)
    return to_canvas_.convert(picture, AV_PIX_FMT_YUV420P, width, height, true);
  const bool keeps_yuv = kind_ != Kind::pngs && is_yuv(format_of(picture));
  return to_canvas_.convert(picture, keeps_yuv ? planar_format(format_of(picture), AV_PIX_FMT_GBRP) : AV_PIX_FMT_GBRP,
                            width, height);
}

void PictureWriter::write(AVFrame& picture, const Stamp& stamp) {
  const AVPixelFormat given = format_of(picture);
  AVPixelFormat format = planar_format(given, AV_PIX_FMT_BGR0);
  if (kind_ == Kind::pngs && format != AV_PIX_FMT_GRAY8) format = AV_PIX_FMT_RGB24;
  if (kind_ == Kind::mp4) format = AV_PIX_FMT_YUV420P;
  // H.264 in 4:2:0, which is all that browsers play, has no odd sizes.
  const int odd = kind_ == Kind::mp4 ? 1 : 0;
  const int width = picture.width + (picture.width & odd);
  const int height = picture.height + (picture.height & odd);
  const bool limited = kind_ == Kind::mp4;
  if (format == given && width == picture.width && height == picture.height && !(limited && is_full_range(picture)))
    return sink_->write(picture, stamp);
  sink_->write(*to_encoder_.convert(picture, format, width, height, limited), stamp);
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
  impl_->writer.write(*frame_of(image),
                      {impl_->count + 1, static_cast<double>(impl_->count) / impl_->fps, Timing::at_rate(impl_->fps)});
  ++impl_->count;
}

void VideoWriter::finish() {
  impl_->writer.sink().flush();
  impl_->writer.sink().finish();
}

}  // namespace shadowcut
