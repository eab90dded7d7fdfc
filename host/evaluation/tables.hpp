#pragma once

#include "host/evaluation/page.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

/// A row for each scene, then the means.
Table table_of(const std::vector<SceneScore>& scores);

}  // namespace shadowcut
