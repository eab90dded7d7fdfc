#include "host/evaluation/walk.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "host/detector/even_sample.hpp"
#include "host/opencv/rgba.hpp"

namespace shadowcut {

cv::Mat labelled_background(const Scene& scene, const LabelVisitor& visit) {
  constexpr std::size_t kMostBytes = std::size_t{256} << 20;
  constexpr std::size_t kMostFrames = 256;
  EvenSample<std::pair<cv::Mat, cv::Mat>> sample;
  RgbaConverter rgba;
  LabelReader reader(scene, {});
  walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
    if (labels.empty()) return;
    if (visit) visit(frame, labels);
    sample.offer(std::min(kMostFrames, kMostBytes / (5 * labels.total())),
                 [&] { return std::pair(rgba(frame.view), labels); });
  });
  cv::Mat background(sample.items.front().first.size(), CV_8UC4);
  std::vector<std::uint8_t> levels;
  for (int pixel = 0; pixel < static_cast<int>(background.total()); ++pixel) {
    const bool ever_static =
        std::ranges::any_of(sample.items, [&](const auto& item) { return item.second.data[pixel] == kLabelStatic; });
    for (int at = 4 * pixel; at < 4 * pixel + 3; ++at) {
      levels.clear();
      for (const auto& [frame, labels] : sample.items) {
        if (!ever_static || labels.data[pixel] == kLabelStatic) levels.push_back(frame.data[at]);
      }
      const auto middle = levels.begin() + std::ssize(levels) / 2;
      std::ranges::nth_element(levels, middle);
      background.data[at] = *middle;
    }
  }
  return background;
}

Result process_given(Detector& detector, const Frame& frame, const cv::Mat& labels, const cv::Mat& background,
                     bool working_images) {
  const cv::Mat foreground = foreground_of(labels);
  return detector.process(frame.view, {.background = view_of(background, PixelFormat::rgba),
                                       .foreground = view_of(foreground, PixelFormat::grey),
                                       .working_images = working_images});
}

cv::Mat foreground_of(const cv::Mat& labels) { return (labels != kLabelStatic) & (labels != kLabelOutside); }

void walk_frames(const Scene& scene, LabelReader& labels, const LabelVisitor& visit) {
  VideoReader input(scene.input);
  std::int64_t frames = 0;
  for (std::optional<Frame> frame; frames < labels.last_frame() && (frame = input.read()); ++frames) {
    visit(*frame, labels.read(frame->number, {frame->view.width, frame->view.height}));
  }
  if (!input.damage().empty()) throw FileError(input.damage());
  labels.finish(frames);
}

std::string walk_results(const Scene& scene, const EvaluateOptions& options, bool working_images,
                         const std::function<void(const Frame&, const cv::Mat&, const Result&)>& visit) {
  LabelReader reader(scene, options.frames);
  if (options.protocol == Protocol::given) {
    Detector detector(options.detector);
    const cv::Mat background = labelled_background(scene);
    walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
      if (!labels.empty()) visit(frame, labels, process_given(detector, frame, labels, background, working_images));
    });
    return reader.describe();
  }
  DetectJob job;
  job.parts = {scene.input};
  job.options = options.detector;
  job.frames.last = reader.last_frame();
  job.live = options.live;
  job.working_images = working_images;
  job.on_frame = [&](const Frame& frame, const Result& result) {
    const cv::Mat labels = reader.read(frame.number, {frame.view.width, frame.view.height});
    if (!labels.empty()) visit(frame, labels, result);
  };
  const DetectSummary summary = detect(job);
  if (!summary.damage.empty()) throw FileError(summary.damage);
  reader.finish(summary.frames);
  return reader.describe();
}

}  // namespace shadowcut
