#pragma once

#include "host/training/example.hpp"

namespace shadowcut {

/// Labelled frames often show shadows on one ground only, and a fit then learns that ground. By chance, this puts the
/// same shadows and objects on another part of the camera's background, under other light, or mirrored.
Example varied(const Example& example, cv::RNG random);

}  // namespace shadowcut
