#include "host/detector/seeder.hpp"

#include "host/detector/source.hpp"

namespace shadowcut {
namespace {

/// Fewer for frames so large that they would take more than about 400 MB.
std::size_t most_samples(Grid grid) { return std::clamp(100'000'000 / grid.pixels(), 8, kMaxSeedFrames); }

/// Moves the background to the middle of the shake, so that the search reaches equally far each way.
void centre_shifts(std::vector<Task>& tasks) {
  for (const auto terms : {&Alignment::shift_x, &Alignment::shift_y}) {
    for (int k = 0; k < 3; ++k) {
      std::vector<float> values(tasks.size());
      std::ranges::transform(tasks, values.begin(), [&](const Task& task) { return (task.alignment.*terms)[k]; });
      std::ranges::sort(values);
      for (Task& task : tasks) (task.alignment.*terms)[k] -= values[values.size() / 2];
    }
  }
}

}  // namespace

Seeder::Seeder(Pipeline& pipeline, int scale, Grid grid) : pipeline_(&pipeline), scale_(scale), grid_(grid) {}

void Seeder::offer(const std::function<Source()>& frame) {
  samples_.offer(most_samples(grid_), [&] {
    Device& device = pipeline_->device();
    Planes<Pixel> sample(device, grid_);
    DeviceArray<ConvertJob> job;
    job.assign(device, std::array{ConvertJob{frame(), scale_, grid_, sample[0], 0, 0}});
    device.run(Convert{job.data()}, {Convert::tiles(grid_, scale_)});
    device.finish();
    return sample;
  });
}

void Seeder::start(Background& background, std::span<const Task> tasks) {
  std::vector<LearnJob> frames(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    frames[i].grid = grid_;
    frames[i].frame = reinterpret_cast<const Pixel*>(tasks[i].source.planes[0].data);
    frames[i].alignment = tasks[i].alignment;
    frames[i].planes = background.planes();
  }
  Device& device = pipeline_->device();
  DeviceArray<LearnJob> jobs;
  device.run(StartBackground{jobs.assign(device, frames), static_cast<int>(frames.size())},
             {grid_.tiles_across(), grid_.height});
  device.finish();
}

/// Starts the background from one sample, and returns it and the later ones that show the same scene.
std::vector<Task> Seeder::align_to(std::size_t anchor, Background& background) {
  std::vector<Task> tasks;
  for (std::size_t i = anchor; i < size(); ++i) {
    Task task;
    task.source = source_of(
        ImageView::of(samples_.items[i][0], grid_.width, grid_.height, grid_.at(1, 0) * 4, PixelFormat::rgba));
    task.grid = grid_;
    task.background = &background;
    if (i == anchor) {
      start(background, {&task, 1});
    } else {
      pipeline_->motion().align({&task, 1});
    }
    if (!task.alignment.lost) tasks.push_back(task);
  }
  return tasks;
}

void Seeder::refine(std::span<const Task> tasks, const Lesson& lesson) {
  for (Task task : tasks) {
    task.lesson = lesson;
    task.may_restart = task.is_young = true;
    pipeline_->run({&task, 1});
  }
}

std::unique_ptr<Background> Seeder::finish() {
  auto background = std::make_unique<Background>(pipeline_->device(), grid_);
  std::vector<Task> tasks = align_to(0, *background);
  // A first frame that is like no other, such as a black one, is no guide.
  if (tasks.size() == 1 && size() > 2) tasks = align_to(1, *background);
  if (tasks.size() == 1) return background;

  centre_shifts(tasks);
  start(*background, tasks);
  // The median holds whoever stood still for most of the time. Three frames that agree heal such a ghost; fewer
  // may be a passer-by. Each frame also teaches noise where nothing covers the pixel, and the way back ends in the
  // light of the first frame.
  Lesson lesson{.hold_step = 1e-4F, .ghost_step = 0.5F, .publishes = true, .may_rebase = false};
  refine(tasks, lesson);
  std::ranges::reverse(tasks);
  lesson.colour_rate = 0.1F;
  refine(tasks, lesson);
  return background;
}

}  // namespace shadowcut
