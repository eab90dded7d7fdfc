#pragma once

#include "host/detector/even_sample.hpp"
#include "host/detector/pipeline.hpp"

namespace shadowcut {

/// Gathers frames of one size, and makes a first background from them.
class Seeder {
 public:
  Seeder(Pipeline& pipeline, int scale, Grid grid);

  /// The frame is asked for only if it is one of those kept.
  void offer(const std::function<Source()>& frame);
  [[nodiscard]] std::size_t size() const { return samples_.items.size(); }

  std::unique_ptr<Background> finish();

 private:
  void start(Background& background, std::span<const Task> tasks);
  std::vector<Task> align_to(std::size_t anchor, Background& background);
  void refine(std::span<const Task> tasks, const Lesson& lesson);

  Pipeline* pipeline_;
  int scale_;
  Grid grid_;
  EvenSample<Planes<Pixel>> samples_;
};

}  // namespace shadowcut
