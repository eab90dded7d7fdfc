#include "host/regions/tidy.hpp"

#include <algorithm>

namespace shadowcut {
namespace {

constexpr double kGhostEdgeRatio = 2.5;
constexpr int kLeastGhostEdges = 3;
/// Light that changes, as under a cloud, has less of a sharp outline than this.
constexpr double kLeastSharpShare = 0.28;
constexpr double kLeastMeanScore = 0.25;
constexpr double kLargestHoleShare = 0.15;
constexpr int kLeastObjectArea = 8;
constexpr int kLeastLoneShadowArea = 100;

}  // namespace

void judge_outlines(Runs& runs) {
  struct Outline {
    int ends = 0, in_frame = 0, in_background = 0;
  };
  const Components groups = find_components(runs, Connectivity::eight, Joining::objects_with_shadows);
  std::vector<Outline> outlines(groups.regions.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Outline& outline = outlines[groups.of_run[i]];
    const int shift = runs[i].length() <= kEdgeReachPx && runs[i].kind == MotionClass::object ? kThinVoteShift : 0;
    for (const int end : {runs[i].first >> shift, runs[i].last >> shift}) {
      ++outline.ends;
      outline.in_frame += static_cast<int>((end & kFrameEdgeVote) != 0);
      outline.in_background += static_cast<int>((end & kBackgroundEdgeVote) != 0);
    }
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Outline& outline = outlines[groups.of_run[i]];
    const bool is_ghost = outline.in_background >= kGhostEdgeRatio * outline.in_frame + kLeastGhostEdges;
    const bool is_faint = runs[i].kind == MotionClass::flicker || outline.in_frame < kLeastSharpShare * outline.ends;
    const Cover unless_ghost = is_faint ? Cover::open : Cover::held;
    runs[i].cover = is_ghost ? Cover::ghost : unless_ghost;
    if (is_ghost) runs[i].kind = MotionClass::flicker;
  }
}

void fill_holes(Runs& runs, Grid grid) {
  Runs solid;
  solid.reserve(runs.size());
  std::ranges::copy_if(runs, std::back_inserter(solid), [](const Run& run) { return run.kind == MotionClass::object; });
  // The gaps reach one pixel past the image on every side, so that all that is outside joins the first.
  Runs gaps;
  gaps.reserve(solid.size() + grid.height + 2);
  std::vector<int> area_beside;
  area_beside.reserve(gaps.capacity());
  const Components objects = find_components(solid);
  std::size_t next = 0;
  for (int y = -1; y <= grid.height; ++y) {
    Run gap{.y = y, .begin = -1, .kind = MotionClass::object};
    for (; next < solid.size() && solid[next].y == y; ++next) {
      gap.end = solid[next].begin;
      gap.cover = solid[next].cover;
      gaps.push_back(gap);
      area_beside.push_back(objects.regions[objects.of_run[next]].area);
      gap.begin = solid[next].end;
    }
    gap.end = grid.width + 1;
    gaps.push_back(gap);
    area_beside.push_back(0);
  }
  const Components holes = find_components(gaps, Connectivity::four);
  std::vector<int> enclosing(holes.regions.size());
  for (std::size_t i = 0; i < gaps.size(); ++i)
    enclosing[holes.of_run[i]] = std::max(enclosing[holes.of_run[i]], area_beside[i]);

  Runs filled;
  filled.reserve(runs.size());
  auto run = runs.begin();
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    const int hole = holes.of_run[i];
    if (hole == 0 || holes.regions[hole].area > kLargestHoleShare * enclosing[hole]) continue;
    const auto starts_before = [&](int x) {
      return run != runs.end() && std::pair(run->y, run->begin) < std::pair(gaps[i].y, x);
    };
    while (starts_before(gaps[i].begin)) filled.push_back(*run++);
    while (starts_before(gaps[i].end)) ++run;
    filled.push_back(gaps[i]);
    filled.back().chance_sum = 128 * gaps[i].length();
  }
  filled.insert(filled.end(), run, runs.end());
  runs = std::move(filled);
  merge_runs(runs);
}

void drop_specks(Runs& runs) {
  Components components = find_components(runs);
  const auto region_of = [&](int run) -> Region& { return components.regions[components.of_run[run]]; };
  std::vector<int> chances(components.regions.size());
  for (std::size_t i = 0; i < runs.size(); ++i)
    chances[components.of_run[i]] += runs[i].chance_sum - 128 * runs[i].length();
  for (std::size_t r = 0; r < chances.size(); ++r) {
    Region& region = components.regions[r];
    if (region.kind == MotionClass::object &&
        (region.area < kLeastObjectArea || chances[r] < 127 * kLeastMeanScore * region.area))
      region.kind = MotionClass::flicker;
  }
  std::vector<bool> is_cast(components.regions.size());
  for_each_touch(runs, Connectivity::eight, [&](int a, int b) {
    if (region_of(a).kind == MotionClass::object) is_cast[components.of_run[b]] = true;
    if (region_of(b).kind == MotionClass::object) is_cast[components.of_run[a]] = true;
  });
  for (std::size_t r = 0; r < is_cast.size(); ++r) {
    Region& region = components.regions[r];
    if (region.kind == MotionClass::shadow && region.area < (is_cast[r] ? kLeastObjectArea : kLeastLoneShadowArea))
      region.kind = MotionClass::flicker;
  }
  relabel(runs, components);
}

}  // namespace shadowcut
