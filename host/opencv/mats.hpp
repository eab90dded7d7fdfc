#pragma once

#include <opencv2/core/mat.hpp>

#include "shadowcut/image.hpp"

namespace shadowcut {

/// A matrix over a host image that is grey, or packed with three or four channels. Nothing is copied.
inline cv::Mat mat_of(const ImageView& image) {
  const int unless_grey = image.format == PixelFormat::bgr || image.format == PixelFormat::rgb ? CV_8UC3 : CV_8UC4;
  return {image.height, image.width, image.format == PixelFormat::grey ? CV_8U : unless_grey,
          const_cast<void*>(image.planes[0]), static_cast<std::size_t>(image.pitch_bytes[0])};
}

inline ImageView view_of(const cv::Mat& mat, PixelFormat format) {
  return ImageView::of(mat.data, mat.cols, mat.rows, static_cast<std::ptrdiff_t>(mat.step[0]), format);
}

}  // namespace shadowcut
