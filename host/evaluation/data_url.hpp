#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace shadowcut {

/// Both encode an RGB image as a `data:` URL.
std::string jpeg_url(const cv::Mat& rgb);
std::string png_url(const cv::Mat& rgb);

}  // namespace shadowcut
