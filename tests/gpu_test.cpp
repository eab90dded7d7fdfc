// What only a GPU can show. SHADOWCUT_DEVICE names another device to hold against the CPU, such as `cpu:baseline`.
#include <cstring>
#include <iostream>

#include "host/demo/demo_scene.hpp"
#include "shadowcut/training.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

class OnGpu : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(On, OnGpu, testing::Values("cuda"), device_label);

TEST_P(OnGpu, RunningOutOfMemoryIsAClearErrorThatLeavesTheDeviceUsable) {
  const auto device = open();
  EXPECT_THAT([&] { device->allocate(std::size_t{1} << 40, Memory::device); },
              throws_with<DeviceError>("out of memory"));
  DeviceArray<int> zeros;
  EXPECT_THAT(download(*device, zeros.reserve(*device, 3), 3), testing::Each(0));
}

TEST_P(OnGpu, PinnedMemoryIsReusedAndZeroAgain) {
  const auto device = open();
  std::shared_ptr<void> memory = device->allocate(1000, Memory::host);
  const void* first = std::memset(memory.get(), 7, 1000);
  memory.reset();
  memory = device->allocate(900, Memory::host);
  EXPECT_EQ(memory.get(), first);
  EXPECT_EQ(cv::countNonZero(cv::Mat(1, 900, CV_8U, memory.get())), 0);
}

// 360 lines are coded as 368, so the decoder has to crop.
TEST_P(OnGpu, NvdecGivesTheFramesOfSoftwareDecoding) {
  const ScratchFolder folder;
  const DemoScene scene({640, 360});
  VideoWriter writer(folder / "clip.mp4", 25);
  for (int i = 0; i < 60; ++i) writer.write(bgr(scene.shot(2 * i).frame));
  writer.finish();
  const auto device = open();
  VideoReader hardware(folder / "clip.mp4", {.device = device->info()});
  ASSERT_EQ(hardware.decoder(), "h264 (NVDEC)");
  for (VideoReader software(folder / "clip.mp4"); const std::optional<Frame> expected = software.read();) {
    const Frame frame = hardware.read().value();
    ASSERT_EQ(frame.view.format, PixelFormat::nv12);
    ASSERT_EQ(cv::Size(frame.view.width, frame.view.height), scene.ground().size());
    cv::Mat luma(360, 640, CV_8U);
    cv::Mat chroma(180, 320, CV_8UC2);
    device->copy(luma.data, 640, frame.view.planes[0], frame.view.pitch_bytes[0], 640, 360);
    device->copy(chroma.data, 640, frame.view.planes[1], frame.view.pitch_bytes[1], 640, 180);
    device->finish();
    std::vector<cv::Mat> planes;
    cv::split(chroma, planes);
    planes.insert(planes.begin(), luma);
    for (std::size_t p = 0; p < planes.size(); ++p) {
      const ImageView plane = ImageView::of(expected->view.planes[p], planes[p].cols, planes[p].rows,
                                            expected->view.pitch_bytes[p], PixelFormat::grey);
      ASSERT_EQ(differing(planes[p], mat_of(plane)), 0) << "frame " << frame.number << ", plane " << p;
    }
    EXPECT_EQ(frame.time_seconds, expected->time_seconds);
  }
  EXPECT_FALSE(hardware.read());
}

class AgainstCpu : public OnDevice {
 protected:
  void SetUp() override {
    if (std::getenv("SHADOWCUT_DEVICE") == nullptr) OnDevice::SetUp();  // a device that was asked for must exist
    if (!std::filesystem::exists(real_scenes())) GTEST_SKIP() << "there are no scenes at " << real_scenes();
  }

  static void compare_masks(const Scene& scene, const std::string& model) {
    const Options options{.model = Model::open(model), .device = GetParam()};
    Detector cpu({.model = options.model, .device = "cpu"});
    Detector first(options);
    Detector second(options);
    for (VideoReader ahead(scene.input); const std::optional<Frame> frame = ahead.read();) {
      for (Detector* detector : {&cpu, &first, &second}) detector->seed(frame->view);
    }
    double moving = 0;
    double unlike = 0;
    std::vector<std::size_t> hashes;
    const auto hash_of = [](const cv::Mat& mask) {
      return std::hash<std::string_view>()({mask.ptr<char>(), mask.total()});
    };
    cv::Mat mask;
    const auto f_measure = [&](const std::function<ImageView(const ImageView&)>& subtractor) {
      return evaluate(scene, {.subtractor = subtractor}).counts.f_measure().value();
    };
    const double f_on_cpu = f_measure([&](const ImageView& frame) {
      const Result expected = cpu.process(frame, {.scores = true});
      const cv::Mat tested = mask_of(first.process(frame));
      mask = mask_of(expected);
      moving += cv::countNonZero(mat_of(expected.scores.view()) | mask | tested);
      unlike += differing(mask, tested);
      hashes.push_back(hash_of(tested));
      return grey(mask);
    });
    std::vector<std::size_t> hashes_again;
    const double f = f_measure([&](const ImageView& frame) {
      mask = mask_of(second.process(frame));
      hashes_again.push_back(hash_of(mask));
      return grey(mask);
    });
    std::cout << scene.name << ", " << model << ": " << 100 * (1 - unlike / moving)
              << "% of the moving pixels agree; F " << f << ", and " << f_on_cpu << " on the CPU" << std::endl;
    EXPECT_LE(unlike, 0.001 * moving);
    EXPECT_NEAR(f, f_on_cpu, 0.002);
    EXPECT_TRUE(hashes == hashes_again) << "two runs gave different masks";
  }
};

std::string device_to_compare() {
  const char* name = std::getenv("SHADOWCUT_DEVICE");
  return name != nullptr ? name : "cuda";
}
INSTANTIATE_TEST_SUITE_P(On, AgainstCpu, testing::Values(device_to_compare()));

TEST_P(AgainstCpu, MasksAndFAgreeOnEverySceneForEveryModelAndTwoRunsAreTheSame) {
  for (const Scene& scene : find_scenes(real_scenes())) {
    for (const std::string& model : Model::built_in_names()) compare_masks(scene, model);
  }
}

TEST_P(AgainstCpu, ATrainedModelScoresAsOneTrainedOnTheCpu) {
  const std::vector<Scene> scenes = find_scenes(real_scenes());
  const auto with_shadows = std::ranges::find_if(
      scenes, [](const Scene& scene) { return evaluate(scene, {{.device = GetParam()}}).counts.eta().has_value(); });
  if (with_shadows == scenes.end()) GTEST_SKIP() << "no scene has shadow labels";
  const Scene& scene = *with_shadows;
  for (const char* method : {"paper", "cascade"}) {
    const auto f_measure = [&](const std::string& device) {
      const Model model = train({scene}, {.method = method, .detector = {.device = device}});
      return evaluate(scene, {{.model = model, .device = "cpu"}}).counts.f_measure().value();
    };
    EXPECT_NEAR(f_measure(GetParam()), f_measure("cpu"), 0.005) << method;
  }
}

}  // namespace
}  // namespace shadowcut
