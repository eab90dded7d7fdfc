#pragma once

#include "host/detector/pool.hpp"
#include "host/detector/task.hpp"
#include "host/models/classifier.hpp"

namespace shadowcut {

/// From a batch of input frames to the list of the tiles in which something moves.
class MotionStage {
 public:
  MotionStage(Device& device, Pool& pool, StageClock& clock);

  /// Converts and aligns the frames, and sets each task's alignment.
  void align(std::span<Task> tasks);
  /// Goes on to the moving tiles. They are packed in reading order, which depends on the frames alone.
  Motion find_motion(std::span<Task> tasks);

  /// The last batch's jobs. A later stage may fill in its own fields and upload them again.
  Mirror<FrameJob>& jobs() { return jobs_; }
  [[nodiscard]] std::span<const ActiveTile> tiles_of(std::size_t task) const;

 private:
  void start(std::span<Task> tasks);
  void read_alignments(std::span<Task> tasks);
  void list_tiles(std::span<Task> tasks);

  Device* device_;
  Pool* pool_;
  StageClock* clock_;
  std::vector<std::shared_ptr<void>> planes_;
  Mirror<ConvertJob> conversions_;
  Mirror<FrameJob> jobs_;
  Mirror<Alignment> alignments_;
  Mirror<std::uint64_t> segments_;
  Mirror<ActiveTile> tiles_;
  DeviceArray<PatchMatch> patches_;
  std::vector<int> first_tiles_;
  int segment_count_ = 0;
};

/// A launch of `count(item)` tiles for each item.
template <class Items, class Count>
Extent extent_of(const Items& items, Count count) {
  Extent extent{0, static_cast<int>(items.size())};
  for (const auto& item : items) extent.tiles = std::max(extent.tiles, count(item));
  return extent;
}

}  // namespace shadowcut
