#pragma once

#include "host/video/destination.hpp"
#include "host/video/ffmpeg.hpp"

namespace shadowcut {

/// Something being written. Destroyed before `finish` or `keep_partial`, it leaves nothing behind.
class Output {
 public:
  virtual ~Output() = default;
  /// Writes out what is pending, so that the files are valid.
  virtual void flush() = 0;
  /// After `flush`: gives the files their final names. Both return what to tell the user was written.
  virtual std::string finish() = 0;
  virtual std::string keep_partial() = 0;
};

struct Stamp {
  std::int64_t number;
  double time_seconds;
  Timing timing;
};

/// Encodes frames. For H.264 they must be limited-range YUV 4:2:0 of even size; for PNG, grey or packed RGB.
class Sink : public Output {
 public:
  virtual void write(AVFrame& frame, const Stamp& stamp) = 0;
};

/// Older PNGs of the frames in `range` are replaced, or removed where there is no such frame.
std::unique_ptr<Sink> open_sink(const Destination& destination, FrameRange range, int threads);

}  // namespace shadowcut
