#include "host/detector/pipeline.hpp"

#include <map>

#include "host/regions/tidy.hpp"

namespace shadowcut {
namespace {

/// The model keeps its own exposure until the frames' is this far from it. Taking in every small estimate would let
/// their errors add up under objects.
bool is_far_from_neutral(const Tone& tone) {
  const Colour change = tone.gain * 128 + tone.offset - Colour{128, 128, 128};
  return std::max({std::abs(change.r), std::abs(change.g), std::abs(change.b)}) > 16;
}

/// Flicker matters only where it is a ghost.
void drop_flicker(Runs& runs) {
  std::erase_if(runs, [](const Run& run) { return run.kind == MotionClass::flicker && run.cover != Cover::ghost; });
}

}  // namespace

Pipeline::Pipeline(Device& device, Workers& workers, const Options& options)
    : device_(&device),
      workers_(&workers),
      rules_(options.model.data().rules),
      bias_(options.bias),
      pool_(device),
      clock_(device, options.profile),
      motion_(device, pool_, clock_),
      classifier_(device, options.model.data()),
      masks_(device, options.min_area_px),
      verdicts_(device),
      lessons_(device) {}

void Pipeline::run(std::span<Task> tasks) {
  judge(tasks);
  std::vector<Labelling> labellings(tasks.size());
  workers_->for_each(static_cast<int>(tasks.size()), [&](int i) {
    labellings[i] = label(tasks[i], runs_of(motion_.tiles_of(i), verdicts_.host().data()));
  });
  clock_.book("regions");
  masks_.paint(tasks, labellings, motion_.jobs());
  clock_.book("mask");
  learn(tasks);
  clock_.book("learn");
  masks_.finish(tasks, labellings, motion_.jobs());
}

void Pipeline::judge(std::span<Task> tasks) {
  const Motion motion = motion_.find_motion(tasks);
  const float* scores = classifier_.score(motion, clock_);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    const FrameJob& job = motion_.jobs().host()[i];
    if (task.scores.data != nullptr)
      device_->clear(task.scores.data, task.scores.pitch_bytes, task.source.width, task.source.height);
    for (const auto& [canvas, plane] :
         {std::pair(task.working_frame, job.frame), std::pair(task.working_background, job.reference)}) {
      if (canvas.data == nullptr) continue;
      device_->copy(canvas.data, canvas.pitch_bytes, plane, task.grid.pitch() * sizeof(Pixel),
                    task.grid.width * sizeof(Pixel), task.grid.height);
    }
  }
  verdicts_.resize(motion.packed_pixels());
  device_->run(Judge{motion.jobs, motion.tiles, scores, bias_, verdicts_.on_device()}, {motion.tile_count});
  verdicts_.download();
  device_->finish();
}

Labelling Pipeline::label(const Task& task, Runs runs) const {
  const bool is_raw = task.foreground.data == nullptr;
  if (is_raw && task.background != nullptr && !task.background->fixed) judge_outlines(runs);
  drop_flicker(runs);
  if (is_raw) drop_specks(runs);
  apply_rules(runs, rules_);
  if (is_raw) fill_holes(runs, task.grid);
  drop_flicker(runs);
  Components components = find_components(runs);
  return {std::move(runs), std::move(components)};
}

void Pipeline::learn(std::span<Task> tasks) {
  // A camera's lessons must follow one another, so each launch takes at most one of each camera.
  std::vector<std::vector<LearnJob>> rounds;
  std::map<const Background*, std::size_t> taken;
  std::size_t count = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    if (!task.lesson || task.alignment.lost) continue;
    const Lesson& lesson = *task.lesson;
    Background& background = *task.background;
    const bool rebases =
        lesson.publishes && lesson.may_rebase && !background.fixed && is_far_from_neutral(task.alignment.tone);
    if (lesson.publishes && lesson.may_rebase) background.tone = rebases ? Tone{} : task.alignment.tone;
    const std::size_t round = taken[&background]++;
    rounds.resize(std::max(rounds.size(), round + 1));
    rounds[round].push_back({task.grid, motion_.jobs().host()[i].frame, task.alignment, background.planes(),
                             lesson.colour_rate, lesson.noise_rate, lesson.hold_step, lesson.ghost_step,
                             background.fixed, rebases, lesson.publishes});
    ++count;
  }
  if (count == 0) return;
  device_->run(MarkCover{motion_.jobs().on_device()},
               extent_of(tasks, [](const Task& task) { return task.grid.strips(); }));
  auto next = lessons_.resize(count).begin();
  for (const auto& round : rounds) next = std::ranges::copy(round, next).out;
  const LearnJob* jobs = lessons_.upload();
  for (const auto& round : rounds) {
    device_->run(Learn{jobs}, extent_of(round, [](const LearnJob& job) { return job.grid.strips(); }));
    jobs += round.size();
  }
}

}  // namespace shadowcut
