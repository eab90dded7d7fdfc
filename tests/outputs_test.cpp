// What `detect` writes. Videos are judged by what ffmpeg reads from them.
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/camera_files.hpp"

namespace shadowcut {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

cv::Rect inside(cv::Rect part) { return part + cv::Point(4, 4) - cv::Size(8, 8); }

/// The largest difference of a channel between the mean colours of a part of two pictures.
double colour_distance(const cv::Mat& a, const cv::Mat& b, cv::Rect part) {
  return cv::norm(cv::mean(a(part)) - cv::mean(b(part)), cv::NORM_INF);
}

using Written = WithFfmpeg;

TEST_F(Written, MasksReadBackExactlyInEveryForm) {
  // The still frames at the start give runs of equal masks.
  run("ffmpeg -i clean.mkv -vf tpad=start=6:start_mode=clone -c:v ffv1 in.mkv");
  run("for to in m.mkv m/ 'named/bin%04d.png'; do shadowcut detect in.mkv --live --masks $to || exit; done");
  const std::string pixels = run("ffmpeg -i m.mkv -f rawvideo -");
  EXPECT_EQ(pixels.size(), (kClipFrames + 6) * 256 * 144);
  EXPECT_EQ(std::set(pixels.begin(), pixels.end()), (std::set{'\0', '\x7f', '\xff'}));
  EXPECT_TRUE(pixels == run("ffmpeg -i m/%06d.png -f rawvideo -"));
  EXPECT_TRUE(pixels == run("ffmpeg -i named/bin%04d.png -f rawvideo -"));
  EXPECT_TRUE(pixels == run("shadowcut detect in.mkv --live --masks - | ffmpeg -i - -f rawvideo -"));
  EXPECT_EQ(run("ls -A m | wc -l"), "46\n");
}

TEST_F(Written, BlobsAndScoresAgreeWithTheMasks) {
  const Detected found = detect_well("clean.mkv --scores s.mkv");
  const cv::Mat& mask = found.masks.at(19);
  EXPECT_THAT(read_file(folder / "b.jsonl"), testing::StartsWith(R"({"frame":1,"time":0.0,"objects":[{"box":[)"));
  for (const auto& [key, value] : {std::pair("objects", kObject), std::pair("shadows", kShadow)}) {
    int area = 0;
    cv::Rect box;
    cv::Point2d moment;
    for (const nlohmann::json& blob : found.blobs[19][key]) {
      area += blob["area"].get<int>();
      box |= cv::Rect(blob["box"][0], blob["box"][1], blob["box"][2], blob["box"][3]);
      moment += cv::Point2d(blob["centroid"][0], blob["centroid"][1]) * blob["area"].get<int>();
      EXPECT_THAT(blob["score"].get<double>(), AllOf(testing::Gt(0), testing::Le(1)));
    }
    const cv::Moments moments = cv::moments(mask == value, true);
    EXPECT_EQ(area, moments.m00);
    EXPECT_EQ(box, cv::boundingRect(mask == value));
    EXPECT_LT(cv::norm(moment - cv::Point2d(moments.m10, moments.m01)) / area, 0.01);
  }
  const cv::Mat scores = read_masks("s.mkv").at(19);
  EXPECT_GT(cv::mean(scores, mask == kObject)[0], 170);
  EXPECT_LT(cv::mean(scores, mask != kObject)[0], 20);
}

TEST_F(Written, VideosKeepTheInputsTimestamps) {
  for (const std::string input : {"other/uneven.mp4", "other/ntsc.mp4"}) {
    run("shadowcut detect --overwrite --overlay o.mp4 --masks m.mkv " + input);
    const std::vector<double> times = times_of(input);
    ASSERT_EQ(times.size(), kClipFrames);
    EXPECT_THAT(times_of("o.mp4"), testing::Pointwise(testing::DoubleNear(1e-6), times));
    EXPECT_THAT(times_of("m.mkv"), testing::Pointwise(testing::DoubleNear(1e-3), times));
  }
  EXPECT_EQ(probe("o.mp4", "avg_frame_rate"), "avg_frame_rate=30000/1001\n");
}

TEST_F(Written, VideosKeepTheShapeOfTheInputsPixels) {
  run("shadowcut detect whole/wide-pixels.mp4 --overlay o.mp4 --overlay-height 72 --shadow-free f.mkv --masks m.mkv");
  for (const char* file : {"o.mp4", "f.mkv", "m.mkv"})
    EXPECT_EQ(probe(file, "display_aspect_ratio"), "display_aspect_ratio=64:27\n") << file;
  EXPECT_EQ(probe("o.mp4", "width,height"), "width=128\nheight=72\n");
}

class Pictures : public WithFfmpeg, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(From, Pictures,
                         testing::Values("whole/bt709.mp4", "whole/bt709-full.mp4", "whole/mjpeg.avi",
                                         "whole/10-bit-hevc.mp4", "whole/turned-90.mp4", "other/odd.mkv", "frames"),
                         file_label);

TEST_P(Pictures, AreUprightAndInTheInputsColours) {
  run(std::string("shadowcut detect --overlay o.mp4 --shadow-free f.mp4 ") + GetParam());
  run(std::string("shadowcut detect --overlay o/ --shadow-free f.mkv ") + GetParam());
  EXPECT_EQ(probe("o.mp4", "codec_name,pix_fmt,nb_read_frames"),
            "codec_name=h264\npix_fmt=yuv420p\nnb_read_frames=40\n");
  const cv::Mat input = picture_of(GetParam() == std::string("frames") ? "clean.mkv" : GetParam(), 20);
  const cv::Rect red = inside(box_in(20) - cv::Size(0, 32));
  const cv::Rect shadow = inside(shadow_in(20));
  const cv::Rect ground(20, 100, 200, 40);
  const cv::Mat empty = picture_of("clean.mkv", 1);
  for (const char* file : {"f.mp4", "f.mkv"}) {
    const cv::Mat free = picture_of(file, 20);
    EXPECT_LT(colour_distance(free, input, red), 5) << file;
    EXPECT_LT(colour_distance(free, input, ground), 4) << file;
    EXPECT_LT(colour_distance(free, empty, shadow), 6) << file;
  }
  cv::Mat tinted = input / 2;
  tinted(red) += cv::Scalar(0, 0, 128);
  tinted(shadow) += cv::Scalar(0, 128, 0);
  for (const cv::Mat& overlay : {picture_of("o.mp4", 20), picture_of("o/000020.png", 1)}) {
    EXPECT_LT(colour_distance(overlay, tinted, red), 10);
    EXPECT_LT(colour_distance(overlay, tinted, shadow), 10);
    EXPECT_LT(colour_distance(overlay, input, ground), 4);
  }
}

TEST_F(Written, VideosCarryTheInputsColourTagsOrNone) {
  run("shadowcut detect whole/bt709.mp4 whole/h264.mp4 --frames :3 --overlay {}.mp4");
  const char* tags = "color_space,color_transfer,color_primaries";
  EXPECT_EQ(probe("bt709.mp4", tags), "color_space=bt709\ncolor_transfer=bt709\ncolor_primaries=bt709\n");
  EXPECT_EQ(probe("h264.mp4", tags), probe("whole/h264.mp4", tags));
}

TEST_F(Written, GreyAndTinyInputsAndPartsThatDifferGiveEveryOutput) {
  run("ffmpeg -i clean.mkv -frames:v 3 -s 1x1 -c:v ffv1 dot.mkv");
  for (const std::string input : {"dot.mkv", "other/grey.mkv", "--join other/one-frame.mp4 whole/444.mp4 frames"}) {
    run("shadowcut detect --frames :3 --overwrite --masks m.mkv --scores s.mp4 --overlay o.mp4 --shadow-free f.mkv " +
        input);
    EXPECT_EQ(run("for f in m.mkv s.mp4 o.mp4 f.mkv; do ffmpeg -i $f -f framecrc - | grep -c ^0; done"),
              "3\n3\n3\n3\n");
  }
  EXPECT_LT(colour_distance(picture_of("f.mkv", 3), picture_of("clean.mkv", 2), inside(box_in(2))), 5);
}

TEST_F(Written, TheDefaultIsAnOverlayOfAtMost720LinesAndASummary) {
  const Outcome outcome = shell("shadowcut detect other/1080.mp4 --device cpu --quiet");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("other/1080.mp4: 4 frames, device cpu .*, decoder h264 .software., "
                                                 "scale 2, [0-9]+ frames a second; wrote 1080.overlay.mp4\n"));
  EXPECT_EQ(probe("1080.overlay.mp4", "width,height"), "width=1280\nheight=720\n");
}

using Display = CameraFiles;

TEST_F(Display, IsABarOnATerminalUnlessQuiet) {
  // A reader that starts late holds the run up for longer than the bar waits.
  const auto on_terminal = [&](const std::string& flags) {
    return run("script -qec 'shadowcut detect clean.mkv --overlay - " + flags +
               " | (head -c 1; sleep 1; cat) >/dev/null' /dev/null");
  };
  EXPECT_THAT(on_terminal(""), ContainsRegex("\\[#+ *\\] [0-9]+%, [0-9]+ frames, [0-9]+ a second, 0:[0-9:]+ left"));
  EXPECT_THAT(on_terminal("--quiet"), AllOf(HasSubstr("40 frames, device"), Not(HasSubstr("\033"))));
}

TEST_F(Display, IsPlainLinesInALog) {
  const Outcome outcome = shell("shadowcut detect clean.mkv --overlay - | (head -c 1; sleep 2.5; cat) >/dev/null");
  EXPECT_THAT(outcome.err, AllOf(ContainsRegex("[0-9]+%, [0-9]+ frames, [0-9]+ a second, 0:[0-9:]+ left\n"),
                                 Not(HasSubstr("\r")), Not(HasSubstr("\033"))));
}

}  // namespace
}  // namespace shadowcut
