// Some damage to a file is reported nowhere but in FFmpeg's log.
#pragma once

#include <atomic>
#include <deque>

#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// Makes FFmpeg print nothing.
void take_over_log();

/// While it lives, adds the position in the file of each error that a demuxer logs on this thread.
class DemuxerWatch {
 public:
  DemuxerWatch(const AVFormatContext* demuxer, std::deque<std::int64_t>& positions);
  DemuxerWatch(const DemuxerWatch&) = delete;
  DemuxerWatch& operator=(const DemuxerWatch&) = delete;
  ~DemuxerWatch();
};

/// Has a decoder that is not yet open set `complained`, from any of its threads, when it meets broken picture data.
/// This takes its `get_format`, and passes the call on to `choose_pixel_format`.
void watch_decoder(AVCodecContext& decoder, std::atomic<bool>& complained);

}  // namespace shadowcut
