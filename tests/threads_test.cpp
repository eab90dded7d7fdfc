// A program of its own, so that ThreadSanitizer needs only the detector built.
#include <gtest/gtest.h>

#include <future>

#include "host/demo/demo_scene.hpp"
#include "host/opencv/mats.hpp"
#include "shadowcut/shadowcut.hpp"

namespace shadowcut {
namespace {

class Threads : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(On, Threads, testing::Values("cpu", "cuda"), [](const auto& device) { return device.param; });

TEST_P(Threads, EightDetectorsInEightThreadsGiveTheMasksOfEightRunAlone) {
  try {
    const Detector probe({.device = GetParam()});
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  const DemoScene scene({128, 80});
  std::vector<cv::Mat> frames(40);
  for (int i = 0; i < std::ssize(frames); ++i) frames[i] = scene.shot(2 * i).frame;
  const std::array models{Model(), Model::open("fcn")};
  const auto run = [&](int first) {
    Detector detector({.model = models[first / 6], .device = GetParam(), .threads = 1});
    std::vector<std::uint8_t> masks;
    for (int i = first; i < std::ssize(frames); ++i) {
      const Image mask = detector.process(view_of(frames[i], PixelFormat::bgr)).mask;
      masks.insert(masks.end(), mask.row(0), mask.row(mask.height()));
    }
    return masks;
  };
  std::array<std::future<std::vector<std::uint8_t>>, 8> together;
  for (int i = 0; i < 8; ++i) together[i] = std::async(std::launch::async, run, i);
  for (const auto& running : together) running.wait();
  for (int i = 0; i < 8; ++i) {
    const std::vector<std::uint8_t> alone = run(i);
    EXPECT_GT(std::count(alone.begin(), alone.end(), kObject), 1000);
    EXPECT_TRUE(together[i].get() == alone) << i;
  }
}

}  // namespace
}  // namespace shadowcut
