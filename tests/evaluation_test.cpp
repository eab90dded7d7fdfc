#include <nlohmann/json.hpp>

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
  write_masks("-s 100x100");
  expect_failure("shadowcut evaluate set --json s.json", 1, "gt0001.png is 100x100");
  EXPECT_FALSE(exists("s.json") || exists("s.part.json"));
}

}  // namespace
}  // namespace shadowcut
