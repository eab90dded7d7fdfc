// Output frame n belongs to input frame n, whatever has happened to the file.
#include <nlohmann/json.hpp>

#include "tests/support/camera_files.hpp"

namespace shadowcut {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

class DamagedFile : public CameraFiles, public testing::WithParamInterface<const char*> {
 protected:
  /// Expects the run to fail with a line that puts the damage between these frames.
  [[nodiscard]] Detected detect_damage(int first, int last) const {
    const std::string file = std::string("damaged/") + GetParam();
    // In so short a clip, garbled frames would leave their mark on a learned background, and blur which frame is which.
    Detected found = detect(file + " --background other/empty.png");
    EXPECT_EQ(found.outcome.status, 1);
    const std::string words = file + " is damaged or cut short near frame ";
    const std::size_t at = found.outcome.err.find(words);
    EXPECT_NE(at, std::string::npos) << found.outcome.err;
    if (at != std::string::npos) {
      EXPECT_THAT(std::stoi(found.outcome.err.substr(at + words.size())), AllOf(Ge(first), Le(last)));
    }
    EXPECT_EQ(found.masks.size(), found.blobs.size());
    return found;
  }

  static void expect_frames(const Detected& found, int first, int last) {
    const bool uneven = std::string_view(GetParam()).find("uneven") != std::string_view::npos;
    for (int n = first; n <= last; ++n) {
      EXPECT_TRUE(shows_frame(found.blobs.at(n - 1), n));
      EXPECT_NEAR(found.blobs.at(n - 1)["time"], uneven ? uneven_time(n) : 0.04 * (n - 1), 0.001) << n;
    }
  }
};

class CutFile : public DamagedFile {};
INSTANTIATE_TEST_SUITE_P(Each, CutFile,
                         testing::Values("cut-b-frames.mp4", "cut-b-frames.mkv", "cut-b-frames.ts", "cut-b-frames.h264",
                                         "cut-hevc.mp4", "cut-hevc.ts", "cut-vp9.mkv", "cut-mjpeg.avi",
                                         "cut-mjpeg.mjpeg", "cut-mpeg4.avi", "cut-raw.y4m", "cut-uneven.mp4",
                                         "cut-between.mp4"),
                         file_label);

TEST_P(CutFile, IsProcessedAsFarAsItDecodes) {
  const Detected found = detect_damage(21, 29);
  EXPECT_THAT(found.blobs.size(), AllOf(Ge(25), Le(29)));
  expect_frames(found, 1, 23);
}

class SpoiledFile : public DamagedFile {};
INSTANTIATE_TEST_SUITE_P(Each, SpoiledFile,
                         testing::Values("gap.mp4", "first-frame.mp4", "key-frame.mp4", "gap-hevc.mp4", "gap.ts",
                                         "gap-hevc.ts", "gap.avi", "gap.mov", "gap-uneven.mp4", "gap.mkv",
                                         "inside-h264.mp4", "inside-ffv1.avi", "header.mjpeg", "header.avi"),
                         file_label);

TEST_P(SpoiledFile, KeepsTheNumbersOfTheFramesAfterTheDamage) {
  const bool at_start = GetParam() == std::string("first-frame.mp4");
  const Detected found = at_start ? detect_damage(1, 2) : detect_damage(8, 16);
  ASSERT_EQ(found.blobs.size(), kClipFrames);
  if (!at_start) expect_frames(found, 1, 9);
  expect_frames(found, 21, kClipFrames);
  EXPECT_TRUE(shows_frame(detect(std::string("damaged/") + GetParam()).blobs.at(kClipFrames - 1), kClipFrames));
}

using Damage = CameraFiles;

TEST_F(Damage, ABrokenImageKeepsItsPlaceInAFolder) {
  run("cp -rL frames own && echo text >own/1.png && truncate -s 5000 own/17.png && : >own/40.png");
  const Detected found = detect("own");
  EXPECT_EQ(found.outcome.status, 1);
  EXPECT_THAT(found.outcome.err, HasSubstr("own/1.png is not a video or an image"));
  ASSERT_EQ(found.blobs.size(), kClipFrames);
  for (const int n : {2, 16, 18, 39}) EXPECT_TRUE(shows_frame(found.blobs[n - 1], n));
  EXPECT_EQ(found.blobs[25]["time"], 1.0);
}

TEST_F(Damage, ALongStretchOfRubbishDoesNotEndAStream) {
  run("{ head -c 28200 whole/b-frames.ts; head -c 188000 /dev/zero; tail -c +28201 whole/b-frames.ts; } >own.ts");
  const Detected found = detect("own.ts");
  ASSERT_EQ(found.blobs.size(), kClipFrames);
  EXPECT_TRUE(shows_frame(found.blobs[34], 35));
}

TEST_F(Damage, OneBadInputDoesNotStopTheOthers) {
  const Outcome outcome =
      shell("echo text >a.mp4; shadowcut detect a.mp4 missing.mp4 damaged/gap.avi clean.mkv --blobs 'out/{}.jsonl'");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("a.mp4 is not a video"), HasSubstr("cannot open missing.mp4"),
                                 HasSubstr("gap.avi is damaged"), HasSubstr("1 of 4 recordings done")));
  EXPECT_EQ(run("wc -l out/* | tr -s ' '"), " 40 out/clean.jsonl\n 40 out/gap.jsonl\n 80 total\n");
}

TEST_F(Damage, ABadPartDoesNotEndAJoinedRecording) {
  const Detected found = detect("--join parts/9.mp4 frames/notes.txt parts/10.mp4 parts/11.mp4");
  EXPECT_EQ(found.outcome.status, 1);
  EXPECT_THAT(found.outcome.err, AllOf(HasSubstr("notes.txt is not a video"), HasSubstr("at frame 11")));
  EXPECT_EQ(found.blobs.size(), kClipFrames);
}

}  // namespace
}  // namespace shadowcut
