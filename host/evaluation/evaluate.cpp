#include <fmt/core.h>

#include <algorithm>

#include "host/evaluation/details.hpp"
#include "host/evaluation/walk.hpp"
#include "host/opencv/rgba.hpp"

namespace shadowcut {

SceneScore evaluate(const Scene& scene, const EvaluateOptions& options) {
  SceneScore score;
  score.scene = scene;
  Details details;
  const auto add = [&](const Frame& frame, const ImageView& mask, const cv::Mat& labels,
                       const std::function<cv::Mat()>& picture) {
    Counts counts;
    counts.add(mask, view_of(labels, PixelFormat::grey));
    score.counts += counts;
    ++score.frames;
    if (options.details) details.add(frame.number, counts, mat_of(mask), labels, picture);
    if (options.on_frame) options.on_frame(frame.number, counts);
  };
  if (options.subtractor) {
    LabelReader reader(scene, options.frames);
    RgbaConverter rgba;
    walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
      cv::Mat picture = rgba(frame.view);
      const ImageView mask = options.subtractor(view_of(picture, PixelFormat::rgba));
      if (!labels.empty()) add(frame, mask, labels, [&] { return picture; });
    });
  } else if (!options.masks.empty()) {
    LabelReader reader(scene, options.frames);
    MaskReader masks(options.masks, scene.input, MaskReader::Numbers::frames);
    RgbaConverter rgba;
    walk_frames(scene, reader, [&](const Frame& frame, const cv::Mat& labels) {
      if (labels.empty()) return;
      const cv::Mat mask = masks.read(frame.number, labels.size());
      if (mask.empty())
        throw FileError(
            fmt::format("{} has no mask for frame {}, which is scored", options.masks.string(), frame.number));
      add(frame, view_of(mask, PixelFormat::grey), labels, [&] { return rgba(frame.view); });
    });
  } else {
    walk_results(scene, options, options.details, [&](const Frame& frame, const cv::Mat& labels, const Result& result) {
      add(frame, result.mask.view(), labels, [&] { return mat_of(result.working_frame.view()); });
      score.scale = result.scale;
    });
    score.trained_on = std::ranges::count(options.detector.model.trained_on(), scene.name) > 0;
  }
  details.hand_to(score);
  return score;
}

}  // namespace shadowcut
