#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>

namespace shadowcut::bench {

/// A video's first frames, as BGR of any size.
class Clip {
 public:
  /// An empty path is the rendered demo scene.
  Clip(const std::filesystem::path& video, int most_frames);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int size() const { return static_cast<int>(frames_.size()); }
  [[nodiscard]] cv::Size own_size() const { return frames_.front().size(); }
  /// Past the end the clip plays backwards, then forwards again, so that there is never a cut.
  [[nodiscard]] int place_of(int index) const;
  [[nodiscard]] cv::Mat frame(int index, cv::Size size) const;

 private:
  std::string name_;
  std::vector<cv::Mat> frames_;
};

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The times that single frames took.
class Timings {
 public:
  void add(double seconds) { seconds_.push_back(seconds); }
  [[nodiscard]] double percentile_ms(double share) const;
  [[nodiscard]] double frames_per_second() const;

 private:
  std::vector<double> seconds_;
};

inline std::string size_name(cv::Size size) { return std::to_string(size.width) + "x" + std::to_string(size.height); }

}  // namespace shadowcut::bench
