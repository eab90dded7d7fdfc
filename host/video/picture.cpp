#include "host/video/picture.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cstring>
#include <opencv2/core.hpp>

namespace shadowcut {
namespace {

using FormatPair = std::pair<AVPixelFormat, PixelFormat>;
constexpr std::array<FormatPair, 12> kFormats{{{AV_PIX_FMT_YUV420P, PixelFormat::i420},
                                               {AV_PIX_FMT_YUV422P, PixelFormat::i422},
                                               {AV_PIX_FMT_YUV444P, PixelFormat::i444},
                                               {AV_PIX_FMT_NV12, PixelFormat::nv12},
                                               {AV_PIX_FMT_P010LE, PixelFormat::p010},
                                               {AV_PIX_FMT_BGR24, PixelFormat::bgr},
                                               {AV_PIX_FMT_RGB24, PixelFormat::rgb},
                                               {AV_PIX_FMT_BGRA, PixelFormat::bgra},
                                               {AV_PIX_FMT_RGBA, PixelFormat::rgba},
                                               {AV_PIX_FMT_BGR0, PixelFormat::bgra},
                                               {AV_PIX_FMT_RGB0, PixelFormat::rgba},
                                               {AV_PIX_FMT_GRAY8, PixelFormat::grey}}};

/// The JPEG formats are the plain ones at full range.
AVPixelFormat plain_format(AVPixelFormat format) {
  switch (format) {
    case AV_PIX_FMT_YUVJ420P: return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P: return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ444P: return AV_PIX_FMT_YUV444P;
    case AV_PIX_FMT_YUVJ440P: return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ411P: return AV_PIX_FMT_YUV411P;
    default: return format;
  }
}

/// A frame that names no matrix is BT.601, as it is for ffmpeg and OpenCV.
YuvMatrix matrix_of(const AVFrame& frame) {
  if (frame.colorspace == AVCOL_SPC_BT709) return YuvMatrix::bt709;
  return frame.colorspace == AVCOL_SPC_BT2020_NCL || frame.colorspace == AVCOL_SPC_BT2020_CL ? YuvMatrix::bt2020
                                                                                             : YuvMatrix::bt601;
}

AVColorSpace colorspace_of(YuvMatrix matrix) {
  if (matrix == YuvMatrix::bt709) return AVCOL_SPC_BT709;
  return matrix == YuvMatrix::bt2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_SMPTE170M;
}

}  // namespace

bool is_yuv(AVPixelFormat format) {
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(format);
  return descriptor->nb_components >= 3 && (descriptor->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0;
}

bool is_full_range(const AVFrame& frame) {
  return frame.color_range == AVCOL_RANGE_JPEG || plain_format(format_of(frame)) != format_of(frame);
}

AVPixelFormat planar_format(AVPixelFormat format, AVPixelFormat rgb) {
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(format);
  if (is_yuv(format))
    return descriptor->log2_chroma_w == 1 && descriptor->log2_chroma_h == 1 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV444P;
  return descriptor->nb_components < 3 && format != AV_PIX_FMT_PAL8 ? AV_PIX_FMT_GRAY8 : rgb;
}

std::optional<ImageView> view_of(const AVFrame& frame) {
  const bool on_device = frame.hw_frames_ctx != nullptr;
  const AVPixelFormat format =
      on_device ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format : format_of(frame);
  const auto* known = std::ranges::find(kFormats, plain_format(format), &FormatPair::first);
  if (known == kFormats.end() || frame.linesize[0] < 0) return std::nullopt;
  return ImageView{{frame.data[0], frame.data[1], frame.data[2]},
                   {frame.linesize[0], frame.linesize[1], frame.linesize[2]},
                   frame.width,
                   frame.height,
                   known->second,
                   matrix_of(frame),
                   is_full_range(frame) ? YuvRange::full : YuvRange::limited,
                   on_device ? Memory::device : Memory::host};
}

Av<AVFrame> frame_of(const ImageView& image) {
  const auto* known = std::ranges::find(kFormats, image.format, &FormatPair::second);
  if (known == kFormats.end() || image.memory != Memory::host)
    throw ArgumentError("only an image on the host can be written");
  Av<AVFrame> frame = own(av_frame_alloc());
  frame->format = known->first;
  frame->width = image.width;
  frame->height = image.height;
  const bool yuv = is_yuv(known->first);
  frame->colorspace = yuv ? colorspace_of(image.matrix) : AVCOL_SPC_UNSPECIFIED;
  frame->color_range = yuv && image.range == YuvRange::limited ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  for (int p = 0; p < 3; ++p) {
    frame->data[p] = static_cast<std::uint8_t*>(const_cast<void*>(image.planes[p]));
    frame->linesize[p] = static_cast<int>(image.pitch_bytes[p]);
  }
  return frame;
}

Av<AVFrame> blank_frame(const AVFrame& like, AVPixelFormat format, int width, int height) {
  Av<AVFrame> frame = own(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  frame->sample_aspect_ratio = like.sample_aspect_ratio;
  frame->color_primaries = like.color_primaries;
  frame->color_trc = like.color_trc;
  frame->color_range =
      is_yuv(format) && !(is_yuv(format_of(like)) && is_full_range(like)) ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  // An untagged picture stays so: a player then guesses the same for it as for the input.
  if (is_yuv(format)) frame->colorspace = is_yuv(format_of(like)) ? like.colorspace : colorspace_of(matrix_of(like));
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

Av<AVFrame> on_host(const AVFrame& frame) {
  if (frame.hw_frames_ctx == nullptr) return own(av_frame_clone(&frame));
  Av<AVFrame> copy = own(av_frame_alloc());
  check(av_hwframe_transfer_data(copy.get(), &frame, 0), "cannot copy a frame from the GPU");
  check(av_frame_copy_props(copy.get(), &frame), "cannot copy a frame from the GPU");
  return copy;
}

cv::Mat plane_of(const AVFrame& frame, int plane) {
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(format_of(frame));
  const int width = AV_CEIL_RSHIFT(frame.width, plane == 0 ? 0 : descriptor->log2_chroma_w);
  const int height = AV_CEIL_RSHIFT(frame.height, plane == 0 ? 0 : descriptor->log2_chroma_h);
  const int channels = av_image_get_linesize(format_of(frame), frame.width, plane) / width;
  return {height, width, CV_8UC(channels), frame.data[plane], static_cast<std::size_t>(frame.linesize[plane])};
}

Av<AVFrame> Converter::convert(const AVFrame& from, AVPixelFormat format, int width, int height, bool limited) {
  Av<AVFrame> to = blank_frame(from, format, width, height);
  if (limited) to->color_range = AVCOL_RANGE_MPEG;
  const int from_full = static_cast<int>(is_full_range(from) || !is_yuv(format_of(from)));
  const int to_full = static_cast<int>(is_full_range(*to));
  const AVColorSpace space = colorspace_of(matrix_of(from));
  const std::array<int, 9> settings{
      from.width, from.height, plain_format(format_of(from)), from_full, width, height, format, to_full, space};
  if (!scaler_ || settings != settings_) {
    // The ranges must be set before the scaler starts, or it may settle on a plain copy.
    scaler_ = own(sws_alloc_context());
    const std::array names{"srcw", "srch", "src_format", "src_range", "dstw", "dsth", "dst_format", "dst_range"};
    for (std::size_t i = 0; i < names.size(); ++i) av_opt_set_int(scaler_.get(), names[i], settings[i], 0);
    av_opt_set_int(scaler_.get(), "sws_flags",
                   SWS_BILINEAR | (is_yuv(format) ? 0 : SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT), 0);
    settings_ = {};
    check(sws_init_context(scaler_.get(), nullptr, nullptr),
          std::string("cannot convert pixels from ") + av_get_pix_fmt_name(format_of(from)));
    constexpr int kNeutral = 1 << 16;
    sws_setColorspaceDetails(scaler_.get(), sws_getCoefficients(space), from_full, sws_getCoefficients(space), to_full,
                             0, kNeutral, kNeutral);
    settings_ = settings;
  }
  check(sws_scale(scaler_.get(), from.data, from.linesize, 0, from.height, to->data, to->linesize),
        "cannot convert pixels");
  return to;
}

Orientation Orientation::of(const std::uint8_t* display_matrix) {
  if (display_matrix == nullptr) return {};
  std::array<std::int32_t, 9> m{};
  std::memcpy(m.data(), display_matrix, sizeof(m));
  if (std::abs(std::int64_t{m[0]}) >= std::abs(std::int64_t{m[1]})) return {false, m[0] < 0, m[4] < 0};
  return {true, m[3] < 0, m[1] < 0};
}

Av<AVFrame> turned(const AVFrame& frame, Orientation orientation) {
  const bool swap = orientation.transpose;
  Av<AVFrame> upright =
      blank_frame(frame, format_of(frame), swap ? frame.height : frame.width, swap ? frame.width : frame.height);
  if (swap && frame.sample_aspect_ratio.num != 0) upright->sample_aspect_ratio = av_inv_q(frame.sample_aspect_ratio);
  for (int p = 0; p < av_pix_fmt_count_planes(format_of(frame)); ++p) {
    cv::Mat to = plane_of(*upright, p);
    if (swap) cv::transpose(plane_of(frame, p), to);
    const int axis = orientation.flip_y ? -static_cast<int>(orientation.flip_x) : 1;
    if (orientation.flip_x || orientation.flip_y) cv::flip(swap ? to : plane_of(frame, p), to, axis);
  }
  return upright;
}

}  // namespace shadowcut
