#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "host/demo/demo_scene.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

class LongRun : public OnDevice {};
ON_EVERY_DEVICE(LongRun);

TEST_P(LongRun, OfAHundredThousandFramesKeepsItsMemoryFlatAndItsBackgroundTrue) {
  const DemoScene scene({80, 45});
  Detector live = detector({.threads = 1});
  double settled = 0;
  double found = 0;
  for (int i = 0; i < 100'000; ++i) {
    const DemoScene::Shot shot = scene.shot(i);
    const Result result = live.process(bgr(shot.frame), {.time_seconds = i / 25.0});
    ASSERT_EQ(result.restarted, i == 0) << i;
    if (i == 10'000) settled = heap_bytes();
    if (i >= 99'000)
      found += cv::countNonZero((mask_of(result) == kObject) & (shot.labels == kObject)) -
               0.7 * cv::countNonZero(shot.labels == kObject);
  }
  EXPECT_LT(heap_bytes() - settled, 100'000);
  EXPECT_GT(found, 0) << "less than 70% of the objects' pixels are still found";
  // The frames are blurred a little, and the ground is not.
  const auto distance_to = [&](const cv::Mat& image) {
    return cv::norm(image, scene.shot(0).frame, cv::NORM_L1) / (3.0 * 80 * 45);
  };
  EXPECT_LT(distance_to(mat_of(live.background().view())), 2.5);
}

/// The kernel ends a process that writes past this limit, at a known point inside the file.
void limit_file_size() {
  const rlimit small{1000, 1000};
  const rlimit none{0, 0};
  setrlimit(RLIMIT_FSIZE, &small);
  setrlimit(RLIMIT_CORE, &none);
}

TEST(SavingDeathTest, AProcessKilledWhileSavingLeavesTheOldFileWhole) {
  const ScratchFolder folder;
  Detector detector({.device = "cpu", .threads = 1});
  detector.process(bgr(random_image({40, 30}, CV_8UC3, 1)));
  const std::array<std::function<void()>, 2> saves{[&] { Model().save(folder / "file"); },
                                                   [&] { detector.save_state(folder / "file"); }};
  for (const auto& save : saves) {
    std::ofstream(folder / "file") << "the old one";
    EXPECT_EXIT((limit_file_size(), save()), testing::KilledBySignal(SIGXFSZ), "");
    EXPECT_EQ(read_file(folder / "file"), "the old one");
    save();
    EXPECT_GT(std::filesystem::file_size(folder / "file"), 1000);
  }
}

TEST_F(Program, InputPastALimitIsRefusedWithinACapOnMemoryAndTime) {
  run("printf 'YUV4MPEG2 W12000 H12000 F25:1 C420jpeg\\nFRAME\\n' > huge.y4m; printf SHCMODEL > huge.model; truncate "
      "-s 20G huge.model");
  const std::string capped =
      "ulimit -d 400000 -t 10; OPENBLAS_NUM_THREADS=1 shadowcut detect --device cpu --threads 1 ";
  expect_failure(capped + "huge.y4m", 1, "past the limit");
  expect_failure(capped + "huge.y4m --model huge.model", 1, "past the limit");
}

TEST(LargeFrames, An8KFrameIsTaken) {
  const cv::Mat empty(4320, 7680, CV_8U, cv::Scalar(90));
  cv::Mat frame = empty.clone();
  frame(cv::Rect(7000, 4000, 203, 301)) = 220;
  const Result result = Detector().process(grey(frame), {.background = grey(empty)});
  ASSERT_EQ(result.objects.size(), 1);
  EXPECT_NEAR(result.objects[0].area_px, 203 * 301, 3000);
}

}  // namespace
}  // namespace shadowcut
