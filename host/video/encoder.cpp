#include "host/video/encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

namespace shadowcut {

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
    av_opt_set(&c, "preset", "veryfast", AV_OPT_SEARCH_CHILDREN);
    av_opt_set(&c, "crf", "20", AV_OPT_SEARCH_CHILDREN);
  }
  if (id == AV_CODEC_ID_PNG) c.compression_level = 1;
  check(avcodec_open2(&c, codec, nullptr), failure_);
}

}  // namespace shadowcut
