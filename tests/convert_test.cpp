#include "host/opencv/packing.hpp"
#include "tests/support/devices.hpp"

namespace shadowcut {
namespace {

class Conversion : public OnDevice {
 protected:
  static cv::Mat working_bgr(const ImageView& frame, int scale) {
    cv::Mat image;
    cv::cvtColor(mat_of(process(*engine({.scale = scale}), frame, {.background = frame, .working_images = true})
                            .working_frame.view()),
                 image, cv::COLOR_RGBA2BGR);
    return image;
  }
};
ON_EVERY_KERNEL_BUILD(Conversion);

TEST_P(Conversion, EveryFormatAndScaleGivesTheMeanOfEachBlock) {
  cv::Mat colours;
  cv::resize(random_image({6, 2}, CV_8UC3, 1) / 2 + cv::Scalar::all(48), colours, {1101, 67});
  cv::Mat detail;
  cv::cvtColor(random_image(colours.size(), CV_8U, 2) / 8, detail, cv::COLOR_GRAY2BGR);
  const cv::Mat original = colours + detail;
  for (const auto& [name, format] : kFormatNames) {
    const PackedImage packed = packed_as(original, format);
    cv::Mat full = original.clone();
    if (format == PixelFormat::grey) cv::cvtColor(packed.planes[0], full, cv::COLOR_GRAY2BGR);
    for (const int scale : {1, 2, 3, 4, 5, 16}) {
      const cv::Size size(1101 / scale, 67 / scale);
      cv::Mat expected;
      cv::resize(full(cv::Rect({}, size * scale)), expected, size, 0, 0, cv::INTER_AREA);
      EXPECT_LE(cv::norm(working_bgr(packed.view(), scale), expected, cv::NORM_INF), format < PixelFormat::nv12 ? 1 : 5)
          << name << " at scale " << scale;
    }
  }
}

TEST_P(Conversion, KnowsTheStandardsValuesForRed) {
  using enum YuvMatrix;
  for (const auto& [matrix, range, yuv] : {std::tuple(bt601, YuvRange::limited, cv::Vec3b(81, 90, 240)),
                                           {bt709, YuvRange::limited, {63, 102, 240}},
                                           {bt2020, YuvRange::limited, {74, 97, 240}},
                                           {bt601, YuvRange::full, {76, 85, 255}}}) {
    ImageView pixel = ImageView::of(yuv.val, 1, 1, 1, PixelFormat::i444);
    pixel.matrix = matrix;
    pixel.range = range;
    EXPECT_LE(cv::norm(working_bgr(pixel, 1), cv::Mat(1, 1, CV_8UC3, {0, 0, 255}), cv::NORM_INF), 1);
  }
}

TEST_P(Conversion, AnySizeAndFormatSplitsAGivenForegroundAndMarksNothingElse) {
  cv::RNG random(1);
  for (int i = 0; i < 40; ++i) {
    const cv::Size size(random.uniform(1, 90), random.uniform(1, 70));
    const PackedImage frame = packed_as(random_image(size, CV_8UC3, i), kFormatNames[i % kFormatNames.size()].second);
    const cv::Mat background = random_image(size + cv::Size(9, 0), CV_8UC3, i + 100)(cv::Rect({3, 0}, size));
    const cv::Mat foreground = random_image(size, CV_8U, i + 200) < random.uniform(0, 256);
    const Result result = process(*engine({.scale = i / 10 + 1}), frame.view(),
                                  {.background = bgr(background), .foreground = grey(foreground)});
    const cv::Mat mask = mask_of(result);
    ASSERT_EQ(mask.size(), size);
    EXPECT_EQ(differing((mask == kObject) | (mask == kShadow), foreground), 0) << size;
    EXPECT_EQ(differing(mask != 0, foreground), 0) << size;
  }
}

TEST(Scale, AutoIsTheSmallestFactorThatGives576LinesOrFewer) {
  EXPECT_EQ(scale_for(0, 768, 576), 1);
  EXPECT_EQ(scale_for(0, 1280, 720), 2);
  EXPECT_EQ(scale_for(0, 1080, 1920), 2);
  EXPECT_EQ(scale_for(0, 3840, 2160), 4);
  EXPECT_EQ(scale_for(0, 7680, 4320), 8);
}

}  // namespace
}  // namespace shadowcut
