#include "host/regions/rules.hpp"

#include <algorithm>

namespace shadowcut {
namespace {

void flip_small_regions(Runs& runs, float share, MotionClass from, MotionClass to) {
  Components components = find_components(runs);
  int largest = 0;
  for (const Region& region : components.regions) largest = std::max(largest, region.kind == from ? region.area : 0);
  for (Region& region : components.regions) {
    if (region.kind == from && region.area < static_cast<double>(share) * largest) region.kind = to;
  }
  relabel(runs, components);
}

}  // namespace

void apply_size_rule(Runs& runs, float share) {
  if (share <= 0) return;
  flip_small_regions(runs, share, MotionClass::shadow, MotionClass::object);
  flip_small_regions(runs, share, MotionClass::object, MotionClass::shadow);
}

void apply_border_rule(Runs& runs, float share) {
  if (share >= 1) return;
  // For each shadow pixel: its count of shadow 4-neighbours, and a flag for an object one.
  constexpr std::uint8_t kTouchesObject = 8;
  std::vector<std::size_t> first(runs.size());
  std::vector<std::uint8_t> pixels;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].kind != MotionClass::shadow) continue;
    first[i] = pixels.size();
    pixels.resize(pixels.size() + runs[i].length(), 2);
    --pixels[first[i]];
    --pixels.back();
  }
  const auto note = [&](int i, const Run& other) {
    const Run& run = runs[i];
    if (run.kind != MotionClass::shadow) return;
    const int reach = run.y == other.y ? 1 : 0;
    for (int x = std::max(run.begin, other.begin - reach); x < std::min(run.end, other.end + reach); ++x) {
      std::uint8_t& pixel = pixels[first[i] + (x - run.begin)];
      if (other.kind == MotionClass::shadow) ++pixel;
      if (other.kind == MotionClass::object) pixel |= kTouchesObject;
    }
  };
  for_each_touch(runs, Connectivity::four, [&](int a, int b) {
    note(a, runs[b]);
    note(b, runs[a]);
  });

  Components components = find_components(runs);
  std::vector<int> border(components.regions.size());
  std::vector<int> touching(components.regions.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].kind != MotionClass::shadow) continue;
    for (const std::uint8_t pixel : std::span(pixels).subspan(first[i], runs[i].length())) {
      border[components.of_run[i]] += static_cast<int>(pixel != 4);
      touching[components.of_run[i]] += static_cast<int>(pixel >= kTouchesObject);
    }
  }
  for (std::size_t r = 0; r < border.size(); ++r) {
    if (touching[r] > static_cast<double>(share) * border[r]) components.regions[r].kind = MotionClass::object;
  }
  relabel(runs, components);
}

void apply_rules(Runs& runs, const RegionRules& rules) {
  apply_size_rule(runs, rules.size_share);
  apply_border_rule(runs, rules.border_share);
}

}  // namespace shadowcut
