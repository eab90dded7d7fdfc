#pragma once

#include "host/video/picture.hpp"
#include "host/video/sink.hpp"

namespace shadowcut {

/// Brings any picture into the form that a destination's encoder takes.
class PictureWriter {
 public:
  PictureWriter(const Destination& destination, FrameRange range, int threads)
      : kind_(destination.kind()), sink_(open_sink(destination, range, threads)) {}

  /// A copy of a host picture with three planes to draw on.
  Av<AVFrame> canvas(const AVFrame& picture, int width, int height);
  void write(AVFrame& picture, const Stamp& stamp);
  Sink& sink() { return *sink_; }

 private:
  Destination::Kind kind_;
  std::unique_ptr<Sink> sink_;
  std::optional<AVPixelFormat> format_;
  Converter to_canvas_, to_encoder_;
};

}  // namespace shadowcut
