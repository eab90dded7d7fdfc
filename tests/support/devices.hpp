// Fixtures that run a suite once for each device. One that this machine lacks is reported as skipped.
#pragma once

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "host/detector/engine.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut {

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  static std::unique_ptr<Device> open();
  static std::unique_ptr<Engine> engine(const Options& options = {});
  /// Not for `shuffled`, which the public API cannot name.
  static Detector detector(Options options = {});
};

inline std::string device_label(const testing::TestParamInfo<std::string>& info) {
  return info.param.substr(info.param.find(':') + 1);
}

/// Each compiled form of the kernels.
#define ON_EVERY_KERNEL_BUILD(Suite)                                                                                 \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu:baseline", "cpu:avx2", "cpu:avx512", "shuffled", "cuda"), \
                           device_label)
#define ON_EVERY_DEVICE(Suite) INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "cuda"), device_label)

/// Throws what the frame's result holds.
Result process(Engine& engine, const ImageView& frame, const Request& request = {});

inline ImageView bgr(const cv::Mat& image) { return view_of(image, PixelFormat::bgr); }
inline ImageView grey(const cv::Mat& image) { return view_of(image, PixelFormat::grey); }
inline cv::Mat mask_of(const Result& result) { return mat_of(result.mask.view()).clone(); }
inline int differing(const cv::Mat& a, const cv::Mat& b) { return cv::countNonZero(a.reshape(1) != b.reshape(1)); }
cv::Mat random_image(cv::Size size, int type, int seed);
/// Twice the overlap of two masks' pixels of one value, over the sum of their areas.
double overlap(const cv::Mat& a, const cv::Mat& b, int value = kObject);

template <class Exception>
auto throws_with(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

}  // namespace shadowcut
