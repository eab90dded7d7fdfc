// FFmpeg's headers, and owners for its objects.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <string>

#include "shadowcut/video.hpp"

namespace shadowcut {

/// With a number after it, the comment of a video that holds a later part of a recording.
inline constexpr std::string_view kFirstFrameNote = "shadowcut: starts at frame ";

struct FfmpegDeleter {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const { avformat_close_input(&format); }
  void operator()(AVIOContext* io) const {
    av_freep(&io->buffer);
    avio_context_free(&io);
  }
};

template <class T>
using Av = std::unique_ptr<T, FfmpegDeleter>;

/// Takes over what an allocating call returned.
template <class T>
Av<T> own(T* made) {
  if (made == nullptr) throw std::bad_alloc();
  return Av<T>(made);
}

std::string error_text(int code);
/// Throws FileError with `what` and the cause if `code` is negative.
void check(int code, const std::string& what);

#if LIBAVFORMAT_VERSION_MAJOR < 61
using WrittenBytes = std::uint8_t*;
#else
using WrittenBytes = const std::uint8_t*;
#endif

Av<AVIOContext> make_io(void* opaque, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenBytes, int),
                        std::int64_t (*seek)(void*, std::int64_t, int));

/// How a recording counts time.
struct Timing {
  AVRational time_base{1, 25};
  AVRational frame_rate{25, 1};

  static Timing at_rate(double fps);
};

struct Frame::Data {
  Av<AVFrame> picture;
  Timing timing;
};

}  // namespace shadowcut
