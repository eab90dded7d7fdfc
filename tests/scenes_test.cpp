// Real footage, which the repository does not hold: these tests are skipped without it.
#include <fstream>
#include <nlohmann/json.hpp>

#include "shadowcut/training.hpp"
#include "shadowcut/video.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

class RealScenes : public OnDevice {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(real_scenes() / "busStation"))
      GTEST_SKIP() << "the real scenes are not at " << real_scenes();
    OnDevice::SetUp();
  }

  static Scene scene(const char* name) { return find_scenes(real_scenes() / name).front(); }

  static double second_half_average(const char* method) {
    const Options options{.device = GetParam()};
    EvaluateOptions scoring{options, Protocol::given, {775, 1250}};
    scoring.detector.model =
        train({scene("busStation")},
              {.method = method, .protocol = Protocol::given, .frames = {300, 774}, .detector = options});
    return evaluate(scene("busStation"), scoring).counts.average().value_or(0);
  }
};
ON_EVERY_DEVICE(RealScenes);

TEST_P(RealScenes, PaperBeatsItsPublishedAverageOnBusStationAndTheCascadeHasTwoThirdsOfItsError) {
  const double paper = second_half_average("paper");
  EXPECT_GT(paper, 0.9162);
  EXPECT_LT(1 - second_half_average("cascade"), (1 - paper) * 2 / 3);
}

TEST_P(RealScenes, TheDefaultDetectorFindsWholeCarsWithoutTheirShadows) {
  const Counts counts = evaluate(scene("highway"), {{.device = GetParam()}}).counts;
  EXPECT_GT(counts.f_measure(), 0.92);
  EXPECT_GT(counts.box_f_measure(), 0.85);
  EXPECT_GT(counts.shadow_kept_out(), 0.85);
}

TEST_P(RealScenes, TheDefaultDetectorLeavesNoGhostOfAManWhoStandsForMostOfTheClip) {
  EXPECT_GT(evaluate(scene("CaVignal"), {{.device = GetParam()}}).counts.f_measure(), 0.9);
}

TEST(RealLeaves, InTheWindGiveNoObjectsUntilAHandAppears) {
  const std::filesystem::path clip = "/usr/share/doc/opencv-doc/examples/data/tree.avi";
  if (!std::filesystem::exists(clip)) GTEST_SKIP() << "Debian's opencv-doc is not installed";
  const ScratchFolder folder;
  detect({.parts = {clip}, .outputs = {.blobs = folder / "blobs.jsonl"}});
  constexpr int kFirstWithHand = 54;
  std::ifstream lines(folder / "blobs.jsonl");
  int frames = 0;
  for (std::string line; std::getline(lines, line);) {
    if (++frames == kFirstWithHand) continue;  // only a fingertip shows
    EXPECT_EQ(nlohmann::json::parse(line)["objects"].empty(), frames < kFirstWithHand) << line;
  }
  EXPECT_EQ(frames, 68);
}

}  // namespace
}  // namespace shadowcut
