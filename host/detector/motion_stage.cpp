#include "host/detector/motion_stage.hpp"

#include "kernels/noise.hpp"

namespace shadowcut {
namespace {

ActiveTile active_tile(int job, Grid grid, int index, std::uint64_t segments, const std::vector<int>& numbers) {
  const int column = index % grid.tiles_across();
  const int row = index / grid.tiles_across();
  ActiveTile tile{};
  tile.job = job;
  tile.x = column * kTile;
  tile.y = row * kTile;
  for (; segments != 0; segments &= segments - 1)
    tile.segments[tile.segment_count++] = static_cast<std::uint8_t>(std::countr_zero(segments));
  tile.top = tile.segments[0] / 2 / 8 * 8;
  tile.bottom = round_up(tile.segments[tile.segment_count - 1] / 2 + 1, 8);
  for (int n = 0; n < 9; ++n) {
    const int y = row + n / 3 - 1;
    const int x = column + n % 3 - 1;
    const bool inside = y >= 0 && y < grid.tiles_down() && x >= 0 && x < grid.tiles_across();
    tile.neighbours[n] = inside ? numbers[y * grid.tiles_across() + x] : -1;
  }
  return tile;
}

}  // namespace

MotionStage::MotionStage(Device& device, Pool& pool, StageClock& clock)
    : device_(&device),
      pool_(&pool),
      clock_(&clock),
      conversions_(device),
      jobs_(device),
      alignments_(device),
      segments_(device),
      tiles_(device) {}

void MotionStage::start(std::span<Task> tasks) {
  std::size_t tiles = 0;
  std::size_t conversion_count = tasks.size();
  for (const Task& task : tasks) {
    tiles += task.grid.tiles();
    conversion_count += task.background == nullptr ? 1 : 0;
  }
  auto conversion = conversions_.resize(conversion_count).begin();
  const std::span<FrameJob> jobs = jobs_.resize(tasks.size());
  alignments_.resize(tasks.size());
  segments_.resize(tiles);
  patches_.reserve(*device_, tasks.size() * kMaxPatches);
  planes_.clear();

  std::uint64_t* segments = segments_.on_device();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    const Grid grid = task.grid;
    // Two planes of pixels and one of bytes, whose padding stays zero from one frame of this size to the next.
    auto* planes = static_cast<Pixel*>(
        planes_.emplace_back(pool_->take(grid.elements() * (2 * sizeof(Pixel) + 1), Memory::device, grid)).get());
    FrameJob& job = jobs[i] = FrameJob{};
    job.source = task.source;
    job.scale = task.scale;
    job.grid = grid;
    job.roi = task.roi;
    job.foreground = task.foreground;
    job.learns = task.lesson.has_value();
    job.is_young = task.is_young;
    job.may_restart = task.may_restart;
    job.frame = planes + grid.origin();
    job.reference = job.frame + grid.elements();
    job.surprise = reinterpret_cast<std::uint8_t*>(planes + 2 * grid.elements()) + grid.origin();
    job.patches = patches_.data() + i * kMaxPatches;
    job.alignment = alignments_.on_device() + i;
    job.moving_segments = std::exchange(segments, segments + grid.tiles());
    job.mask = task.mask;
    job.scores = task.scores;
    job.shadow_value = task.shadow_value;
    *conversion++ = {task.source, task.scale, grid, job.frame, 0, 0};
    if (task.background == nullptr) {
      *conversion++ = {task.given_background,
                       task.scale,
                       grid,
                       job.reference,
                       task.given_noise ? ~kColourBits : 0,
                       task.given_noise ? 0 : kUnknownNoise};
    } else {
      job.background = task.background->planes().image;
      job.last_gain = lightness(task.background->tone.gain * 128 + task.background->tone.offset) / 128;
      job.last_gain = std::max(job.last_gain, 0.1F);
    }
  }
  device_->run(Convert{conversions_.upload()}, extent_of(conversions_.host(), [](const ConvertJob& job) {
                 return Convert::tiles(job.grid, job.scale);
               }));
  clock_->book("convert");
  const int count = static_cast<int>(tasks.size());
  device_->run(TrackPatches{jobs_.upload()}, {kMaxPatches, count});
  device_->run(Align{jobs_.on_device()}, {1, count});
  clock_->book("align");
}

void MotionStage::read_alignments(std::span<Task> tasks) {
  alignments_.download();
  device_->finish();
  for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].alignment = alignments_.host()[i];
}

void MotionStage::align(std::span<Task> tasks) {
  start(tasks);
  read_alignments(tasks);
}

Motion MotionStage::find_motion(std::span<Task> tasks) {
  start(tasks);
  device_->run(Subtract{jobs_.on_device()}, extent_of(tasks, [](const Task& task) { return task.grid.strips(); }));
  device_->run(FindMotion{jobs_.on_device()}, extent_of(tasks, [](const Task& task) { return task.grid.tiles(); }));
  segments_.download();
  read_alignments(tasks);
  list_tiles(tasks);
  const Motion motion{jobs_.on_device(), tiles_.upload(), first_tiles_.back(),
                      segment_count_,    jobs_.host(),    tiles_.host()};
  clock_->book("motion");
  return motion;
}

void MotionStage::list_tiles(std::span<Task> tasks) {
  std::span<const std::uint64_t> segments = segments_.host();
  const std::span<ActiveTile> tiles = tiles_.resize(segments.size() - std::ranges::count(segments, 0U));
  first_tiles_.assign(1, 0);
  segment_count_ = 0;
  std::vector<int> numbers;
  for (int job = 0; job < std::ssize(tasks); ++job) {
    const Grid grid = tasks[job].grid;
    int count = first_tiles_.back();
    numbers.resize(grid.tiles());
    for (int i = 0; i < grid.tiles(); ++i) numbers[i] = segments[i] != 0 ? count++ : -1;
    const int first_segment = segment_count_;
    for (int i = 0; i < grid.tiles(); ++i) {
      if (numbers[i] < 0) continue;
      ActiveTile& tile = tiles[numbers[i]] = active_tile(job, grid, i, segments[i], numbers);
      tile.first_segment = std::exchange(segment_count_, segment_count_ + tile.segment_count);
    }
    tasks[job].moving_share =
        std::min(1.0, static_cast<double>(segment_count_ - first_segment) * kSegment / grid.pixels());
    first_tiles_.push_back(count);
    segments = segments.subspan(grid.tiles());
  }
}

std::span<const ActiveTile> MotionStage::tiles_of(std::size_t task) const {
  return tiles_.host().subspan(first_tiles_[task], first_tiles_[task + 1] - first_tiles_[task]);
}

}  // namespace shadowcut
