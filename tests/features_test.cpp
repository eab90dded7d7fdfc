#include <opencv2/imgproc.hpp>

#include "host/evaluation/device_check.hpp"
#include "host/training/sampler.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/reference.hpp"

namespace shadowcut {
namespace {

/// Smooth patches with a little noise, so that codes and histograms are neither flat nor pure chance.
cv::Mat textured(cv::Size size, int seed) {
  cv::Mat image;
  cv::resize(random_image(size / 6 + cv::Size(2, 2), CV_8UC4, seed), image, size);
  return image + random_image(size, CV_8UC4, seed + 1) / 24;
}

Example example_of(cv::Size size, double moving_share) {
  Example example{textured(size, 1), textured(size, 3), {}, random_image(size, CV_8U, 5) < 256 * moving_share};
  cv::Mat(example.background * 0.6).copyTo(example.frame, textured(size, 7).reshape(1).colRange(0, size.width) > 128);
  return example;
}

class FeatureTest : public OnDevice {
 protected:
  static PixelFeatures features(const Example& example, const char* model = "paper", std::size_t stage = 0) {
    return features_of(engine({.model = Model::open(model)})->pipeline(), example, stage);
  }

  static void expect_paper_features(const Example& example, std::size_t every) {
    const PixelFeatures found = features(example);
    ASSERT_EQ(found.pixels.size(), cv::countNonZero(example.foreground));
    for (std::size_t i = 0; i < found.pixels.size(); i += every) {
      const auto [packed, at] = found.pixels[i];
      const std::vector<double> expected = reference::paper_features(example.frame, example.background, at);
      for (int k = 0; k < kPaperFeatures; ++k)
        ASSERT_NEAR(found.at(packed, k), expected[k], 2e-4)
            << "feature " << k << " at " << at << " of " << example.frame.size();
    }
  }
};
ON_EVERY_KERNEL_BUILD(FeatureTest);

TEST_P(FeatureTest, ThePapersMatchTheirFormulasAtEveryPixelOfSmallImages) {
  for (const cv::Size size : {cv::Size(1, 1), {1, 40}, {40, 1}, {33, 17}, {32, 32}, {70, 45}})
    expect_paper_features(example_of(size, 1), 1);
}

TEST_P(FeatureTest, ThePapersMatchTheirFormulasWhereLittleMoves) {
  expect_paper_features(example_of({200, 150}, 0.003), 1);
}

TEST_P(FeatureTest, ThePapersMatchTheirFormulasAtTheBordersOfALargeImage) {
  Example example = example_of({1921, 1081}, 0.0002);
  cv::rectangle(example.foreground, cv::Rect(0, 0, 1921, 1081), 255);
  expect_paper_features(example, 5);
}

TEST_P(FeatureTest, NccIsOneWhereTheFrameIsADimmedBackground) {
  Example example = example_of({50, 40}, 1);
  example.frame = example.background * 0.5;
  const PixelFeatures found = features(example);
  for (const auto& [packed, at] : found.pixels) ASSERT_NEAR(found.at(packed, 7), 1, 1e-4);
}

TEST_P(FeatureTest, AreFiniteOnBlackWhiteAndGrey) {
  for (const int frame : {0, 128, 255}) {
    for (const int background : {0, 128, 255}) {
      const Example example{{20, 35, CV_8UC4, cv::Scalar::all(frame)},
                            {20, 35, CV_8UC4, cv::Scalar::all(background)},
                            {},
                            cv::Mat::ones(20, 35, CV_8U)};
      for (const std::size_t stage : {0, 1})
        EXPECT_TRUE(cv::checkRange(features(example, "cascade", stage).matrix)) << frame << " on " << background;
    }
  }
}

TEST_P(FeatureTest, TheCascadesMatchTheirFormulas) {
  const Example example = example_of({45, 37}, 0.7);
  const PixelFeatures found = features(example, "cascade");
  for (std::size_t i = 0; i < found.pixels.size(); i += 3) {
    const auto [packed, at] = found.pixels[i];
    const std::vector<double> ratios = reference::log_ratios(example.frame, example.background, at);
    for (int k = 0; k < 4; ++k) ASSERT_NEAR(found.at(packed, 23 + k), ratios[k], 5e-4);
    const std::vector<double> sway = reference::sway(example.frame, example.background, at);
    for (int k = 0; k < 3; ++k) ASSERT_NEAR(found.at(packed, 49 + k), sway[k], 5e-4) << "sway " << k << " at " << at;
    for (const auto& [first, side] : {std::pair(31, 5), {40, 15}}) {
      const std::vector<double> means =
          reference::window_means(example.frame, example.background, example.foreground, at, side);
      const std::array offsets{0, 1, 2, 4, 5, 6, 7};
      for (int k = 0; k < 7; ++k) {
        const double value = found.at(packed, first + offsets[k]);
        ASSERT_NEAR(k < 4 ? value : std::exp(value) - 0.01, means[k], 0.006)
            << "mean " << k << " of " << side << " at " << at;
      }
    }
  }
}

TEST_P(FeatureTest, ContextIsTheMeanScoreAndMovingShareInBoxes) {
  Example example = example_of({130, 100}, 0.6);
  example.foreground(cv::Rect(32, 32, 32, 32)) = 0;  // a tile that is left out
  const PixelFeatures found = features(example, "cascade", 1);
  constexpr int kOwnScore = 16;
  cv::Mat_<float> scores(example.frame.size(), 0);
  for (const auto& [packed, at] : found.pixels) scores(at) = found.at(packed, kOwnScore);
  const std::vector<cv::Vec3i> boxes{{3, 0, 0},   {7, 0, 0},    {15, 0, 0}, {31, 0, 0}, {63, 0, 0},
                                     {7, -6, 0},  {7, 6, 0},    {7, 0, -6}, {7, 0, 6},  {15, -16, 0},
                                     {15, 16, 0}, {15, 0, -16}, {15, 0, 16}};
  for (std::size_t i = 0; i < found.pixels.size(); i += 7) {
    const auto [packed, at] = found.pixels[i];
    for (int k = 0; k < std::ssize(boxes); ++k) {
      const int side = boxes[k][0];
      const cv::Rect box = cv::Rect(at.x + boxes[k][1] - side / 2, at.y + boxes[k][2] - side / 2, side, side) &
                           cv::Rect({}, scores.size());
      ASSERT_NEAR(found.at(packed, kOwnScore + 1 + 2 * k), box.empty() ? 0 : cv::sum(scores(box))[0] / (side * side),
                  0.006)
          << k << at;
      ASSERT_NEAR(found.at(packed, kOwnScore + 2 + 2 * k),
                  box.empty() ? 0 : 1.0 * cv::countNonZero(example.foreground(box)) / (side * side), 1e-6)
          << k << at;
    }
  }
}

TEST_P(FeatureTest, EveryStageAgreesWithTheDefaultCpu) {
  const std::vector<StageCheck> checks = compare_with_cpu(open());
  EXPECT_EQ(checks.size(), 8);
  for (const StageCheck& check : checks) EXPECT_LE(check.difference, check.limit) << check.stage;
}

}  // namespace
}  // namespace shadowcut
