#pragma once

#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// NVDEC's format, if it is attached and gives the pixels of software decoding. A decoder asks whenever its stream
/// changes size or format.
AVPixelFormat choose_pixel_format(AVCodecContext& codec, const AVPixelFormat* offered);

/// Decoding on the detector's GPU and stream.
class Nvdec {
 public:
  /// Has a codec that is not yet open use the GPU where it can. FFmpeg goes back to software for the rest.
  void attach(AVCodecContext& codec, const DeviceInfo& device);
  /// A device frame, in memory of its own: the decoder has too few surfaces to lend them to a queue.
  Av<AVFrame> detach(const AVFrame& frame);

 private:
  Av<AVBufferRef> device_, frames_;
};

}  // namespace shadowcut
