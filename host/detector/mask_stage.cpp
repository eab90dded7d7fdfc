#include "host/detector/mask_stage.hpp"

namespace shadowcut {
namespace {

std::uint8_t label_of(MotionClass kind) {
  if (kind == MotionClass::object) return kObject;
  return kind == MotionClass::shadow ? kShadow : kBackground;
}

/// A run covers the background even where its region is too small for the user.
PaintRun paint_run(const Run& run, int region, MotionClass shown) {
  const Pixel cover = (run.cover == Cover::held ? kCoveredBit : 0) | (run.cover == Cover::ghost ? kGhostBit : 0);
  return {static_cast<std::int16_t>(run.begin), static_cast<std::int16_t>(run.end), label_of(shown),
          static_cast<std::uint8_t>(cover >> 24), region};
}

void list_blobs(Task& task, const Labelling& labelling, const Tally* tallies, int min_area_px) {
  const std::vector<Region>& regions = labelling.components.regions;
  std::vector<double> chances(regions.size());
  for (std::size_t i = 0; i < labelling.runs.size(); ++i)
    chances[labelling.components.of_run[i]] += labelling.runs[i].chance_sum;
  for (std::size_t r = 0; r < regions.size(); ++r) {
    const Tally& tally = tallies[r];
    const int area = static_cast<int>(tally.area);
    if (area < std::max(min_area_px, 1)) continue;
    const bool is_object = regions[r].kind == MotionClass::object;
    const auto chance = static_cast<float>(chances[r] / (255.0 * regions[r].area));
    (is_object ? task.objects : task.shadows)
        .push_back({{tally.left, tally.top, tally.right - tally.left, tally.bottom - tally.top},
                    area,
                    static_cast<double>(tally.sum_x) / area,
                    static_cast<double>(tally.sum_y) / area,
                    is_object ? chance : 1 - chance});
  }
}

}  // namespace

MaskStage::MaskStage(Device& device, int min_area_px)
    : device_(&device), min_area_px_(min_area_px), runs_(device), row_starts_(device), tallies_(device) {}

void MaskStage::paint(std::span<Task> tasks, std::span<const Labelling> labellings, Mirror<FrameJob>& jobs) {
  std::size_t run = 0;
  std::size_t row = 0;
  std::size_t region = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    run += labellings[i].runs.size();
    row += tasks[i].grid.height + 1;
    region += labellings[i].components.regions.size();
  }
  const std::span<PaintRun> runs = runs_.resize(std::exchange(run, 0));
  const std::span<std::int32_t> row_starts = row_starts_.resize(std::exchange(row, 0));
  std::ranges::fill(tallies_.resize(std::exchange(region, 0)), Tally{});

  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    const auto& [own, components] = labellings[i];
    FrameJob& job = jobs.host()[i];
    job.runs = runs_.on_device() + run;
    job.row_starts = row_starts_.on_device() + row;
    job.tallies = tallies_.on_device() + std::exchange(region, region + components.regions.size());
    int next = 0;
    for (int y = 0; y <= task.grid.height; ++y) {
      row_starts[row++] = next;
      for (; next < std::ssize(own) && own[next].y == y; ++next) {
        runs[run++] = paint_run(own[next], components.of_run[next], components.regions[components.of_run[next]].kind);
      }
    }
    if (task.mask.data != nullptr)
      device_->clear(task.mask.data, task.mask.pitch_bytes, task.source.width, task.source.height);
  }
  runs_.upload();
  row_starts_.upload();
  tallies_.upload();
  device_->run(PaintMask{jobs.upload()}, extent_of(tasks, [](const Task& task) { return task.grid.tiles(); }));
  tallies_.download();
}

/// A region's exact area is known only once it is painted. A given foreground keeps all its pixels.
bool MaskStage::drop_small_regions(std::span<const Task> tasks, std::span<Labelling> labellings) {
  bool dropped = false;
  auto tally = tallies_.host().begin();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (Region& region : labellings[i].components.regions) {
      const auto area = static_cast<int>(tally++->area);
      if (area == 0 || area >= min_area_px_ || tasks[i].foreground.data != nullptr) continue;
      region.kind = MotionClass::flicker;
      dropped = true;
    }
  }
  return dropped;
}

void MaskStage::finish(std::span<Task> tasks, std::span<Labelling> labellings, Mirror<FrameJob>& jobs) {
  for (device_->finish(); drop_small_regions(tasks, labellings); device_->finish()) paint(tasks, labellings, jobs);
  const Tally* tallies = tallies_.host().data();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    list_blobs(tasks[i], labellings[i], tallies, min_area_px_);
    tallies += labellings[i].components.regions.size();
  }
}

}  // namespace shadowcut
