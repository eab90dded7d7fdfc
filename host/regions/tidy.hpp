// What raw video needs beyond the paper's rules, since its motion mask is not the true foreground.
#pragma once

#include "host/regions/runs.hpp"

namespace shadowcut {

/// Flags the moving regions whose outline is in the background and not in the frame.
void mark_ghosts(Runs& runs);

/// Gaps that an object encloses become object, unless they are large beside it.
void fill_holes(Runs& runs, Grid grid);

/// Specks of object, and small shadows that no object casts, become flicker.
void drop_specks(Runs& runs);

}  // namespace shadowcut
