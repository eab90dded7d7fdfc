#include "host/training/example.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "host/detector/source.hpp"
#include "host/evaluation/walk.hpp"
#include "host/opencv/mats.hpp"
#include "host/training/trainer.hpp"

namespace shadowcut {
namespace {

/// Throws unless some pixel has one of the labels.
void require_class(const std::vector<std::vector<Example>>& examples, const std::vector<Scene>& scenes,
                   std::initializer_list<std::uint8_t> labels, const char* name) {
  const auto is_marked = [&](const Example& example) {
    return std::ranges::any_of(labels,
                               [&](std::uint8_t label) { return cv::countNonZero(example.labels == label) > 0; });
  };
  if (std::ranges::any_of(examples, [&](const auto& scene) { return std::ranges::any_of(scene, is_marked); })) return;
  throw FileError(fmt::format("the labels in {}{} mark no {}; training needs two classes",
                              scenes.front().labels.string(), scenes.size() > 1 ? " and the others" : "", name));
}

}  // namespace

void offer_example(EvenSample<Example>& sample, std::size_t most_bytes, Protocol protocol, const cv::Mat& labels,
                   const Result& result) {
  const cv::Mat frame = mat_of(result.working_frame.view());
  constexpr std::size_t kBytesPerPixel = 10;
  sample.offer(std::max<std::size_t>(most_bytes / (kBytesPerPixel * frame.total()), 8), [&] {
    Example example{frame.clone(), mat_of(result.working_background.view()).clone(), {}, {}};
    cv::resize(labels(cv::Rect({}, frame.size() * result.scale) & cv::Rect({}, labels.size())), example.labels,
               frame.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    if (protocol == Protocol::given) example.foreground = foreground_of(example.labels);
    return example;
  });
}

std::vector<Example> examples_of(const Scene& scene, const EvaluateOptions& options, std::size_t most_bytes,
                                 std::string* note) {
  EvenSample<Example> sample;
  const std::string read =
      walk_results(scene, options, true, [&](const Frame&, const cv::Mat& labels, const Result& result) {
        offer_example(sample, most_bytes, options.protocol, labels, result);
      });
  if (note != nullptr) *note = read;
  return std::move(sample.items);
}

Task task_for(const Example& example, Loans& loans) {
  Task task;
  task.source = loans.source(view_of(example.frame, PixelFormat::rgba));
  task.grid = {example.frame.cols, example.frame.rows};
  task.given_background = loans.source(view_of(example.background, PixelFormat::rgba));
  task.given_noise = true;
  if (!example.foreground.empty()) task.foreground = loans.stencil(view_of(example.foreground, PixelFormat::grey));
  return task;
}

std::vector<std::vector<Example>> scene_examples(const std::vector<Scene>& scenes, const TrainOptions& options,
                                                 std::size_t most_bytes) {
  std::vector<std::vector<Example>> all;
  for (const Scene& scene : scenes) {
    std::string note;
    all.push_back(examples_of(scene, {options.detector, options.protocol, options.frames, options.live},
                              most_bytes / scenes.size(), &note));
    report(options, note);
  }
  require_class(all, scenes, {kLabelStatic, kLabelShadow}, "background or shadow");
  return all;
}

void check_classes(const std::vector<std::vector<Example>>& examples, const std::vector<Scene>& scenes,
                   bool needs_shadows) {
  require_class(examples, scenes, {kLabelObject}, "moving object");
  if (needs_shadows) require_class(examples, scenes, {kLabelShadow}, "shadow");
}

cv::Mat with_motion(Pipeline& pipeline, const Example& example) {
  Loans loans(pipeline.device(), pipeline.pool());
  Task task = task_for(example, loans);
  const FrameJob& job = pipeline.motion().find_motion({&task, 1}).host_jobs[0];
  cv::Mat frame(example.frame.size(), CV_8UC4);
  pipeline.device().copy(frame.data, frame.step, job.frame, job.grid.pitch() * sizeof(Pixel), frame.step, frame.rows);
  return frame;
}

}  // namespace shadowcut
