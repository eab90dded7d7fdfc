// Going through a scene's labelled frames under a protocol.
#pragma once

#include "host/evaluation/labels.hpp"

namespace shadowcut {

using LabelVisitor = std::function<void(const Frame&, const cv::Mat&)>;

/// Calls `visit(frame, labels)` for every frame up to the last labelled one. The labels may be empty.
void walk_frames(const Scene& scene, LabelReader& labels, const LabelVisitor& visit);

/// Calls `visit(frame, labels, result)` for each labelled frame. Returns how the labels were read.
std::string walk_results(const Scene& scene, const EvaluateOptions& options, bool working_images,
                         const std::function<void(const Frame&, const cv::Mat&, const Result&)>& visit);

/// Each pixel's median over an even spread of the frames in which it is labelled static, or of all if there is none.
/// `visit` sees each labelled frame on the way.
cv::Mat labelled_background(const Scene& scene, const LabelVisitor& visit = {});

/// Classifies a frame in the papers' setting.
Result process_given(Detector& detector, const Frame& frame, const cv::Mat& labels, const cv::Mat& background,
                     bool working_images);

/// Labels 50, 170 and 255.
cv::Mat foreground_of(const cv::Mat& labels);

}  // namespace shadowcut
