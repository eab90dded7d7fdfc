
#include <opencv2/imgproc.hpp>

#include "host/demo/demo_scene.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

std::vector<cv::Mat> clip(cv::Size size, int count, int step = 2) {
  const DemoScene scene(size);
  std::vector<cv::Mat> frames(count);
  for (int i = 0; i < count; ++i) frames[i] = scene.shot(step * i).frame;
  return frames;
}

cv::Mat masks_of(Detector& detector, std::span<const cv::Mat> frames, std::size_t batch = 1) {
  std::vector<cv::Mat> masks;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    detector.submit(bgr(frames[i]));
    if ((i + 1) % batch != 0 && i + 1 != frames.size()) continue;
    for (const Result& result : detector.collect()) masks.push_back(mask_of(result));
  }
  return stacked(masks);
}

class Api : public OnDevice {
 protected:
  static cv::Mat masks(const std::vector<cv::Mat>& frames, const Options& options = {}, std::size_t batch = 1) {
    Detector fresh = detector(options);
    return masks_of(fresh, frames, batch);
  }

  /// Batches of other sizes round differently in cuBLAS.
  static int batch_tolerance(const cv::Mat& masks) {
    return GetParam() == "cpu" ? 0 : cv::countNonZero(masks) / 10'000;
  }

  std::vector<cv::Mat> frames = clip({200, 120}, 60);
};
ON_EVERY_DEVICE(Api);

TEST_P(Api, MasksAreTheSameForAnyBatchSizeAndThreadCount) {
  for (std::size_t i = 45; i < frames.size(); ++i) cv::flip(frames[i], frames[i], 0);  // a cut
  const cv::Mat expected = masks(frames, {.threads = 1});
  ASSERT_GT(cv::countNonZero(expected), 10'000);
  EXPECT_EQ(differing(masks(frames, {.threads = 2}), expected), 0);
  for (const std::size_t batch : {3, 8, 60})
    EXPECT_LE(differing(masks(frames, {}, batch), expected), batch_tolerance(expected)) << batch;
}

TEST_P(Api, ACameraThatFailsOrChangesSizeAffectsOnlyItself) {
  const std::vector<cv::Mat> other = clip({97, 131}, 60);
  Detector shared = detector();
  std::vector<cv::Mat> found;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    shared.submit(i == 20 ? ImageView{} : bgr(i < 30 ? other[i] : frames[i]), {.camera = -5});
    shared.submit(bgr(frames[i]), {.camera = 9});
    const std::vector<Result> results = shared.collect();
    EXPECT_EQ(results[0].camera, -5);
    EXPECT_EQ(results[0].error != nullptr, i == 20);
    EXPECT_EQ(results[0].restarted, i == 0 || i == 30);
    found.push_back(mask_of(results[1]));
  }
  EXPECT_LE(differing(stacked(found), masks(frames)), batch_tolerance(stacked(found)));
}

TEST_P(Api, SavingRestoringAndGoingOnEqualsNeverStopping) {
  const ScratchFolder folder;
  for (const std::size_t stop : {1, 20, 41, 46}) {
    Detector first = detector();
    const cv::Mat before = masks_of(first, std::span(frames).first(stop));
    first.save_state(folder / "state");
    Detector second = detector();
    second.restore_state(folder / "state");
    EXPECT_EQ(differing(stacked({before, masks_of(second, std::span(frames).subspan(stop))}), masks(frames)), 0)
        << stop;
  }
}

TEST_P(Api, BlobsDescribeTheMaskExactlyAtEveryScale) {
  const DemoScene scene({643, 365});
  for (const int scale : {1, 2, 3}) {
    Detector fixed = detector({.scale = scale});
    const Result result = fixed.process(bgr(scene.shot(70).frame), {.background = bgr(scene.ground())});
    for (const auto& [blobs, value] : {std::pair(&result.objects, kObject), {&result.shadows, kShadow}}) {
      const cv::Mat pixels = mask_of(result) == value;
      const cv::Moments moments = cv::moments(pixels, true);
      cv::Vec3d sums;
      cv::Rect bounds;
      for (const Blob& blob : *blobs) {
        sums += cv::Vec3d(1, blob.centroid_x, blob.centroid_y) * blob.area_px;
        bounds |= cv::Rect(blob.box.x, blob.box.y, blob.box.width, blob.box.height);
        EXPECT_THAT(blob.score, testing::AllOf(testing::Ge(0.5), testing::Le(1)));
      }
      EXPECT_GE(blobs->size(), 3);
      EXPECT_LT(cv::norm(sums - cv::Vec3d(moments.m00, moments.m10, moments.m01)), 1e-3) << scale;
      EXPECT_EQ(bounds, cv::boundingRect(pixels));
    }
  }
}

TEST_P(Api, AResultOutlivesItsDetectorAndLaterFrames) {
  Result kept;
  cv::Mat copy;
  {
    Detector brief = detector();
    masks_of(brief, std::span(frames).first(30));
    kept = brief.process(bgr(frames[30]), {.scores = true});
    copy = mask_of(kept);
    masks_of(brief, std::span(frames).subspan(31));
  }
  EXPECT_EQ(differing(mask_of(kept), copy), 0);
  EXPECT_GT(overlap(mat_of(kept.scores.view()) >= 128, copy), 0.97);
}

TEST_P(Api, WritesIntoTheCallersBufferAndNowhereElse) {
  cv::Mat buffer(130, 230, CV_8U, cv::Scalar(9));
  const cv::Mat inner = buffer(cv::Rect(7, 5, 200, 120));
  Detector plain = detector();
  const cv::Mat expected = mask_of(plain.process(bgr(frames[30]), {.background = bgr(frames[0])}));
  plain.process(bgr(frames[30]), {.background = bgr(frames[0]), .mask = MaskBuffer{inner.data, 230}});
  EXPECT_EQ(differing(inner, expected), 0);
  EXPECT_EQ(cv::countNonZero(buffer == 9), buffer.total() - inner.total());
}

TEST_P(Api, ClassifyKeepsNoStateAndAFrozenBackgroundLearnsNothing) {
  Detector used = detector({.hold_seconds = 0.2});
  const cv::Mat everything = cv::Mat::ones(120, 200, CV_8U);
  used.classify(bgr(frames[30]), bgr(frames[0]), grey(everything));
  EXPECT_TRUE(used.background().empty());
  used.process(bgr(frames[0]));
  used.freeze();
  for (int i = 0; i < 40; ++i) EXPECT_FALSE(used.process(bgr(frames[30])).objects.empty());
  EXPECT_EQ(differing(mat_of(used.background().view()), frames[0]), 0);
  used.reset();
  EXPECT_TRUE(used.process(bgr(frames[30])).restarted);
}

TEST_P(Api, TheRoiBiasAndLeastAreaShapeTheMask) {
  const Request against_empty{.background = bgr(frames[0])};
  const auto result_with = [&](const Options& options) {
    return detector(options).process(bgr(frames[30]), against_empty);
  };
  const auto objects = [](const Result& result) { return cv::countNonZero(mask_of(result) == kObject); };
  const Result plain = result_with({});
  EXPECT_GT(objects(result_with({.bias = 1})), objects(plain));
  EXPECT_EQ(objects(result_with({.bias = -100})), 0);
  const int largest = std::ranges::max(plain.objects, {}, &Blob::area_px).area_px;
  EXPECT_EQ(objects(result_with({.min_area_px = largest})), largest);
  EXPECT_EQ(objects(result_with({.min_area_px = largest + 1})), 0);
  const cv::Mat roi = random_image({200, 120}, CV_8U, 1) > 20;
  for (const int scale : {1, 2}) {
    Detector limited = detector({.scale = scale});
    limited.set_roi(grey(roi));
    const Result result = limited.process(bgr(frames[30]), against_empty);
    EXPECT_EQ(cv::countNonZero(mask_of(result) & ~roi), 0);
    EXPECT_GT(objects(result), objects(plain) / 2);
  }
}

TEST_P(Api, RefusesBadFramesWithTheCauseAndGoesOn) {
  Detector used = detector();
  const cv::Mat before = masks_of(used, std::span(frames).first(30));
  const auto expect_refused = [&](const ImageView& frame, const std::string& cause, const Request& request = {}) {
    EXPECT_THAT([&] { used.process(frame, request); }, throws_with<ArgumentError>(cause));
  };
  const void* data = frames[0].data;
  expect_refused(ImageView::of(nullptr, 200, 120, 600, PixelFormat::bgr), "null pointer");
  expect_refused(ImageView::of(data, 200, 120, 599, PixelFormat::bgr), "pitch of 599");
  expect_refused(ImageView::of(data, 0, 120, 600, PixelFormat::bgr), "0x120");
  expect_refused(ImageView::of(data, 20'000, 10, 60'000, PixelFormat::bgr), "limit");
  expect_refused(ImageView::of(data, 10'000, 10'000, 30'000, PixelFormat::bgr), "limit");
  expect_refused({{data}, {200, 200}, 200, 120, PixelFormat::nv12}, "plane 1");
  expect_refused(bgr(frames[0]), "same size", {.background = bgr(frames[0].rowRange(0, 50))});
  expect_refused(bgr(frames[0]), "grey", {.foreground = bgr(frames[0])});
  expect_refused(bgr(frames[0]), "finite", {.time_seconds = std::nan("")});
  expect_refused(bgr(frames[0]), "mask buffer", {.mask = MaskBuffer{}});
  EXPECT_EQ(differing(stacked({before, masks_of(used, std::span(frames).subspan(30))}), masks(frames)), 0);
}

TEST(Options, OutOfRangeAreRefused) {
  for (const Options& options : {Options{.device = "tpu"},
                                 {.device = "cuda:x"},
                                 {.threads = -1},
                                 {.scale = 17},
                                 {.hold_seconds = -1},
                                 {.fps = 0},
                                 {.bias = std::nanf("")}}) {
    EXPECT_THROW(Detector{options}, ArgumentError);
  }
}

class DeviceMemory : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, DeviceMemory, testing::Values("shuffled", "cuda"), device_label);

TEST_P(DeviceMemory, AMaskStaysWhereItsFrameIsUnlessAskedFor) {
  const std::vector<cv::Mat> frames = clip({200, 120}, 2, 60);
  const auto running = engine();
  Device& device = running->pipeline().device();
  DeviceArray<std::uint8_t> pixels;
  const ImageView on_device = ImageView::of(pixels.assign(device, {frames[1].datastart, frames[1].dataend}), 200, 120,
                                            600, PixelFormat::bgr, Memory::device);
  const cv::Mat expected = mask_of(process(*running, bgr(frames[1]), {.background = bgr(frames[0])}));
  const Result stayed = process(*running, on_device, {.background = bgr(frames[0])});
  EXPECT_EQ(stayed.mask.memory(), Memory::device);
  EXPECT_EQ(differing(cv::Mat(download(device, stayed.mask.data(), expected.total())).reshape(1, 120), expected), 0);
  EXPECT_EQ(differing(mask_of(process(*running, on_device, {.background = bgr(frames[0]), .to_host = true})), expected),
            0);
}

}  // namespace
}  // namespace shadowcut
