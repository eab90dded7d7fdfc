#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "host/evaluation/page.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

Rehearsal rehearse(const Scene& scene, int count, const TrainOptions& options) {
  if (count < 1) throw ArgumentError(fmt::format("cannot train on {} frames; use 1 or more", count));
  Rehearsal rehearsal{scene.name};
  EvaluateOptions scoring{options.detector, options.protocol, options.frames, options.live};
  std::vector<std::pair<std::int64_t, Counts>> scored;
  scoring.on_frame = [&](std::int64_t frame, const Counts& counts) { scored.emplace_back(frame, counts); };
  const auto on_the_others = [&] {
    Counts sum;
    for (const auto& [frame, counts] : std::exchange(scored, {})) {
      if (!std::ranges::binary_search(rehearsal.frames, frame)) sum += counts;
    }
    return sum;
  };

  rehearsal.trained_on = evaluate(scene, scoring).trained_on;
  std::vector<std::int64_t> with_objects;
  for (const auto& [frame, counts] : scored) {
    if (counts.xi()) with_objects.push_back(frame);
  }
  if (std::ssize(with_objects) <= count) {
    throw FileError(fmt::format("{} marks objects in {} frames, which leaves none to score after training on {}",
                                scene.labels.string(), with_objects.size(), count));
  }
  for (std::int64_t i = 0; i < count; ++i)
    rehearsal.frames.push_back(with_objects[(2 * i + 1) * std::ssize(with_objects) / count / 2]);
  rehearsal.before = on_the_others();

  Scene few = scene;
  few.only_frames = rehearsal.frames;
  const auto start = std::chrono::steady_clock::now();
  scoring.detector.model = train({few}, options);
  rehearsal.training_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  evaluate(scene, scoring);
  rehearsal.after = on_the_others();
  return rehearsal;
}

std::string rehearsal_table(const std::vector<Rehearsal>& rehearsals) {
  Table table{.header = {"scene", "F before", "F after", "error removed %", "training s"}};
  const auto add = [&](const std::string& name, const std::array<double, 4>& values) {
    table.rows.push_back({name, as_share(values[0]), as_share(values[1]), fmt::format("{:.1f}", 100 * values[2]),
                          fmt::format("{:.1f}", values[3])});
  };
  std::array<double, 4> means{};
  for (const Rehearsal& rehearsal : rehearsals) {
    const double before = rehearsal.before.f_measure().value_or(0);
    const double after = rehearsal.after.f_measure().value_or(0);
    const std::array values{before, after, before < 1 ? (after - before) / (1 - before) : 0,
                            rehearsal.training_seconds};
    add(rehearsal.name + (rehearsal.trained_on ? " *" : ""), values);
    if (rehearsal.trained_on) table.note = "* the starting model was trained on this scene";
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += values[i] / static_cast<double>(rehearsals.size());
  }
  if (rehearsals.size() > 1) add("mean", means);
  return table.text();
}

}  // namespace shadowcut
