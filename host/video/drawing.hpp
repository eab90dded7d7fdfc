// Drawing on frames with three 8-bit planes, YUV or GBR, so that what is not drawn on keeps its exact colours.
#pragma once

#include "host/video/picture.hpp"

namespace shadowcut {

/// Tints shadows green and objects red, outlines each object, and shows the frame's number and time.
/// The picture may be of any size.
void draw_overlay(AVFrame& picture, const Frame& frame, const Result& result);

/// Blends the background in over the shadows. Needs the result's working images, and a picture of the mask's size.
void remove_shadows(AVFrame& picture, const Result& result);

}  // namespace shadowcut
