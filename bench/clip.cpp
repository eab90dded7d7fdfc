#include "bench/clip.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "host/demo/demo_scene.hpp"
#include "host/opencv/rgba.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut::bench {

Clip::Clip(const std::filesystem::path& video, int most_frames)
    : name_(video.empty() ? "rendered scene" : video.filename()) {
  if (video.empty()) {
    const DemoScene scene({768, 432});
    while (size() < most_frames) frames_.push_back(scene.shot(size()).frame);
    return;
  }
  constexpr std::size_t kMostBytes = std::size_t{2} << 30;
  VideoReader reader(video);
  RgbaConverter rgba;
  for (std::optional<Frame> frame; size() < most_frames && (frame = reader.read());) {
    cv::cvtColor(rgba(frame->view), frames_.emplace_back(), cv::COLOR_RGBA2BGR);
    if (frames_.size() * frames_.back().total() * 3 > kMostBytes) break;
  }
}

int Clip::place_of(int index) const {
  const int turn = index % (2 * size());
  return std::min(turn, 2 * size() - 1 - turn);
}

cv::Mat Clip::frame(int index, cv::Size size) const {
  cv::Mat scaled;
  cv::resize(frames_[place_of(index)], scaled, size);
  return scaled;
}

double Timings::percentile_ms(double share) const {
  std::vector<double> sorted = seconds_;
  std::ranges::sort(sorted);
  return 1000 * sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size()))];
}

double Timings::frames_per_second() const {
  return static_cast<double>(seconds_.size()) / std::accumulate(seconds_.begin(), seconds_.end(), 0.0);
}

}  // namespace shadowcut::bench
