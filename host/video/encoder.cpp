#include "host/video/encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <cstring>

namespace shadowcut {
namespace {

bool same_grey_pixels(const AVFrame& a, const AVFrame& b) {
  for (std::ptrdiff_t y = 0; y < a.height; ++y) {
    if (std::memcmp(a.data[0] + y * a.linesize[0], b.data[0] + y * b.linesize[0], a.width) != 0) return false;
  }
  return true;
}

}  // namespace

Encoder::Encoder(AVCodecID id, const AVFrame& first, const Timing& timing, int threads, const std::string& name)
    : failure_("cannot encode " + name) {
  const AVCodec* codec = avcodec_find_encoder(id);
  if (codec == nullptr) check(AVERROR_ENCODER_NOT_FOUND, failure_);
  context_ = own(avcodec_alloc_context3(codec));
  AVCodecContext& c = *context_;
  c.width = first.width;
  c.height = first.height;
  c.pix_fmt = static_cast<AVPixelFormat>(first.format);
  c.sample_aspect_ratio = first.sample_aspect_ratio;
  c.color_range = first.color_range;
  c.colorspace = first.colorspace;
  c.color_primaries = first.color_primaries;
  c.color_trc = first.color_trc;
  c.time_base = timing.time_base;
  c.framerate = timing.frame_rate;
  c.thread_count = threads;
  if (id == AV_CODEC_ID_H264) {
    c.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    c.thread_count = std::min(threads, first.height > 1200 ? 4 : 8);  // each thread holds frames of its own
    // A fixed camera gains little from a wide motion search, and much from the macroblock tree.
    for (const auto& [name, value] :
         {std::pair("preset", "superfast"), {"crf", "20"}, {"mbtree", "1"}, {"rc-lookahead", "6"}})
      av_opt_set(&c, name, value, AV_OPT_SEARCH_CHILDREN);
  }
  if (id == AV_CODEC_ID_PNG) c.compression_level = 1;
  reuses_packets_ = id == AV_CODEC_ID_FFV1 && c.pix_fmt == AV_PIX_FMT_GRAY8;
  if (reuses_packets_) c.gop_size = 1;
  check(avcodec_open2(&c, codec, nullptr), failure_);
}

void Encoder::encode(const AVFrame* frame, const std::function<void(AVPacket&)>& take) {
  if (frame != nullptr && (frame->width != context_->width || frame->height != context_->height))
    throw ArgumentError(failure_ + ": the frames differ in size");
  if (frame != nullptr && reuses_packets_) {
    if (last_packet_ && same_grey_pixels(*frame, *last_frame_)) {
      last_packet_->pts = last_packet_->dts = frame->pts;
      return take(*last_packet_);
    }
    last_frame_ = own(av_frame_clone(frame));
    frame = last_frame_.get();  // the encoder shares this copy, and makes none of its own
  }
  check(avcodec_send_frame(context_.get(), frame), failure_);
  for (int status = 0;
       (status = avcodec_receive_packet(context_.get(), packet_.get())) != AVERROR(EAGAIN) && status != AVERROR_EOF;) {
    check(status, failure_);
    if (reuses_packets_) last_packet_ = own(av_packet_clone(packet_.get()));
    take(*packet_);
  }
}

}  // namespace shadowcut
