#include "host/video/drawing.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "host/opencv/mats.hpp"

namespace shadowcut {
namespace {

/// A picture's three components as `matrix * rgb + offset`.
struct Components {
  cv::Matx33f matrix{0, 1, 0, 0, 0, 1, 1, 0, 0};
  cv::Vec3f offset;

  explicit Components(const AVFrame& picture) {
    if (!is_yuv(format_of(picture))) return;
    // FFmpeg's table holds 2 (1 - Kr) and 2 (1 - Kb), stretched from 224 levels to 255, in 16.16 fixed point.
    const int* table = sws_getCoefficients(picture.colorspace);
    const auto weight = [&](int index) { return 1 - static_cast<float>(table[index]) * 224 / (2 * 255 * 65536); };
    const cv::Vec3f luma(weight(0), 1 - weight(0) - weight(1), weight(1));
    const bool full = is_full_range(picture);
    const float chroma = full ? 0.5F : 112.0F / 255;
    const cv::Vec3f y = luma * (full ? 1 : 219.0F / 255);
    const cv::Vec3f u = (cv::Vec3f(0, 0, 1) - luma) * (chroma / (1 - luma[2]));
    const cv::Vec3f v = (cv::Vec3f(1, 0, 0) - luma) * (chroma / (1 - luma[0]));
    matrix = {y[0], y[1], y[2], u[0], u[1], u[2], v[0], v[1], v[2]};
    offset = {full ? 0.0F : 16.0F, 128, 128};
  }

  [[nodiscard]] int level(int plane, const cv::Vec3f& rgb) const {
    return cv::saturate_cast<std::uint8_t>((matrix * rgb + offset)[plane]);
  }
};

cv::Rect rect_of(const Box& box) { return {box.x, box.y, box.width, box.height}; }

/// The part of an image of size `to` that holds a part of one of size `from`.
cv::Rect scaled(cv::Rect part, cv::Size from, cv::Size to) {
  const auto end = [](int at, int old_size, int new_size) { return (at * new_size + old_size - 1) / old_size; };
  return {cv::Point(part.x * to.width / from.width, part.y * to.height / from.height),
          cv::Point(end(part.br().x, from.width, to.width), end(part.br().y, from.height, to.height))};
}

void tint(cv::Mat& plane, const cv::Mat& mask, int object, int shadow) {
  const int columns = plane.cols;
  for (int y = 0; y < plane.rows; ++y) {
    std::uint8_t* row = plane.ptr(y);
    const std::uint8_t* labels = mask.ptr(y);
    for (int x = 0; x < columns; ++x) {
      const int unless_object = labels[x] == kShadow ? shadow : row[x];
      row[x] = static_cast<std::uint8_t>((row[x] + (labels[x] == kObject ? object : unless_object) + 1) / 2);
    }
  }
}

}  // namespace

void draw_overlay(AVFrame& picture, const Frame& frame, const Result& result) {
  const Components components(picture);
  const cv::Mat mask = mat_of(result.mask.view());
  const int line_px = std::max(1, picture.height / 500);
  const double font_scale = std::max(0.35, picture.height / 1100.0);
  const std::string caption = fmt::format("{}  {:.2f} s", frame.number, frame.time_seconds);
  const cv::Size text = cv::getTextSize(caption, cv::FONT_HERSHEY_SIMPLEX, font_scale, line_px, nullptr);
  const int margin = text.height / 3;
  const cv::Rect label(0, 0, text.width + 2 * margin, text.height + 2 * margin);
  const cv::Size size(picture.width, picture.height);

  cv::Mat labels = mask;
  for (int p = 0; p < 3; ++p) {
    cv::Mat plane = plane_of(picture, p);
    if (!result.objects.empty() || !result.shadows.empty()) {
      if (labels.size() != plane.size()) cv::resize(mask, labels, plane.size(), 0, 0, cv::INTER_NEAREST);
      tint(plane, labels, components.level(p, {255, 0, 0}), components.level(p, {0, 255, 0}));
    }
    for (const Blob& object : result.objects) {
      cv::rectangle(plane, scaled(rect_of(object.box), mask.size(), plane.size()), components.level(p, {255, 255, 0}),
                    std::max(1, line_px * plane.cols / size.width));
    }
    cv::rectangle(plane, scaled(label, size, plane.size()), components.level(p, {0, 0, 0}), cv::FILLED);
    if (plane.size() == size) {
      cv::putText(plane, caption, {margin, margin + text.height}, cv::FONT_HERSHEY_SIMPLEX, font_scale,
                  components.level(p, {255, 255, 255}), line_px, cv::LINE_AA);
    }
  }
}

void remove_shadows(AVFrame& picture, const Result& result) {
  if (result.shadows.empty()) return;
  const cv::Mat mask = mat_of(result.mask.view());
  const cv::Mat frame = mat_of(result.working_frame.view());
  // The blend is whole over the shadow, and fades out over its penumbra.
  const int feather_px = 2 * result.scale;
  cv::Rect bounds;
  for (const Blob& shadow : result.shadows) bounds |= rect_of(shadow.box);
  bounds = (bounds - cv::Point(2 * feather_px, 2 * feather_px) + cv::Size(4 * feather_px, 4 * feather_px)) &
           cv::Rect({}, mask.size());
  const cv::Rect working = scaled(bounds, mask.size(), frame.size());
  bounds = scaled(working, frame.size(), mask.size());

  const cv::Size window(2 * feather_px + 1, 2 * feather_px + 1);
  cv::Mat weight;
  cv::dilate(mask(bounds) == kShadow, weight, cv::Mat::ones(window, CV_8U));
  cv::blur(weight, weight, window);
  weight.setTo(0, mask(bounds) == kObject);

  // Adding the difference, rather than pasting an enlarged background, keeps the full-size frame's detail.
  cv::Mat difference;
  cv::subtract(mat_of(result.working_background.view())(working), frame(working), difference, cv::noArray(), CV_32F);
  const cv::Matx33f matrix = Components(picture).matrix * (1.0F / 255);
  for (int p = 0; p < 3; ++p) {
    const cv::Mat whole = plane_of(picture, p);
    cv::Mat plane = whole(scaled(bounds, mask.size(), whole.size()));
    cv::Mat change;
    cv::Mat share;
    cv::transform(difference, change, cv::Matx14f(matrix(p, 0), matrix(p, 1), matrix(p, 2), 0));
    cv::resize(change, change, plane.size());
    cv::resize(weight, share, plane.size());
    cv::multiply(change, share, change, 1, CV_32F);
    cv::add(plane, change, plane, cv::noArray(), CV_8U);
  }
}

}  // namespace shadowcut
