#pragma once

#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// An encoder for frames like the first.
class Encoder {
 public:
  Encoder(AVCodecID id, const AVFrame& first, const Timing& timing, int threads, const std::string& name);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// A null frame drains the encoder.
  template <class Take>
  void encode(const AVFrame* frame, Take take) {
    if (frame != nullptr && (frame->width != context_->width || frame->height != context_->height))
      throw ArgumentError(failure_ + ": the frames differ in size");
    check(avcodec_send_frame(context_.get(), frame), failure_);
    for (int status = 0; (status = avcodec_receive_packet(context_.get(), packet_.get())) != AVERROR(EAGAIN) &&
                         status != AVERROR_EOF;) {
      check(status, failure_);
      take(*packet_);
    }
  }

 private:
  std::string failure_;
  Av<AVCodecContext> context_;
  Av<AVPacket> packet_ = own(av_packet_alloc());
};

}  // namespace shadowcut
