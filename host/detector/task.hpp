#pragma once

#include <optional>

#include "host/detector/background.hpp"

namespace shadowcut {

/// One frame on its way through the pipeline. Its images are in the device's reach.
struct Task {
  Source source{};
  int scale = 1;
  Grid grid;
  /// What the frame is compared with: a camera's model, or else an image.
  Background* background = nullptr;
  Source given_background{};
  /// The image is a working background, with each pixel's noise in its alpha.
  bool given_noise = false;
  Stencil roi, foreground;
  std::optional<Lesson> lesson;
  bool may_restart = false;
  bool is_young = false;

  /// Outputs; null where they are not wanted. Without a mask there are no blobs.
  Canvas mask, scores, working_frame, working_background;
  std::uint8_t shadow_value = kShadow;

  Alignment alignment;
  double moving_share = 0;
  std::vector<Blob> objects, shadows;
};

}  // namespace shadowcut
