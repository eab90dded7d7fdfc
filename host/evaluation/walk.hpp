// Going through a scene's labelled frames under a protocol.
#pragma once

#include "host/evaluation/labels.hpp"

namespace shadowcut {

/// Calls `visit(frame, labels)` for every frame up to the last labelled one. The labels may be empty.
void walk_frames(const Scene& scene, LabelReader& labels,
                 const std::function<void(const Frame&, const cv::Mat&)>& visit);

/// Calls `visit(labels, result)` for each labelled frame. Returns how the labels were read.
std::string walk_results(const Scene& scene, const EvaluateOptions& options, bool working_images,
                         const std::function<void(const cv::Mat&, const Result&)>& visit);

/// Labels 50, 170 and 255.
cv::Mat foreground_of(const cv::Mat& labels);

}  // namespace shadowcut
