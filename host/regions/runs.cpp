#include "host/regions/runs.hpp"

#include <algorithm>
#include <numeric>

namespace shadowcut {
namespace {

/// Adds a run to the one before it, if it continues that.
bool extend(Run& last, const Run& run) {
  if (last.end != run.begin || last.kind != run.kind || last.y != run.y) return false;
  last.end = run.end;
  last.chance_sum += run.chance_sum;
  last.last = run.last;
  return true;
}

unsigned class_of(Verdict verdict) { return (verdict >> kVerdictClassShift) & 3U; }

// Classes change too irregularly for a branch at each pixel, so the changes are gathered as bits first.
void append_segment(Runs& runs, int y, int x, const Verdict* verdicts) {
  std::array<int, kSegment + 1> sums;
  sums[0] = 0;
  std::uint32_t classes = 0;
  SHADOWCUT_UNROLL
  for (int i = 0; i < kSegment; ++i) {
    sums[i + 1] = sums[i] + (verdicts[i] & 255);
    classes |= class_of(verdicts[i]) << (2 * i);
  }
  const auto not_zero = [](std::uint64_t pairs) { return (pairs | pairs >> 1) & 0x5555555555555555U; };
  const std::uint64_t before = std::uint64_t{classes} << 2;
  const std::uint64_t changes = not_zero(classes ^ before);
  std::uint64_t ends = changes & not_zero(before);
  for (std::uint64_t begins = changes & not_zero(classes); begins != 0; begins &= begins - 1, ends &= ends - 1) {
    const int begin = std::countr_zero(begins) / 2;
    const int end = std::countr_zero(ends) / 2;
    const Run run{.y = y,
                  .begin = x + begin,
                  .end = x + end,
                  .kind = static_cast<MotionClass>(class_of(verdicts[begin])),
                  .chance_sum = sums[end] - sums[begin],
                  .first = verdicts[begin],
                  .last = verdicts[end - 1]};
    if (runs.empty() || !extend(runs.back(), run)) runs.push_back(run);
  }
}

}  // namespace

Runs runs_of(std::span<const ActiveTile> tiles, const Verdict* verdicts) {
  Runs runs;
  if (tiles.empty()) return runs;
  runs.reserve(2UL * (tiles.back().first_segment + tiles.back().segment_count - tiles.front().first_segment));
  struct Segment {
    int x, number;
  };
  std::vector<Segment> rows;
  while (!tiles.empty()) {
    const auto past = std::ranges::find_if(tiles, [&](const ActiveTile& tile) { return tile.y != tiles.front().y; });
    const std::span band(tiles.begin(), past);
    const std::size_t room = 2 * band.size();
    rows.resize(kTile * room);
    std::array<std::size_t, kTile> counts{};
    for (const ActiveTile& tile : band) {
      for (int s = 0; s < tile.segment_count; ++s) {
        const int y = tile.segments[s] / 2;
        rows[y * room + counts[y]++] = {tile.x + tile.segments[s] % 2 * kSegment, tile.first_segment + s};
        __builtin_prefetch(verdicts + std::ptrdiff_t{tile.first_segment + s} * kSegment);
      }
    }
    for (int y = 0; y < kTile; ++y) {
      for (const Segment segment : std::span(rows).subspan(y * room, counts[y]))
        append_segment(runs, band.front().y + y, segment.x, verdicts + std::ptrdiff_t{segment.number} * kSegment);
    }
    tiles = tiles.subspan(band.size());
  }
  return runs;
}

void merge_runs(Runs& runs) {
  std::size_t count = 0;
  for (const Run& run : runs) {
    if (run.kind != MotionClass::still && (count == 0 || !extend(runs[count - 1], run))) runs[count++] = run;
  }
  runs.resize(count);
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
