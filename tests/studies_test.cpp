#include "host/studies/published.hpp"
#include "shadowcut/training.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

TEST(PublishedFigures, GoByTheScenesNameButNotToCdnetsHighway) {
  EXPECT_EQ(as_percent(published_average("paper", "busStation")), "91.62");
  EXPECT_EQ(as_percent(published_average("convnet", "intelligent_room")), "87.30");
  EXPECT_EQ(published_average("cascade", "busStation"), std::nullopt);
  EXPECT_EQ(published_average("paper", "highway"), std::nullopt);
}

class Studies : public Program {
 protected:
  void SetUp() override {
    write_clip({160, 90});
    run("mkdir -p set/cubicle set/plain && cp clean.mkv set/plain/input.mkv && mv clean.mkv set/cubicle/input.mkv && "
        "ffmpeg -i labels.mkv -vf \"lut=c0='255*eq(val,255)'\" -c:v ffv1 set/plain/groundtruth.mkv && "
        "mv labels.mkv set/cubicle/groundtruth.mkv");
  }

  [[nodiscard]] Scene scene() const { return find_scenes(folder / "set/cubicle").front(); }
};

TEST_F(Studies, ReproduceGivesWhatTrainAndEvaluateGive) {
  const Outcome outcome = shell("shadowcut reproduce set --device cpu --methods paper,cascade --out p.html");
  EXPECT_THAT(outcome.err, testing::HasSubstr("plain: left out"));
  for (const auto& [method, published] : {std::pair("paper", "98.66"), {"cascade", "-"}}) {
    const Model model = train(
        {scene()}, {.method = method, .protocol = Protocol::given, .frames = {1, 25}, .detector = {.device = "cpu"}});
    const Counts counts = evaluate(scene(), {{.model = model, .device = "cpu"}, Protocol::given, {26, 50}}).counts;
    EXPECT_THAT(outcome.out, testing::ContainsRegex(std::string("cubicle +1:25 +26:50 +") + method + " +" +
                                                    as_percent(counts.eta()) + " +" + as_percent(counts.xi()) + " +" +
                                                    as_percent(counts.average()) + " +" + published));
  }
  for (const std::string row : {"cascade, border rule", "Gabor", "1024", "200000"})
    EXPECT_THAT(outcome.out, testing::ContainsRegex("\n" + row + " +[0-9]+\\.[0-9]{2}\n"));
  EXPECT_EQ(run("grep -o '<svg' p.html | wc -l"), "2\n");
}

TEST_F(Studies, RefuseWhatTheyCannotMeasureAndWriteNothing) {
  expect_failure("shadowcut reproduce set/plain --out p.html", 1, "do not mark shadows");
  expect_failure("shadowcut reproduce set --methods svm --out p.html", 2, "no method 'svm'");
  expect_failure("shadowcut rehearse set --labelled 50", 1, "leaves none to score");
  expect_failure("shadowcut rehearse set --labelled 0", 2, "1 or more");
  EXPECT_EQ(run("ls"), "set\n");
}

TEST_F(Studies, ARehearsalScoresOnlyTheFramesThatItDidNotTrainOn) {
  std::string log;
  const Rehearsal rehearsal =
      rehearse(scene(), 2, {.frames = {11, 50}, .log = [&](const std::string& line) { log += line; }});
  EXPECT_THAT(rehearsal.frames, testing::ElementsAre(21, 41));
  EXPECT_THAT(log, testing::HasSubstr("2 labelled frames (21, 41)"));
  for (const Counts& c : {rehearsal.before, rehearsal.after})
    EXPECT_EQ(c.true_positives + c.false_positives + c.true_negatives + c.false_negatives, 38 * 160 * 90);
}

TEST(RehearsalTable, GivesTheShareOfTheErrorThatWasRemoved) {
  const Counts half{.true_positives = 1, .false_positives = 2};
  const Counts four_fifths{.true_positives = 2, .false_positives = 1};
  EXPECT_THAT(rehearsal_table({{"a", {}, half, four_fifths}, {"b", {}, half, half}}),
              testing::ContainsRegex("a +0.500 +0.800 +60.0 .*mean +0.500 +0.650 +30.0 "));
}

}  // namespace
}  // namespace shadowcut
