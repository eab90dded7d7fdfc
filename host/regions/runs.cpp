#include "host/regions/runs.hpp"

#include <algorithm>
#include <numeric>

namespace shadowcut {
namespace {

void append(Runs& runs, const Run& run) {
  if (run.kind == MotionClass::still) return;
  if (runs.empty() || runs.back().y != run.y || runs.back().end != run.begin || runs.back().kind != run.kind) {
    runs.push_back(run);
    return;
  }
  Run& last = runs.back();
  last.end = run.end;

  last.chance_sum += run.chance_sum;
  last.last = run.last;
}

MotionClass class_of(Verdict verdict) { return static_cast<MotionClass>((verdict >> kVerdictClassShift) & 3U); }

void append_segment(Runs& runs, int y, int x, const Verdict* verdicts) {
  for (int i = 0; i < kSegment;) {
    Run run{.y = y, .begin = x + i, .kind = class_of(verdicts[i]), .first = verdicts[i]};
    for (; i < kSegment && class_of(verdicts[i]) == run.kind; ++i) {
      run.chance_sum += verdicts[i] & 255;
    }
    run.end = x + i;
    run.last = verdicts[i - 1];
    append(runs, run);
  }
}

}  // namespace

Runs runs_of(std::span<const ActiveTile> tiles, const Verdict* verdicts) {
  Runs runs;
  std::vector<int> done;
  while (!tiles.empty()) {
    const auto past = std::ranges::find_if(tiles, [&](const ActiveTile& tile) { return tile.y != tiles.front().y; });
    const std::span band(tiles.begin(), past);
    done.assign(band.size(), 0);
    for (int y = 0; y < kTile; ++y) {
      for (std::size_t t = 0; t < band.size(); ++t) {
        const ActiveTile& tile = band[t];
        for (int& s = done[t]; s < tile.segment_count && tile.segments[s] / 2 == y; ++s) {
          append_segment(runs, tile.y + y, tile.x + tile.segments[s] % 2 * kSegment,
                         verdicts + static_cast<std::ptrdiff_t>(tile.first_segment + s) * kSegment);
        }
      }
    }
    tiles = tiles.subspan(band.size());
  }
  return runs;
}

void merge_runs(Runs& runs) {
  Runs merged;
  merged.reserve(runs.size());
  for (const Run& run : runs) append(merged, run);
  runs = std::move(merged);
}

Components find_components(const Runs& runs, Connectivity connectivity, Joining joining) {
  std::vector<int> parent(runs.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](int i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  for_each_touch(runs, connectivity, [&](int a, int b) {
    const bool both_cover = std::min(runs[a].kind, runs[b].kind) >= MotionClass::shadow;
    if (runs[a].kind != runs[b].kind && !(both_cover && joining == Joining::objects_with_shadows)) return;
    const int first = root_of(a);
    const int second = root_of(b);
    parent[std::max(first, second)] = std::min(first, second);
  });
  // A parent always comes earlier, so it already holds its region's number.
  Components components;
  for (int i = 0; i < std::ssize(runs); ++i) {
    if (parent[i] == i) {
      parent[i] = static_cast<int>(components.regions.size());
      components.regions.push_back({runs[i].kind, 0});
    } else {
      parent[i] = parent[parent[i]];
    }
    components.regions[parent[i]].area += runs[i].length();
  }
  components.of_run = std::move(parent);
  return components;
}

void relabel(Runs& runs, const Components& components) {
  for (std::size_t i = 0; i < runs.size(); ++i) runs[i].kind = components.regions[components.of_run[i]].kind;
  merge_runs(runs);
}

}  // namespace shadowcut
