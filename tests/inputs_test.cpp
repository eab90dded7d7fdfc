// Files, folders and names as cameras and people really make them.
#include <nlohmann/json.hpp>

#include "shadowcut/video.hpp"
#include "tests/support/camera_files.hpp"

namespace shadowcut {
namespace {

using testing::HasSubstr;

class Inputs : public CameraFiles {
 protected:
  void expect_masks_of_clean_copy(std::initializer_list<const char*> files) const {
    const cv::Mat clean = stacked(detect_well("clean.mkv").masks);
    for (const std::string file : files) {
      SCOPED_TRACE(file);
      const Detected found = detect_well("whole/" + file);
      ASSERT_EQ(found.masks.size(), kClipFrames);
      EXPECT_GT(overlap(stacked(found.masks), clean), 0.93);
      EXPECT_GT(overlap(stacked(found.masks), clean, kShadow), 0.85);
      for (int n = 1; n <= kClipFrames; ++n) {
        EXPECT_TRUE(shows_frame(found.blobs.at(n - 1), n));
        EXPECT_NEAR(found.blobs[n - 1]["time"], 0.04 * (n - 1), 0.001) << n;
      }
    }
  }
};

TEST_F(Inputs, EveryCodecGivesTheMasksOfACleanCopy) {
  expect_masks_of_clean_copy(
      {"h264.mp4", "b-frames.mp4", "hevc.mp4", "vp9.mkv", "av1.mp4", "mjpeg.avi", "mpeg4.avi", "ffv1.avi"});
}

TEST_F(Inputs, EveryContainerAndRawStreamGivesTheMasksOfACleanCopy) {
  expect_masks_of_clean_copy({"b-frames.mov", "b-frames.mkv", "b-frames.avi", "b-frames.ts", "hevc.ts", "mjpeg.mov",
                              "fragments.mp4", "b-frames.h264", "hevc.hevc", "av1.obu", "mjpeg.mjpeg", "mpeg4.m4v",
                              "raw.y4m"});
}

TEST_F(Inputs, StartTimesFrameCountsAndOtherStreamsDoNotMatter) {
  expect_masks_of_clean_copy({"late-start.mp4", "clock-wraps.ts", "no-count.mkv", "count-7.avi", "count-200.avi",
                              "audio-first.mp4", "cover-first.mp4"});
}

TEST_F(Inputs, EveryDepthRangeAndMatrixGivesTheMasksOfACleanCopy) {
  expect_masks_of_clean_copy(
      {"10-bit-h264.mkv", "10-bit-hevc.mp4", "bt601-full.mp4", "bt709.mp4", "bt709-full.mp4", "422.mp4", "444.mp4"});
}

TEST_F(Inputs, TurnedInterlacedAndResizedVideoGivesTheMasksOfACleanCopy) {
  expect_masks_of_clean_copy({"turned-90.mp4", "turned-180.mp4", "turned-270.mp4", "interlaced.ts", "wide-pixels.mp4",
                              "size-changes.ts", "size-changes.h264"});
}

TEST_F(Inputs, TheCleanCopyGivesTheBoxAndItsShadow) {
  const Detected found = detect_well("clean.mkv");
  std::vector<cv::Mat> drawn;
  for (int n = 1; n <= kClipFrames; ++n) {
    const cv::Mat& mask = drawn.emplace_back(cv::Mat::zeros(144, 256, CV_8U));
    mask(box_in(n)) = kObject;
    mask(shadow_in(n)) = kShadow;
  }
  EXPECT_GT(overlap(stacked(found.masks), stacked(drawn)), 0.9);
  EXPECT_GT(overlap(stacked(found.masks), stacked(drawn), kShadow), 0.85);
}

TEST_F(Inputs, AVariableFrameRateGivesEachFrameOnceAtItsOwnTime) {
  for (const char* file : {"other/uneven.mp4", "other/uneven.mkv"}) {
    const Detected found = detect_well(file);
    ASSERT_EQ(found.blobs.size(), kClipFrames);
    for (int n = 1; n <= kClipFrames; ++n) {
      EXPECT_TRUE(shows_frame(found.blobs[n - 1], n));
      EXPECT_NEAR(found.blobs[n - 1]["time"], uneven_time(n), 1e-6);
    }
  }
}

TEST_F(Inputs, AClipThatBeginsBetweenKeyFramesStartsWhereAPlayerStartsIt) {
  for (const auto& [file, first] : {std::pair("other/from-14.mp4", 14), {"other/from-11.ts", 11}}) {
    const Detected found = detect_well(file);
    ASSERT_EQ(found.blobs.size(), kClipFrames + 1 - first);
    EXPECT_TRUE(shows_frame(found.blobs[0], first));
    EXPECT_EQ(found.blobs[0]["time"], 0.0);
  }
}

TEST_F(Inputs, FramesWithoutTimestampsRunAtTheGivenRate) {
  EXPECT_EQ(detect_well("whole/b-frames.h264 --fps 10").blobs.at(30)["time"], 3.0);
  EXPECT_EQ(detect_well("frames --fps 100000").blobs.at(1)["time"], 1e-5);
  EXPECT_EQ(detect_well("whole/h264.mp4 --fps 10").blobs.at(25)["time"], 1.0);
}

TEST_F(Inputs, GreyVideoGivesTheSameMasksCodedOrNot) {
  const cv::Mat exact = stacked(detect_well("other/grey.mkv").masks);
  const cv::Mat coded = stacked(detect_well("other/grey.mp4").masks);
  EXPECT_GT(overlap(exact != 0, coded != 0), 0.9);
  EXPECT_GT(overlap(exact != 0, stacked(detect_well("clean.mkv").masks) != 0), 0.8);
}

TEST_F(Inputs, MasksHaveTheShownSize) {
  const Detected odd = detect_well("other/odd.mkv");
  EXPECT_EQ(odd.masks.at(20).size(), cv::Size(255, 143));
  EXPECT_TRUE(shows_frame(odd.blobs.at(20), 21));
  // Coded as 1088 lines, with the scene in its last corner.
  const Detected large = detect_well("other/1080.mp4");
  ASSERT_EQ(large.masks.at(2).size(), cv::Size(1920, 1080));
  EXPECT_GT(cv::countNonZero(large.masks[2](box_in(21) + cv::Point(1664, 936)) == kObject), 0.9 * box_in(21).area());
  EXPECT_THAT(large.outcome.err, HasSubstr("scale 2"));
  EXPECT_THAT(detect_well("other/1080.mp4 --scale 1 --frames 1:1").outcome.err, HasSubstr("scale 1"));
}

TEST_F(Inputs, OneFrameGivesOneEmptyMask) {
  for (const char* file : {"other/one-frame.mp4", "frames/7.png"}) {
    const Detected found = detect_well(file);
    ASSERT_EQ(found.masks.size(), 1);
    EXPECT_EQ(cv::countNonZero(found.masks[0]), 0);
  }
}

TEST_F(Inputs, AFolderOfImagesIsReadInNaturalOrderWhateverTheirDepthAndEndingAndWithoutStrays) {
  const Detected found = detect_well("frames");
  ASSERT_EQ(found.blobs.size(), kClipFrames);
  for (int n = 1; n <= kClipFrames; ++n) EXPECT_TRUE(shows_frame(found.blobs[n - 1], n));
}

TEST_F(Inputs, NamesAreOnlyNames) {
  const std::vector<std::string> stems{"gate 1", "entrée", "100%d%s", "12:30:00", "pipe:0", "{}", "-x"};
  run("mkdir night");
  for (const std::string& stem : stems) run("cp other/one-frame.mp4 'night/" + stem + ".mp4'");
  run("cd night && shadowcut detect --masks '{}/' --overlay '{}.mkv' --blobs '{}.jsonl' -- *");
  for (const std::string& stem : stems) {
    for (const char* ending : {"/000001.png", ".mkv", ".jsonl"}) EXPECT_TRUE(exists("night/" + stem + ending)) << stem;
  }
}

TEST_F(Inputs, AFolderOfVideosStandsForEachOfThem) {
  const Outcome outcome = shell("shadowcut detect parts --blobs 'out/{dir}-{}.jsonl'");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("3 of 3 recordings done"));
  EXPECT_EQ(read_blobs("out/parts-9.jsonl").size(), 10);
  EXPECT_EQ(read_blobs("out/parts-10.jsonl").size(), 20);
  EXPECT_EQ(read_blobs("out/parts-11.jsonl").size(), 10);
}

TEST_F(Inputs, JoinedPartsGiveWhatTheWholeRecordingGives) {
  const Detected whole = detect_well("whole/h264.mp4 --device cpu");
  const Detected joined = detect_well("parts --join --device cpu");
  EXPECT_EQ(joined.blobs, whole.blobs);
  EXPECT_EQ(differing(stacked(joined.masks), stacked(whole.masks)), 0);
}

TEST_F(Inputs, StandardInputGivesWhatALiveRunGives) {
  for (const std::string file : {"whole/raw.y4m", "whole/b-frames.ts", "whole/b-frames.mkv"}) {
    EXPECT_EQ(run("cat " + file + " | shadowcut detect - --device cpu --blobs -"),
              run("shadowcut detect " + file + " --live --device cpu --blobs -"));
  }
}

TEST_F(Inputs, ARangeKeepsTheInputsNumbersAndTimes) {
  const Detected found = detect_well("whole/b-frames.mp4 --frames 13:37");
  ASSERT_EQ(found.blobs.size(), 25);
  EXPECT_EQ(found.blobs[0]["frame"], 13);
  EXPECT_EQ(found.blobs[0]["time"], 0.48);
  EXPECT_TRUE(shows_frame(found.blobs[0], 13));
  EXPECT_EQ(run("ls m | sed -n '1p;$p'"), "000013.png\n000037.png\n");
}

TEST_F(Inputs, AReaderThatSkipsFramesGivesTheNeededOnesExactly) {
  for (const char* file : {"whole/b-frames.mp4", "whole/b-frames.ts", "whole/b-frames.avi", "other/uneven.mkv",
                           "whole/mjpeg.avi", "whole/interlaced.ts", "frames"}) {
    SCOPED_TRACE(file);
    VideoReader all({folder / file, folder / file}, {Content::stencil});
    VideoReader some({folder / file, folder / file},
                     {.content = Content::stencil, .needs_pixels = [](std::int64_t n) { return n % 7 == 0; }});
    int skipped = 0;
    for (int n = 1; n <= 2 * kClipFrames; ++n) {
      const Frame frame = some.read().value();
      const bool same = differing(mat_of(frame.view), mat_of(all.read().value().view)) == 0;
      EXPECT_TRUE(same || n % 7 != 0) << n;
      skipped += same ? 0 : 1;
    }
    EXPECT_EQ(some.damage(), "");
    EXPECT_EQ(skipped > 0, file != std::string("whole/b-frames.avi"));
  }
}

TEST_F(Inputs, SkippingInTheLookAheadChangesNoResult) {
  // The same 200 JPEG frames, in a form whose frames can be skipped and in one whose cannot.
  run("for i in 1 2 3 4 5; do cat whole/mjpeg.mjpeg; done >long.mjpeg");
  VideoWriter copy(folder / "long.mkv", 25);
  for (VideoReader reader(folder / "long.mjpeg"); const std::optional<Frame> frame = reader.read();)
    copy.write(frame->view);
  copy.finish();
  EXPECT_EQ(run("shadowcut detect long.mjpeg --frames 4:60 --device cpu --blobs -"),
            run("shadowcut detect long.mkv --frames 4:60 --device cpu --blobs -"));
}

TEST_F(Inputs, ThePixelsOutsideTheRegionOfInterestAreBackground) {
  cv::Mat roi = cv::Mat::zeros(144, 256, CV_8U);
  roi.colRange(100, 256) = 1;
  VideoWriter writer(folder / "roi%d.png", 25);
  writer.write(grey(roi));
  writer.finish();
  const Detected found = detect_well("clean.mkv --roi roi1.png");
  EXPECT_EQ(cv::countNonZero(stacked(found.masks).colRange(0, 100)), 0);
  EXPECT_TRUE(shows_frame(found.blobs.at(29), 30));
}

TEST_F(Inputs, AGivenBackgroundIsUsedInPlaceOfALearnedOne) {
  const Detected found = detect_well("frames --background frames/40.png --frames 1:5");
  for (const cv::Mat& mask : found.masks) {
    EXPECT_GT(cv::countNonZero(mask(box_in(40))), 0.8 * box_in(40).area());  // where the box is missing
  }
  EXPECT_GT(cv::countNonZero(found.masks.at(0)(box_in(1)) == kObject), 0.8 * box_in(1).area());
}

TEST_F(Inputs, AGivenForegroundIsSplitAndNothingElseIsMarked) {
  std::vector<cv::Mat> given;
  VideoWriter writer(folder / "given.mkv", 25);
  for (int n = 1; n <= kClipFrames; ++n) {
    const cv::Mat& mask = given.emplace_back(cv::Mat::zeros(144, 256, CV_8U));
    for (const cv::Rect& part : {box_in(n), shadow_in(n), cv::Rect(3, 3, 2, 1)}) mask(part) = 255;
    writer.write(grey(mask));
  }
  writer.finish();
  for (const std::string background : {"", "--background frames/40.png"}) {
    const Detected found = detect_well("clean.mkv --foreground given.mkv --frames 5: " + background);
    EXPECT_EQ(differing(stacked(found.masks) != 0, stacked({given.begin() + 4, given.end()})), 0);
    EXPECT_GT(cv::countNonZero(found.masks.at(0)(shadow_in(5)) == kShadow), 0.8 * shadow_in(5).area());
  }
}

}  // namespace
}  // namespace shadowcut
