#include "host/demo/demo_scene.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "shadowcut/image.hpp"

namespace shadowcut {
namespace {

constexpr int kGrainSlack = 64;

/// A stroke with round ends, in units of its figure's height, with the feet at the origin and y upwards.
struct Stroke {
  cv::Point2d from, to;
  double width;
  cv::Scalar colour;
};

std::vector<Stroke> walker(double phase, const cv::Scalar& coat) {
  const double step = 0.16 * std::sin(phase);
  const cv::Scalar trousers(110, 62, 36);
  return {{{0, 0.48}, {step, 0.04}, 0.11, trousers * 0.8},
          {{0, 0.48}, {-step, 0.04}, 0.11, trousers},
          {{0, 0.7}, {0, 0.53}, 0.24, coat},
          {{0, 0.74}, {step, 0.48}, 0.08, coat * 0.7},
          {{0, 0.9}, {0, 0.88}, 0.15, {130, 165, 220}},
          {{-0.02, 0.95}, {0.02, 0.95}, 0.1, {30, 45, 70}}};
}

std::vector<Stroke> van() {
  const cv::Scalar paint(190, 120, 30);
  return {{{-0.7, 0.4}, {0.75, 0.4}, 0.5, paint},
          {{-0.65, 0.72}, {0.3, 0.72}, 0.5, paint * 1.15},
          {{-0.6, 0.74}, {0.3, 0.74}, 0.2, {235, 225, 200}},
          {{-0.8, 0.42}, {0.85, 0.42}, 0.05, {245, 245, 245}},
          {{-0.5, 0.17}, {-0.5, 0.17}, 0.34, {25, 25, 25}},
          {{0.55, 0.17}, {0.55, 0.17}, 0.34, {25, 25, 25}},
          {{-0.5, 0.17}, {-0.5, 0.17}, 0.15, {200, 200, 200}},
          {{0.55, 0.17}, {0.55, 0.17}, 0.15, {200, 200, 200}}};
}

struct Figure {
  std::vector<Stroke> strokes;
  cv::Point2d feet;
  double height_px;

  /// `lean` says where the top of the head lands.
  void draw(cv::Mat& image, cv::Point2d lean, std::optional<int> level) const {
    constexpr int kFractionBits = 4;
    const auto place = [&](cv::Point2d at) {
      return cv::Point((feet + (cv::Point2d(at.x, 0) + lean * at.y) * height_px) * (1 << kFractionBits));
    };
    for (const Stroke& stroke : strokes) {
      const int width = std::max(1, cvRound(stroke.width * height_px * (lean.x == 0 ? 1 : 0.7)));
      cv::line(image, place(stroke.from), place(stroke.to), level ? cv::Scalar(*level) : stroke.colour, width,
               cv::LINE_8, kFractionBits);
    }
  }
};

cv::Mat noise(cv::Size size, int grain_px, int type, double deviation, cv::RNG& random) {
  cv::Mat values(size.height / grain_px + 1, size.width / grain_px + 1, type);
  random.fill(values, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(deviation));
  cv::resize(values, values, size);
  return values;
}

}  // namespace

DemoScene::DemoScene(cv::Size size) : ground_(size, CV_8UC3, cv::Scalar(80, 140, 95)) {
  cv::RNG random(7);
  const int slab = std::max(4, size.height / 9);
  for (int y = size.height / 6; y < size.height; y += slab) {
    for (int x = -random.uniform(0, slab), width = 0; x < size.width; x += width) {
      width = random.uniform(slab, 2 * slab);
      const cv::Rect stone(x, y, width, slab);
      cv::rectangle(ground_, stone, cv::Scalar(150, 163, 175) * random.uniform(0.88, 1.12), cv::FILLED);
      cv::rectangle(ground_, stone, {112, 120, 128}, std::max(1, size.height / 300));
    }
  }
  cv::Mat texture;
  cv::cvtColor(noise(size, std::max(2, size.height / 150), CV_32F, 9, random), texture, cv::COLOR_GRAY2BGR);
  cv::add(ground_, texture, ground_, cv::noArray(), CV_8U);
  cv::GaussianBlur(ground_, ground_, {}, 0.6);
  grain_ = noise(size + cv::Size(kGrainSlack, kGrainSlack), 1, CV_16SC3, 2, random);
}

DemoScene::Shot DemoScene::shot(int frame) const {
  const double width = ground_.cols;
  const double height = ground_.rows;
  // Each crosses the picture and starts again, wholly out of sight.
  const auto across = [&](double per_frame, double margin) {
    return std::fmod(std::max(frame, 0) * per_frame * height, width + 2 * margin * height) - margin * height;
  };
  const std::array<Figure, 3> figures{
      {{walker(frame * 0.3, {50, 50, 205}), {across(0.011, 0.22), 0.36 * height}, 0.22 * height},
       {van(), {across(0.017, 0.5), 0.62 * height}, 0.17 * height},
       {walker(frame * 0.27, {60, 200, 235}), {width - across(0.013, 0.25), 0.9 * height}, 0.27 * height}}};
  Shot shot{ground_.clone(), cv::Mat::zeros(ground_.size(), CV_8U)};
  for (const Figure& figure : figures) figure.draw(shot.labels, {0.7, 0.3}, kShadow);
  cv::Mat shaded;
  cv::multiply(ground_, cv::Scalar(0.58, 0.53, 0.5), shaded);
  shaded.copyTo(shot.frame, shot.labels);
  for (const Figure& figure : figures) {
    figure.draw(shot.frame, {0, -1}, std::nullopt);
    figure.draw(shot.labels, {0, -1}, kObject);
  }
  cv::GaussianBlur(shot.frame, shot.frame, {3, 3}, 0.55);
  const auto offset = [&](unsigned step) {
    return static_cast<int>(static_cast<unsigned>(frame) * step % 4093 % kGrainSlack);
  };
  cv::add(shot.frame, grain_({{offset(1237), offset(2711)}, ground_.size()}), shot.frame, cv::noArray(), CV_8U);
  return shot;
}

}  // namespace shadowcut
