#pragma once

#include "shadowcut/training.hpp"

namespace shadowcut {

/// Reads the text of a `temporalROI.txt`. Throws FileError, naming `name`.
FrameRange parse_scored_range(std::string text, const std::string& name);

}  // namespace shadowcut
