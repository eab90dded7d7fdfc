// The figures of Yi et al., Applied Sciences 9(23), 5042, 2019: Avg, trained per scene with the foreground given.
#pragma once

#include "host/evaluation/page.hpp"

namespace shadowcut {

/// As a share. A scene goes by its name, whatever its case and spacing.
std::optional<double> published_average(std::string_view method, std::string_view scene);

Table published_table();

}  // namespace shadowcut
