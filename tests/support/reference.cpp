#include "tests/support/reference.hpp"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace reference {
namespace {

cv::Point inside(const cv::Mat& image, cv::Point at) {
  return {std::clamp(at.x, 0, image.cols - 1), std::clamp(at.y, 0, image.rows - 1)};
}

cv::Vec3d rgb(const cv::Mat& image, cv::Point at) {
  const auto& pixel = image.at<cv::Vec4b>(inside(image, at));
  return {1.0 * pixel[0], 1.0 * pixel[1], 1.0 * pixel[2]};
}

double lightness(const cv::Vec3d& c) { return c.dot({0.299, 0.587, 0.114}); }

cv::Vec3d hsv(const cv::Vec3d& c) {
  const double high = std::max({c[0], c[1], c[2]});
  const double range = high - std::min({c[0], c[1], c[2]});
  const int top = static_cast<int>(std::max_element(c.val, c.val + 3) - c.val);
  const double sixths = range == 0 ? 0 : 2 * top + (c[(top + 1) % 3] - c[(top + 2) % 3]) / range;
  return {std::fmod(sixths + 6, 6) / 6, high == 0 ? 0 : range / high, high / 255};
}

std::vector<cv::Point> window(int side) {
  std::vector<cv::Point> offsets(static_cast<std::size_t>(side) * side);
  for (int i = 0; i < side * side; ++i) offsets[i] = {i % side - side / 2, i / side - side / 2};
  return offsets;
}

double ncc(const cv::Mat& frame, const cv::Mat& background, cv::Point at) {
  cv::Vec3d mean;
  for (const cv::Point offset : window(11)) {
    const double f = lightness(rgb(frame, at + offset));
    const double b = lightness(rgb(background, at + offset));
    mean += cv::Vec3d(f * b, f * f, b * b) / 121;
  }
  return mean[0] / std::sqrt(mean[1] * mean[2] + 0.001);
}

cv::Vec3d gabor(const cv::Mat& frame, cv::Point at, double angle) {
  constexpr double kPi = std::numbers::pi;
  cv::Vec3d sum;
  for (const cv::Point o : window(7)) {
    sum +=
        rgb(frame, at - o) * (std::exp(-o.dot(o) / 8.0) *
                              std::cos(2 * kPi * 0.25 * (o.x * std::cos(angle) + o.y * std::sin(angle))) / (8 * kPi));
  }
  return sum;
}

std::array<int, 16> code_histogram(const cv::Mat& image, cv::Point at, int c) {
  std::array<int, 16> bins{};
  for (const cv::Point offset : window(11)) {
    int code = 0;
    for (const cv::Point neighbour : {cv::Point(-2, 0), cv::Point(2, 0), cv::Point(0, -2), cv::Point(0, 2)}) {
      code = 2 * code + static_cast<int>(rgb(image, at + offset + neighbour)[c] - rgb(image, at + offset)[c] >= 3);
    }
    ++bins[code];
  }
  return bins;
}

std::vector<std::vector<cv::Point>> regions_of(const cv::Mat& mask, int value) {
  std::vector<std::vector<cv::Point>> regions;
  cv::Mat_<std::uint8_t> left = mask == value;
  for (auto pixel = left.begin(); pixel != left.end(); ++pixel) {
    if (*pixel == 0) continue;
    cv::floodFill(left, pixel.pos(), 1, nullptr, 0, 0, 8);
    cv::findNonZero(left == 1, regions.emplace_back());
    left.setTo(0, left == 1);
  }
  return regions;
}

void paint(cv::Mat& mask, const std::vector<cv::Point>& region, int value) {
  for (const cv::Point at : region) mask.at<std::uint8_t>(at) = static_cast<std::uint8_t>(value);
}

}  // namespace

std::vector<double> paper_features(const cv::Mat& frame, const cv::Mat& background, cv::Point at) {
  const cv::Vec3d f = rgb(frame, at);
  const cv::Vec3d b = rgb(background, at);
  const double hues = std::abs(hsv(f)[0] - hsv(b)[0]);
  std::vector<double> features{std::min(f[0] / (b[0] + 1), 3.0), std::min(f[1] / (b[1] + 1), 3.0),
                               std::min(f[2] / (b[2] + 1), 3.0), std::min(lightness(f) / (lightness(b) + 1), 3.0),
                               std::min(hues, 1 - hues),         std::abs(hsv(f)[1] - hsv(b)[1]),
                               hsv(f)[1] / (hsv(f)[2] + 1),      ncc(frame, background, at)};
  for (int quarter = 0; quarter < 4; ++quarter) {
    const cv::Vec3d response = gabor(frame, at, quarter * std::numbers::pi / 4);
    features.insert(features.end(), response.val, response.val + 3);
  }
  for (int c = 0; c < 3; ++c) {
    const std::array<int, 16> first = code_histogram(frame, at, c);
    const std::array<int, 16> second = code_histogram(background, at, c);
    double shared = 0;
    for (int bin = 0; bin < 16; ++bin) shared += std::min(first[bin], second[bin]) / 121.0;
    features.push_back(shared);
  }
  return features;
}

std::vector<double> log_ratios(const cv::Mat& frame, const cv::Mat& background, cv::Point at) {
  cv::Vec3d ground;
  cv::Vec3d ratio;
  for (int c = 0; c < 3; ++c) {
    ground[c] = std::log(rgb(background, at)[c] + 8);
    ratio[c] = std::log(rgb(frame, at)[c] + 8) - ground[c];
  }
  const double mean = cv::sum(ratio)[0] / 3;
  return {mean, ratio[2] - mean, ratio[0] - mean, cv::sum(ground)[0] / 3};
}

std::vector<double> window_means(const cv::Mat& frame, const cv::Mat& background, const cv::Mat& moving, cv::Point at,
                                 int side) {
  cv::Vec<double, 7> sums;
  for (const cv::Point offset : window(side)) {
    const cv::Point p = at + offset;
    if (moving.at<std::uint8_t>(inside(moving, p)) == 0) continue;
    const auto gradient = [&](double of_ratio, double of_ground) {
      const auto level = [&](int dx, int dy) {
        const std::vector<double> r = log_ratios(frame, background, p + cv::Point(dx, dy));
        return of_ratio * r[0] + of_ground * r[3];
      };
      return std::min(std::abs(level(1, 0) - level(-1, 0)) + std::abs(level(0, 1) - level(0, -1)), 1.0);
    };
    const std::vector<double> r = log_ratios(frame, background, p);
    sums += cv::Vec<double, 7>(r[0], r[0] * r[0], std::min(std::abs(r[1]) + std::abs(r[2]), 1.0), 1, gradient(1, 1),
                               gradient(0, 1), gradient(1, 0));
  }
  const cv::Vec<double, 7> mean = sums / sums[3];
  return {mean[0], std::sqrt(std::max(mean[1] - mean[0] * mean[0], 0.0)),
          mean[2], sums[3] / (side * side),
          mean[4], mean[5],
          mean[6]};
}

std::vector<double> sway(const cv::Mat& frame, const cv::Mat& background, cv::Point at) {
  std::vector<double> features;
  double least = 1e9;
  double noise = 0;
  for (cv::Point offset : {cv::Point(3, 0), {2, 2}, {7, 0}, {5, 5}}) {
    for (int turn = 0; turn < 4; ++turn, offset = {-offset.y, offset.x}) {
      least = std::min(least, cv::norm(rgb(frame, at) - rgb(background, at + offset), cv::NORM_L1));
      noise += background.at<cv::Vec4b>(inside(background, at + offset))[3] % 16;
    }
    if (offset.y != 0) features.push_back(std::log(least + 8));
  }
  features.push_back(noise / 16);
  return features;
}

cv::Mat size_rule(const cv::Mat& mask, double share) {
  cv::Mat result = mask.clone();
  for (const int from : {127, 255}) {
    const auto regions = regions_of(result, from);
    std::size_t largest = 0;
    for (const auto& region : regions) largest = std::max(largest, region.size());
    for (const auto& region : regions) {
      if (static_cast<double>(region.size()) < share * static_cast<double>(largest))
        paint(result, region, 127 + 255 - from);
    }
  }
  return result;
}

cv::Mat border_rule(const cv::Mat& mask, double share) {
  cv::Mat result = mask.clone();
  for (const auto& region : regions_of(mask, 127)) {
    int border = 0;
    int touching = 0;
    for (const cv::Point at : region) {
      std::vector<int> neighbours;
      for (const cv::Point n :
           {at + cv::Point(1, 0), at - cv::Point(1, 0), at + cv::Point(0, 1), at - cv::Point(0, 1)}) {
        neighbours.push_back(inside(mask, n) == n ? mask.at<std::uint8_t>(n) : 0);
      }
      border += static_cast<int>(std::ranges::count(neighbours, 127) < 4);
      touching += static_cast<int>(std::ranges::count(neighbours, 255) > 0);
    }
    if (touching > share * border) paint(result, region, 255);
  }
  return result;
}

}  // namespace reference
