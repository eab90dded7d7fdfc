// Makes a frame of each pixel format, for the bench and the tests.
#pragma once

#include <opencv2/imgproc.hpp>

#include "host/opencv/mats.hpp"

namespace shadowcut {

inline constexpr std::array<std::pair<const char*, PixelFormat>, 10> kFormatNames{{{"bgr", PixelFormat::bgr},
                                                                                   {"rgb", PixelFormat::rgb},
                                                                                   {"bgra", PixelFormat::bgra},
                                                                                   {"rgba", PixelFormat::rgba},
                                                                                   {"grey", PixelFormat::grey},
                                                                                   {"nv12", PixelFormat::nv12},
                                                                                   {"i420", PixelFormat::i420},
                                                                                   {"p010", PixelFormat::p010},
                                                                                   {"i422", PixelFormat::i422},
                                                                                   {"i444", PixelFormat::i444}}};

struct PackedImage {
  std::vector<cv::Mat> planes;
  PixelFormat format;

  /// Full-range BT.601.
  [[nodiscard]] ImageView view() const {
    ImageView image{.width = planes[0].cols, .height = planes[0].rows, .format = format, .range = YuvRange::full};
    for (std::size_t p = 0; p < planes.size(); ++p) {
      image.planes[p] = planes[p].data;
      image.pitch_bytes[p] = static_cast<std::ptrdiff_t>(planes[p].step[0]);
    }
    return image;
  }
};

inline PackedImage packed_as(const cv::Mat& bgr, PixelFormat format) {
  const auto converted = [&](int code) {
    cv::Mat image;
    cv::cvtColor(bgr, image, code);
    return image;
  };
  switch (format) {
    case PixelFormat::bgr: return {{bgr.clone()}, format};
    case PixelFormat::rgb: return {{converted(cv::COLOR_BGR2RGB)}, format};
    case PixelFormat::bgra: return {{converted(cv::COLOR_BGR2BGRA)}, format};
    case PixelFormat::rgba: return {{converted(cv::COLOR_BGR2RGBA)}, format};
    case PixelFormat::grey: return {{converted(cv::COLOR_BGR2GRAY)}, format};
    default: break;
  }
  std::vector<cv::Mat> planes;
  cv::split(converted(cv::COLOR_BGR2YCrCb), planes);
  std::swap(planes[1], planes[2]);
  const int across = format == PixelFormat::i444 ? 1 : 2;
  const int down = format == PixelFormat::i444 || format == PixelFormat::i422 ? 1 : 2;
  for (const int p : {1, 2}) {
    cv::copyMakeBorder(planes[p], planes[p], 0, bgr.rows % down, 0, bgr.cols % across, cv::BORDER_REPLICATE);
    cv::resize(planes[p], planes[p], {planes[p].cols / across, planes[p].rows / down}, 0, 0, cv::INTER_AREA);
  }
  if (format == PixelFormat::nv12 || format == PixelFormat::p010) {
    cv::merge(std::vector{planes[1], planes[2]}, planes[1]);
    planes.pop_back();
  }
  for (cv::Mat& plane : planes)
    plane.convertTo(plane, format == PixelFormat::p010 ? CV_16U : CV_8U, format == PixelFormat::p010 ? 256 : 1);
  return {planes, format};
}

}  // namespace shadowcut
