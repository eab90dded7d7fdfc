#pragma once

#include "host/video/picture.hpp"

namespace shadowcut {

/// Brings decoded frames into a form that the detector takes: upright, of one size, and in a format that it knows.
/// A frame that already is so passes untouched.
class Normaliser {
 public:
  explicit Normaliser(Content content) : content_(content) {}

  /// A video that changes its size is scaled to its first one. For separate images that is a FileError.
  Av<AVFrame> normalise(Av<AVFrame> frame, Orientation orientation, const std::string& name, bool may_scale);

 private:
  Av<AVFrame> to_grey(Av<AVFrame> frame, const std::string& name);

  Content content_;
  Converter converter_, scaler_;
  int width_ = 0, height_ = 0;
};

}  // namespace shadowcut
