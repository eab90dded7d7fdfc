// What raw video needs beyond the paper's rules, since its motion mask is not the true foreground.
#pragma once

#include "host/regions/runs.hpp"

namespace shadowcut {

/// Sets each run's cover from where its region's outline is: in the frame, in the background, or in neither.
/// A ghost becomes flicker.
void judge_outlines(Runs& runs);

/// Gaps that an object encloses become object, unless they are large beside it.
void fill_holes(Runs& runs, Grid grid);

/// Specks of object, objects that the model is unsure of throughout, and small shadows that no object casts, become
/// flicker.
void drop_specks(Runs& runs);

}  // namespace shadowcut
