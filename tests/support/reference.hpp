// Slow, plain versions of the formulas in docs/methods.md. They share no code with the kernels.
#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace reference {

/// The images are RGBA, and `moving` is not zero where a pixel moves.
std::vector<double> paper_features(const cv::Mat& frame, const cv::Mat& background, cv::Point at);
/// The mean, blue and red log ratios, and the background's log level.
std::vector<double> log_ratios(const cv::Mat& frame, const cv::Mat& background, cv::Point at);
/// The log ratio's mean and deviation, the chroma shift, the moving share, and the three gradients' mean sizes.
std::vector<double> window_means(const cv::Mat& frame, const cv::Mat& background, const cv::Mat& moving, cv::Point at,
                                 int side);
/// The log distances to the likest background colour nearby and further off, and the mean noise code there.
std::vector<double> sway(const cv::Mat& frame, const cv::Mat& background, cv::Point at);

/// On masks of 0, 127 and 255, by flood fill.
cv::Mat size_rule(const cv::Mat& mask, double share);
cv::Mat border_rule(const cv::Mat& mask, double share);

}  // namespace reference
