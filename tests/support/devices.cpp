#include "tests/support/devices.hpp"

#include "host/detector/devices.hpp"
#include "tests/support/shuffled_device.hpp"

namespace shadowcut {

void OnDevice::SetUp() {
  try {
    open();
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
}

std::unique_ptr<Device> OnDevice::open() {
  return GetParam() == "shuffled" ? open_shuffled() : open_device(GetParam(), std::make_shared<Workers>(0));
}

std::unique_ptr<Engine> OnDevice::engine(const Options& options) {
  return std::make_unique<Engine>(open(), std::make_shared<Workers>(1), options);
}

Detector OnDevice::detector(Options options) {
  options.device = GetParam();
  return Detector(options);
}

Result process(Engine& engine, const ImageView& frame, const Request& request) {
  Result result = engine.process(std::array{Submission{frame, request}}).front();
  if (result.error) std::rethrow_exception(result.error);
  return result;
}

cv::Mat random_image(cv::Size size, int type, int seed) {
  cv::Mat image(size, type);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

double overlap(const cv::Mat& a, const cv::Mat& b, int value) {
  return 2.0 * cv::countNonZero((a == value) & (b == value)) /
         (cv::countNonZero(a == value) + cv::countNonZero(b == value));
}

}  // namespace shadowcut
