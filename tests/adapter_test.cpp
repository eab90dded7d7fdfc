#include "host/demo/demo_scene.hpp"
#include "shadowcut/opencv.hpp"
#include "tests/support/devices.hpp"

namespace shadowcut {
namespace {

class Adapter : public testing::Test {
 protected:
  /// The mask of frame 60, against an empty first frame.
  template <class Mask = cv::Mat, class Wrap = std::identity>
  [[nodiscard]] cv::Mat mask_from(const cv::Ptr<cv::BackgroundSubtractorMOG2>& subtractor, Wrap wrap = {}) const {
    Mask mask;
    for (const int frame : {0, 60}) subtractor->apply(wrap(scene.shot(frame).frame), mask);
    return cv::_InputArray(mask).getMat().clone();
  }

  DemoScene scene{{240, 136}};
  cv::Mat plain = mask_from(createBackgroundSubtractor());
};

TEST_F(Adapter, GivesTheSameMaskForAMatAUMatAPartOfAMatAndFloats) {
  EXPECT_GT(overlap(plain, scene.shot(60).labels), 0.85);
  EXPECT_EQ(differing(mask_from<cv::UMat>(createBackgroundSubtractor(),
                                          [](const cv::Mat& frame) {
                                            cv::UMat shared;
                                            frame.copyTo(shared);
                                            return shared;
                                          }),
                      plain),
            0);
  EXPECT_EQ(differing(mask_from(createBackgroundSubtractor(),
                                [](const cv::Mat& frame) {
                                  cv::Mat larger;
                                  cv::copyMakeBorder(frame, larger, 3, 4, 5, 6, cv::BORDER_CONSTANT);
                                  return larger(cv::Rect({5, 3}, frame.size()));
                                }),
                      plain),
            0);
  EXPECT_EQ(differing(mask_from(createBackgroundSubtractor(),
                                [](const cv::Mat& frame) { return cv::Mat_<cv::Vec3f>(frame); }),
                      plain),
            0);
}

TEST_F(Adapter, HonoursDetectShadowsAndTheShadowValue) {
  ASSERT_GT(cv::countNonZero(plain == kShadow), 100);
  EXPECT_EQ(differing(mask_from(createBackgroundSubtractor(500, 16, false)), plain == kObject), 0);
  const auto subtractor = createBackgroundSubtractor(200, 25);
  subtractor->setShadowValue(50);
  EXPECT_EQ(differing(mask_from(subtractor) == 50, plain == kShadow), 0);
  EXPECT_EQ(subtractor->getHistory(), 200);
  EXPECT_EQ(subtractor->getVarThreshold(), 25);
}

TEST_F(Adapter, TheLearningRateHasOpenCvsMeaning) {
  const cv::Mat busy = scene.shot(60).frame;
  const auto objects_after = [&](int frames, double rate) {
    const auto subtractor = createBackgroundSubtractor();
    cv::Mat mask;
    subtractor->apply(scene.ground(), mask);
    for (int i = 0; i < frames; ++i) subtractor->apply(busy, mask, rate);
    return cv::countNonZero(mask == kObject);
  };
  EXPECT_EQ(objects_after(50, 0), objects_after(1, 0));
  EXPECT_GT(objects_after(50, -1), 500);
  EXPECT_EQ(objects_after(50, 0.1), 0);
  EXPECT_EQ(objects_after(1, 1), 0);
}

TEST_F(Adapter, RestartsOnANewSizeAndGivesTheBackgroundInTheFramesKind) {
  const auto subtractor = createBackgroundSubtractor();
  cv::Mat background;
  subtractor->getBackgroundImage(background);
  EXPECT_TRUE(background.empty());
  std::ignore = mask_from(subtractor);
  cv::Mat frame = random_image({50, 40}, CV_8U, 1);
  const cv::Mat original = frame.clone();
  subtractor->apply(frame, frame);
  EXPECT_EQ(cv::countNonZero(frame), 0);
  subtractor->getBackgroundImage(background);
  EXPECT_EQ(differing(background, original), 0);
  EXPECT_THAT([&] { subtractor->apply(cv::Mat(4, 4, CV_16UC2), frame); }, throws_with<ArgumentError>("CV_16UC2"));
  EXPECT_THAT([&] { subtractor->apply(cv::Mat(), frame); }, throws_with<ArgumentError>("empty"));
}

TEST_F(Adapter, HandsAGpuMatToTheDetectorWhichRefusesItOnTheCpu) {
  const cv::cuda::GpuMat frame(136, 240, CV_8UC3, scene.ground().data);
  cv::cuda::GpuMat mask(136, 240, CV_8U, plain.data);
  EXPECT_THAT([&] { createBackgroundSubtractor(Options{.device = "cpu"})->apply(frame, mask); },
              throws_with<ArgumentError>("the frame is in GPU memory"));
}

class AdapterOnGpu : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, AdapterOnGpu, testing::Values("cuda"), device_label);

TEST_P(AdapterOnGpu, TakesAGpuMat) {
  const DemoScene scene({240, 136});
  const auto device = open();
  const auto subtractor = createBackgroundSubtractor(Options{.device = "cuda"});
  DeviceArray<std::uint8_t> pixels;
  DeviceArray<std::uint8_t> labels;
  cv::cuda::GpuMat mask(136, 240, CV_8U, labels.reserve(*device, scene.ground().total()));
  for (const int i : {0, 60}) {
    const cv::Mat frame = scene.shot(i).frame;
    subtractor->apply(cv::cuda::GpuMat(136, 240, CV_8UC3, pixels.assign(*device, {frame.datastart, frame.dataend})),
                      mask);
  }
  EXPECT_GT(
      overlap(cv::Mat(download(*device, labels.data(), scene.ground().total())).reshape(1, 136), scene.shot(60).labels),
      0.85);
}

}  // namespace
}  // namespace shadowcut
