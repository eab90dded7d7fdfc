#include <map>
#include <nlohmann/json.hpp>

#include "host/evaluation/details.hpp"
#include "host/evaluation/page.hpp"
#include "host/evaluation/scene.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

TEST(Counts, MatchACountOnPaper) {
  const cv::Mat labels =
      cv::Mat_<std::uint8_t>({2, 8}, {255, 255, 255, 255, 50, 50, 50, 50, 0, 0, 0, 0, 85, 85, 170, 255});
  const cv::Mat mask =
      cv::Mat_<std::uint8_t>({2, 8}, {255, 255, 255, 127, 127, 127, 255, 0, 255, 127, 0, 0, 255, 0, 255, 255});
  Counts counts;
  counts.add(grey(mask), grey(labels));
  EXPECT_EQ(counts.true_negatives, 6);
  EXPECT_EQ(counts.eta(), 2.0 / 4);
  EXPECT_EQ(counts.xi(), 4.0 / 5);
  EXPECT_EQ(counts.average(), 0.65);
  EXPECT_EQ(counts.precision(), 4.0 / 6);
  EXPECT_EQ(counts.f_measure(), 8.0 / 11);
  EXPECT_EQ(counts.shadow_kept_out(), 3.0 / 4);
  EXPECT_EQ(Counts{}.average(), std::nullopt);
}

TEST(Counts, MatchBoxesThatOverlapByHalf) {
  cv::Mat labels = cv::Mat::zeros(20, 100, CV_8U);
  cv::Mat mask = labels.clone();
  for (const int x : {0, 30}) labels(cv::Rect(x, 0, 12, 10)) = 255;
  for (const int x : {4, 35, 70}) mask(cv::Rect(x, 0, 12, 10)) = 255;
  mask(cv::Rect(90, 0, 7, 7)) = 255;
  Counts counts;
  counts.add(grey(mask), grey(labels));
  EXPECT_EQ(std::tuple(counts.boxes_matched, counts.boxes_missed, counts.boxes_false), std::tuple(1, 1, 2));
}

TEST(TemporalRoi, IsReadHoweverItWasSaved) {
  using namespace std::string_literals;
  for (const std::string& text : {"47 170"s, "47\t170\r\n"s, "\xef\xbb\xbf 47,170"s, "47\n170\n\n"s,
                                  "\xff\xfe"
                                  "4\0"
                                  "7\0 \0"
                                  "1\0"
                                  "7\0"
                                  "0\0"s,
                                  "47-170"s}) {
    EXPECT_EQ(parse_scored_range(text, "t").first, 47);
    EXPECT_EQ(parse_scored_range(text, "t").last, 170);
  }
  for (const char* text : {"", "47", "47 1,700", "4.7", "170 47", "0 5", "-4 7"})
    EXPECT_THROW(parse_scored_range(text, "t"), FileError) << text;
}

TEST(ErrorMap, HasThePapersColours) {
  const cv::Mat labels = cv::Mat_<std::uint8_t>({1, 8}, {50, 255, 50, 50, 255, 0, 0, 170});
  const cv::Mat mask = cv::Mat_<std::uint8_t>({1, 8}, {127, 255, 255, 0, 127, 255, 127, 255});
  const std::vector<cv::Vec3b> expected{{0, 0, 255},   {0, 160, 160}, {255, 0, 0}, {255, 0, 0},
                                        {255, 255, 0}, {255, 0, 255}, {0, 0, 0},   {72, 72, 72}};
  EXPECT_EQ(std::vector<cv::Vec3b>(error_map(mask, labels)), expected);
}

TEST(Details, OfALongVideoAreBoundedAndShowSeparateMistakes) {
  const cv::Mat mask = cv::Mat::zeros(3, 5, CV_8U);
  const std::map<int, int> missed{{700, 50}, {701, 90}, {702, 80}, {3000, 60}, {4000, 40}, {9000, 70}};
  Details details;
  int pictures = 0;
  for (int frame = 1; frame <= 10'000; ++frame) {
    details.add(frame, {.true_positives = 1, .false_negatives = missed.contains(frame) ? missed.at(frame) : 2}, mask,
                mask, [&] {
                  ++pictures;
                  return cv::Mat(cv::Mat::zeros(3, 5, CV_8UC4));
                });
  }
  SceneScore score;
  details.hand_to(score);
  EXPECT_LT(pictures, 300);
  EXPECT_LE(score.timeline.size(), 512);
  std::int64_t last = 0;
  for (const auto& [frames, counts] : score.timeline) {
    EXPECT_EQ(frames.first, last + 1);
    EXPECT_EQ(counts.true_positives, frames.last - last);
    last = frames.last;
  }
  EXPECT_EQ(last, 10'000);
  const auto numbered = [](int number) { return testing::Field(&Snapshot::number, number); };
  EXPECT_THAT(score.worst, testing::ElementsAre(numbered(701), numbered(9000), numbered(3000)));
  EXPECT_EQ(score.typical.at(0).counts.false_negatives, 2);
}

class Evaluation : public Program {
 protected:
  void SetUp() override {
    write_clip();
    run("mkdir -p set/outdoor/yard && cp clean.mkv set/outdoor/yard/input.mkv && cp labels.mkv "
        "set/outdoor/yard/groundtruth.mkv");
  }

  [[nodiscard]] nlohmann::json scores(const std::string& arguments = "") const {
    return nlohmann::json::parse(run("shadowcut evaluate set --json - " + arguments));
  }

  void write_masks(const std::string& options) const {
    run("rm -rf set/outdoor/yard/groundtruth* && mkdir set/outdoor/yard/groundtruth && ffmpeg -i labels.mkv " +
        options + " set/outdoor/yard/groundtruth/gt%04d.png");
  }
};

TEST_F(Evaluation, AgreesWithScoringTheMasksThatDetectWrote) {
  run("echo 10 45 > set/outdoor/yard/temporalROI.txt; shadowcut detect clean.mkv --masks out/yard/bin%06d.png");
  const nlohmann::json own = scores();
  EXPECT_EQ(own["scenes"], scores("--masks 'out/{}'")["scenes"]);
  EXPECT_EQ(own["scenes"][0]["frames"], 36);
  EXPECT_GT(own["mean"]["f_measure"], 0.9);
  EXPECT_EQ(own["categories"]["outdoor"], own["mean"]);
  EXPECT_EQ(own["protocol"], "raw");
  EXPECT_EQ(scores("--masks labels.mkv")["mean"]["average"], 1.0);
}

TEST_F(Evaluation, AVideoOfALaterPartsMasksKeepsItsFramesNumbers) {
  run("for masks in part/ part.mkv; do shadowcut detect clean.mkv --frames 20:50 --masks $masks; done");
  EXPECT_EQ(scores("--frames 20:30 --masks part.mkv"), scores("--frames 20:30 --masks part"));
  expect_failure("shadowcut evaluate set --frames 1:30 --masks part.mkv", 1, "starts at frame 20");
  run("shadowcut detect clean.mkv --frames 20:50 --foreground labels.mkv --masks given.mkv");
  const std::string blobs = "shadowcut detect clean.mkv --frames 25:30 --blobs - --foreground ";
  EXPECT_EQ(run(blobs + "given.mkv"), run(blobs + "labels.mkv"));
  expect_failure("shadowcut detect clean.mkv --frames 1:30 --foreground part.mkv", 1, "no mask for frame 1");
}

TEST_F(Evaluation, ReadsEveryConventionAndKindOfImage) {
  const nlohmann::json expected = scores()["mean"];
  for (const std::string options : {"-pix_fmt rgb24", "-pix_fmt gray16be", "-vf \"lut=c0='if(eq(val,127),50,val)'\"",
                                    "-vf \"lut=c0='eq(val,255)'\"",
                                    "-vf 'format=rgb24,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none'"}) {
    write_masks(options);
    EXPECT_EQ(scores()["mean"]["f_measure"], expected["f_measure"]) << options;
  }
}

TEST_F(Evaluation, NamesAMaskWithStrangeValuesOrNoFrame) {
  write_masks("-vf boxblur");
  expect_failure("shadowcut evaluate set", 1, "fit no convention");
  write_masks("");
  run("cd set/outdoor/yard/groundtruth && cp gt0001.png gt0051.png");
  expect_failure("shadowcut evaluate set", 1, "gt0051.png has no frame");
  run("cd set/outdoor/yard/groundtruth && mv gt0051.png mask.png");
  expect_failure("shadowcut evaluate set", 1, "mask.png has no frame");
  run("cd set/outdoor/yard/groundtruth && mv mask.png gt0001.xcf && mv gt0002.png gt0002.gif");
  expect_failure("shadowcut evaluate set", 1, "gt0002.gif is not a kind of image");
  write_masks("-s 100x100");
  expect_failure("shadowcut evaluate set --json s.json", 1, "gt0001.png is 100x100");
  EXPECT_FALSE(exists("s.json") || exists("s.part.json"));
}

TEST_F(Evaluation, MatchesMasksToAFolderOfFramesByTheirNames) {
  run("cd set/outdoor/yard && mkdir input groundtruth && ffmpeg -i input.mkv -frames:v 9 -start_number 0 input/%d.png "
      "&& "
      "ffmpeg -i groundtruth.mkv -vf 'select=eq(n\\,7)' -frames:v 1 groundtruth/mask07.png && rm *.mkv");
  const nlohmann::json by_number = scores("--masks labels.mkv");
  EXPECT_EQ(by_number["mean"]["f_measure"], 1.0);
  run("cd set/outdoor/yard && for f in input/*; do mv $f ${f%.png}_cam2.png; done && mv "
      "groundtruth/{mask07,m7_cam2}.png");
  expect_failure("shadowcut evaluate set", 1, "several frames have the number 2");
  run("mv set/outdoor/yard/groundtruth/{m7,7}_cam2.png");
  EXPECT_EQ(scores("--masks labels.mkv"), by_number);
}

TEST_F(Evaluation, TheReportStandsAloneAndKeepsNamesAsText) {
  run("mv set/outdoor/yard 'set/outdoor/<script>&{}'; shadowcut detect clean.mkv --masks '<i>.mkv'");
  for (const std::string arguments : {"", "--masks '<i>.mkv'"}) {
    const double f_measure = scores("--report r.html " + arguments)["mean"]["f_measure"];
    const std::string page = read_file(folder / "r.html");
    EXPECT_THAT(page, testing::HasSubstr("<td>&#60;script&#62;&#38;{}</td>"));
    EXPECT_THAT(page, testing::HasSubstr("<td>" + as_share(f_measure) + "</td>"));
    EXPECT_THAT(page, testing::Not(testing::ContainsRegex("<script|<i>|(src|href)=\"[^d#]")));
    EXPECT_EQ(run("for type in jpeg png; do grep -o \"image/$type;base64,[^\\\"]*\" r.html | sed -n '1s/.*,//p' | "
                  "base64 -d | "
                  "ffprobe -v error -show_entries stream=width,height -of csv=p=0 -; done"),
              "320,180\n320,180\n");
  }
}

TEST_F(Evaluation, ResultsReplaceOnlyFilesOfTheirOwnKind) {
  expect_failure("shadowcut evaluate set --report clean.mkv", 1, "is not a .html file");
  expect_failure("shadowcut evaluate set --json clean.mkv", 1, "is not a .json file");
  expect_failure("shadowcut evaluate set --json a --report ./a", 2, "the same file");
  run("cmp clean.mkv set/outdoor/yard/input.mkv");
}

}  // namespace
}  // namespace shadowcut
