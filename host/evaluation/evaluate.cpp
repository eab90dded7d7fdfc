#include <fmt/core.h>

#include <algorithm>

#include "host/evaluation/walk.hpp"
#include "host/opencv/rgba.hpp"

namespace shadowcut {

SceneScore evaluate(const Scene& scene, const EvaluateOptions& options) {
  SceneScore score;
  score.scene = scene;
  const auto add = [&](const ImageView& mask, const cv::Mat& labels) {
    score.counts.add(mask, view_of(labels, PixelFormat::grey));
    ++score.frames;
  };
  if (options.subtractor) {
    LabelReader reader(scene, options.frames);
    RgbaConverter rgba;
    walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
      const ImageView mask = options.subtractor(view_of(rgba(frame.view), PixelFormat::rgba));
      if (!labels.empty()) add(mask, labels);
    });
  } else if (!options.masks.empty()) {
    LabelReader reader(scene, options.frames);
    MaskReader masks(options.masks, {});
    walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
      if (labels.empty()) return;
      const cv::Mat mask = masks.read(frame.number, labels.size());
      if (mask.empty())
        throw FileError(
            fmt::format("{} has no mask for frame {}, which is scored", options.masks.string(), frame.number));
      add(view_of(mask, PixelFormat::grey), labels);
    });
  } else {
    walk_results(scene, options, false, [&](const cv::Mat& labels, const Result& result) {
      add(result.mask.view(), labels);
      score.scale = result.scale;
    });
    score.trained_on = std::ranges::count(options.detector.model.trained_on(), scene.name) > 0;
  }
  return score;
}

}  // namespace shadowcut
