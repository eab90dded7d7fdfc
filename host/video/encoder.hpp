#pragma once

#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// An encoder for frames like the first.
class Encoder {
 public:
  Encoder(AVCodecID id, const AVFrame& first, const Timing& timing, int threads, const std::string& name);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// A null frame drains the encoder.
  void encode(const AVFrame* frame, const std::function<void(AVPacket&)>& take);

 private:
  std::string failure_;
  Av<AVCodecContext> context_;
  Av<AVPacket> packet_ = own(av_packet_alloc());
  /// The masks of an empty scene are all the same, and a lossless one takes longer to code than to detect.
  bool reuses_packets_ = false;
  Av<AVFrame> last_frame_;
  Av<AVPacket> last_packet_;
};

}  // namespace shadowcut
