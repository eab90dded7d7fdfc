#pragma once

#include "host/training/example.hpp"

namespace shadowcut {

/// A few labelled frames show shadows on only a few grounds, and a classifier that starts from nothing learns those
/// grounds. This puts the same shadows and objects on other parts of the camera's background, and under other light.
/// A quarter of the examples stay as they are.
Example varied(const Example& example, cv::RNG random);

}  // namespace shadowcut
