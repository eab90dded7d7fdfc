#include "host/evaluation/data_url.hpp"

extern "C" {
#include <libavutil/base64.h>
}

#include <opencv2/imgproc.hpp>

#include "host/video/ffmpeg.hpp"

namespace shadowcut {
namespace {

std::string encoded_url(const std::string& type, AVCodecID id, AVPixelFormat format,
                        const std::vector<cv::Mat>& planes) {
  const auto succeed = [&](int code) {
    if (code < 0) throw Error("FFmpeg cannot encode a picture as " + type);
  };
  constexpr int kQuality = 3 * FF_QP2LAMBDA;
  const AVCodec* codec = avcodec_find_encoder(id);
  const Av<AVCodecContext> context = own(avcodec_alloc_context3(codec));
  const Av<AVFrame> picture = own(av_frame_alloc());
  context->width = picture->width = planes[0].cols;
  context->height = picture->height = planes[0].rows;
  picture->format = context->pix_fmt = format;
  context->color_range = picture->color_range = AVCOL_RANGE_JPEG;
  context->global_quality = picture->quality = kQuality;
  context->flags |= AV_CODEC_FLAG_QSCALE;
  context->time_base = {1, 1};
  succeed(avcodec_open2(context.get(), codec, nullptr));
  succeed(av_frame_get_buffer(picture.get(), 0));
  for (std::size_t p = 0; p < planes.size(); ++p)
    planes[p].copyTo(cv::Mat(planes[p].size(), planes[p].type(), picture->data[p], picture->linesize[p]));
  const Av<AVPacket> packet = own(av_packet_alloc());
  succeed(avcodec_send_frame(context.get(), picture.get()));
  succeed(avcodec_send_frame(context.get(), nullptr));
  succeed(avcodec_receive_packet(context.get(), packet.get()));
  std::vector<char> text(AV_BASE64_SIZE(packet->size));
  return "data:" + type + ";base64," +
         av_base64_encode(text.data(), static_cast<int>(text.size()), packet->data, packet->size);
}

}  // namespace

std::string jpeg_url(const cv::Mat& rgb) {
  cv::Mat ycrcb;
  cv::cvtColor(rgb, ycrcb, cv::COLOR_RGB2YCrCb);
  std::vector<cv::Mat> planes;
  cv::split(ycrcb, planes);
  return encoded_url("image/jpeg", AV_CODEC_ID_MJPEG, AV_PIX_FMT_YUVJ444P, {planes[0], planes[2], planes[1]});
}

std::string png_url(const cv::Mat& rgb) { return encoded_url("image/png", AV_CODEC_ID_PNG, AV_PIX_FMT_RGB24, {rgb}); }

}  // namespace shadowcut
