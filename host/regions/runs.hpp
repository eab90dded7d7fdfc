// A mask as row runs, and its connected components.
#pragma once

#include <span>
#include <vector>

#include "kernels/jobs.hpp"

namespace shadowcut {

/// What the background model is to make of a run.
enum class Cover : std::uint8_t {
  held,   ///< something stands in front of the background
  ghost,  ///< the background holds something that has gone
  open,   ///< the background itself has changed
};

/// The pixels `begin` to `end` of row `y`, all of one class.
struct Run {
  int y = 0, begin = 0, end = 0;
  MotionClass kind = MotionClass::still;
  Cover cover = Cover::held;
  int chance_sum = 0;
  /// Those of its first and its last pixel, for their edge votes.
  Verdict first = 0, last = 0;

  [[nodiscard]] int length() const { return end - begin; }
};

/// In reading order, and never overlapping.
using Runs = std::vector<Run>;

/// The runs of one frame's active tiles, which are in reading order.
Runs runs_of(std::span<const ActiveTile> tiles, const Verdict* verdicts);

/// Joins neighbours of one class, and drops what is still.
void merge_runs(Runs& runs);

enum class Connectivity { four, eight };

/// Calls `visit(earlier, later)` with the indices of each two runs that touch.
template <class Visit>
void for_each_touch(const Runs& runs, Connectivity connectivity, Visit visit) {
  const int slack = connectivity == Connectivity::eight ? 1 : 0;
  int above = 0;
  for (int i = 0; i < std::ssize(runs); ++i) {
    const Run& run = runs[i];
    if (i > 0 && runs[i - 1].y == run.y && runs[i - 1].end == run.begin) visit(i - 1, i);
    while (runs[above].y < run.y - 1 || (runs[above].y < run.y && runs[above].end + slack <= run.begin)) ++above;
    for (int j = above; runs[j].y < run.y && runs[j].begin < run.end + slack; ++j) visit(j, i);
  }
}

struct Region {
  MotionClass kind = MotionClass::still;
  int area = 0;
};

struct Components {
  std::vector<int> of_run;
  /// In the order of their first pixels.
  std::vector<Region> regions;
};

enum class Joining { same_class, objects_with_shadows };

Components find_components(const Runs& runs, Connectivity connectivity = Connectivity::eight,
                           Joining joining = Joining::same_class);

/// Gives each run the class that its region now has.
void relabel(Runs& runs, const Components& components);

}  // namespace shadowcut
