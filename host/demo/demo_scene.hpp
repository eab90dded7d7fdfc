#pragma once

#include <opencv2/core/mat.hpp>

namespace shadowcut {

/// A rendered courtyard in which people walk and a van drives by, each with a shadow. Its labels are exact.
class DemoScene {
 public:
  explicit DemoScene(cv::Size size);

  struct Shot {
    /// BGR, with a little noise.
    cv::Mat frame;
    /// 0, 127 and 255, as in a mask.
    cv::Mat labels;
  };
  /// The scene is empty at frame 0, and up to then.
  [[nodiscard]] Shot shot(int frame) const;
  [[nodiscard]] const cv::Mat& ground() const { return ground_; }

 private:
  cv::Mat ground_, grain_;
};

}  // namespace shadowcut
