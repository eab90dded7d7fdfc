#pragma once

#include "host/opencv/mats.hpp"
#include "shadowcut/shadowcut.hpp"

namespace shadowcut {

/// Any host frame as RGBA, converted as the detector converts it.
class RgbaConverter {
 public:
  cv::Mat operator()(const ImageView& frame) {
    return mat_of(detector_.process(frame, {.background = frame, .working_images = true}).working_frame.view()).clone();
  }

 private:
  Detector detector_{{.device = "cpu", .threads = 1, .scale = 1}};
};

}  // namespace shadowcut
