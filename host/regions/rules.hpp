// The paper's two region rules.
#pragma once

#include "host/regions/runs.hpp"

namespace shadowcut {

struct RegionRules {
  /// The paper's alpha. 0 turns the size rule off.
  float size_share = 0;
  /// The paper's rho. 1 turns the border rule off.
  float border_share = 1;
};

/// A shadow region smaller than `share` of the largest becomes object; then likewise for object regions.
void apply_size_rule(Runs& runs, float share);

/// A shadow region becomes object when more than `share` of its border pixels touch object pixels.
void apply_border_rule(Runs& runs, float share);

void apply_rules(Runs& runs, const RegionRules& rules);

}  // namespace shadowcut
