// What a report shows of a scene, gathered in bounded memory.
#pragma once

#include <opencv2/core/mat.hpp>

#include "host/detector/even_sample.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

/// Paints the pixels of one label whose output lies in a range.
struct ErrorColour {
  std::uint8_t label, least_output, most_output;
  std::array<std::uint8_t, 3> rgb;
  const char* meaning;
};

/// Lee et al.'s four colours, and two for what their setting lacks. Background that is no false object stays black.
inline constexpr std::array<ErrorColour, 7> kErrorColours{{
    {kLabelShadow, 1, kObject - 1, {0, 0, 255}, "shadow found"},
    {kLabelObject, kObject, kObject, {0, 160, 160}, "object found"},
    {kLabelShadow, kObject, kObject, {255, 0, 0}, "shadow missed"},
    {kLabelShadow, 0, 0, {255, 0, 0}, nullptr},
    {kLabelObject, 0, kObject - 1, {255, 255, 0}, "object missed"},
    {kLabelStatic, kObject, kObject, {255, 0, 255}, "background called object"},
    {kLabelOutside, 0, kObject, {72, 72, 72}, "not scored"},
}};

/// RGB.
cv::Mat error_map(const cv::Mat& mask, const cv::Mat& labels);

class Details {
 public:
  /// `rgba` gives the frame, at any size; it is called only for a frame that may be shown.
  void add(std::int64_t number, const Counts& counts, const cv::Mat& mask, const cv::Mat& labels,
           const std::function<cv::Mat()>& rgba);
  void hand_to(SceneScore& score);

 private:
  struct Candidate {
    std::int64_t number;
    Counts counts;
    cv::Mat rgb, mask, labels;
  };

  void extend_timeline(std::int64_t number, const Counts& counts);
  static Snapshot snapshot_of(const Candidate& candidate);

  std::vector<Stretch> timeline_;
  std::int64_t frames_ = 0, frames_per_stretch_ = 1;
  std::vector<Candidate> worst_;
  EvenSample<Candidate> spread_;
};

}  // namespace shadowcut
