// A run that is left alone loses nothing, and leaves nothing unfinished that passes for complete.
#include <nlohmann/json.hpp>

#include "shadowcut/video.hpp"
#include "tests/support/camera_files.hpp"

namespace shadowcut {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Safety : public CameraFiles {
 protected:
  /// Runs `command` while `detect`, as `$pid`, waits for more after the clip's last frame. Then ends the input,
  /// unless the command has seen the run out.
  [[nodiscard]] Outcome while_running(const std::string& flags, const std::string& command) const {
    return shell("rm -f in lines; mkfifo in lines; shadowcut detect - --blobs lines " + flags +
                 " <in & pid=$!\n"
                 "exec 3>in; cat whole/raw.y4m >&3 & exec 4<lines; head -40 <&4 >/dev/null\n" +
                 command + "\nexec 3>&-; wait $pid");
  }

  /// Expects the file to be sound.
  [[nodiscard]] int frames_in(const std::string& name) const {
    VideoReader reader(folder / name);
    int frames = 0;
    while (reader.read()) ++frames;
    EXPECT_EQ(reader.damage(), "");
    return frames;
  }
};

TEST_F(Safety, FilesCarryPartUntilTheyAreComplete) {
  const Outcome outcome = while_running("--overlay out/o.mp4 --masks out/m/", "echo out/*.mp4 out/m/frames*");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "out/o.part.mp4 out/m/frames.part\n");
  EXPECT_EQ(run("ls out; find out -name '*part*'"), "m\no.mp4\n");
}

TEST_F(Safety, AnInterruptionLeavesFilesThatPlayAndThatALaterRunDoesAgain) {
  for (const std::string signals : {"kill -INT $pid", "kill -TERM $pid; kill -TERM $pid", "kill -HUP $pid"}) {
    const Outcome outcome = while_running("--overlay o.mp4 --scores s.mkv --masks m/", signals + "; cat <&4");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("interrupted"), HasSubstr("o.part.mp4")));
    EXPECT_FALSE(exists("o.mp4") || exists("s.mkv"));
    for (const char* name : {"o.part.mp4", "s.part.mkv", "m"}) EXPECT_EQ(frames_in(name), kClipFrames) << name;
  }
  EXPECT_THAT(shell("shadowcut detect clean.mkv --skip-done --overlay o.mp4 --scores s.mkv --masks m/").err,
              HasSubstr("wrote m/ (40 PNGs), s.mkv, o.mp4"));
  EXPECT_EQ(run("find . -name '*.part*'"), "");
}

TEST_F(Safety, ASecondRunCannotWriteWhatAFirstIsWriting) {
  const Outcome outcome = while_running(
      "--overlay o.mkv --masks m/", "for to in o.mkv m/; do shadowcut detect frames/1.png --overlay $to 2>&1; done");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::MatchesRegex("(shadowcut: cannot write [^\n]*: it is being written already\n){2}"));
  EXPECT_EQ(frames_in("o.mkv"), kClipFrames);
}

TEST_F(Safety, AFullDiskIsReported) {
  for (const std::string output : {"--blobs", "--masks", "--overlay"})
    expect_failure("shadowcut detect clean.mkv --quiet " + output + " /dev/full", 1, "/dev/full: No space left");
  for (const std::string output : {"--blobs b.jsonl", "--overlay o.mp4", "--scores s.mkv", "--shadow-free f/"})
    expect_failure("ulimit -f 2; shadowcut detect clean.mkv --quiet " + output, 1, "File too large");
  EXPECT_EQ(run("find . -type f | sort"), "./b.part.jsonl\n./f/frames.part\n./o.part.mp4\n./s.part.mkv\n");
}

TEST_F(Safety, AClosedPipeIsReportedAndTheOtherOutputsAreKeptUnfinished) {
  expect_failure("exec 5> >(:); wait $!; shadowcut detect clean.mkv --quiet --blobs - --masks m.mkv >&5", 1,
                 "cannot write standard output: Broken pipe");
  EXPECT_FALSE(exists("m.mkv"));
  EXPECT_GT(frames_in("m.part.mkv"), 0);
}

TEST_F(Safety, APipeIsWrittenDirectly) {
  run("mkfifo o.mp4; cat o.mp4 >copy.mp4 & shadowcut detect clean.mkv --overlay o.mp4 && wait && test -p o.mp4");
  EXPECT_EQ(frames_in("copy.mp4"), kClipFrames);
}

TEST_F(Safety, AnOutputIsReplacedOnlyWithOverwrite) {
  run("mkdir m; echo old | tee b.jsonl m/notes.txt m/000003.png >m/000099.png");
  expect_failure("shadowcut detect clean.mkv --blobs b.jsonl", 1, "b.jsonl exists; --overwrite");
  expect_failure("shadowcut detect clean.mkv --masks m/", 1, "m/ exists; --overwrite");
  expect_failure("shadowcut detect frames/notes.txt --masks m/ --blobs b.jsonl --overwrite", 1, "not a video");
  EXPECT_EQ(run("cat b.jsonl m/*"), "old\nold\nold\nold\n");
  run("shadowcut detect clean.mkv --masks m/ --blobs b.jsonl --overwrite");
  EXPECT_EQ(read_blobs("b.jsonl").size(), kClipFrames);
  EXPECT_EQ(frames_in("m"), kClipFrames);
  EXPECT_TRUE(exists("m/notes.txt"));
}

TEST_F(Safety, AHalfReplacedSetOfPngsDoesNotPassForDone) {
  run("shadowcut detect clean.mkv --masks m/");
  expect_failure("shadowcut detect clean.mkv --quiet --masks m/ --overwrite --foreground parts/10.mp4", 1, "no mask");
  run("shadowcut detect clean.mkv --masks m/ --skip-done");
  EXPECT_EQ(frames_in("m"), kClipFrames);
}

TEST_F(Safety, AnInputIsNeverWrittenTo) {
  run("cp clean.mkv a.mkv; cp a.mkv b.part.mkv; ln -s a.mkv link.mkv; mkdir own; cp frames/1.png own/000001.png");
  for (const std::string arguments :
       {"a.mkv --masks ./a.mkv", "a.mkv --masks link.mkv", "link.mkv --masks a.mkv", "- --masks a.mkv <a.mkv",
        "b.part.mkv --masks b.mkv", "own --masks own/", "own --blobs own/000001.png",
        "clean.mkv --foreground a.mkv --masks a.mkv", "clean.mkv --roi own/000001.png --masks own/"})
    expect_failure("shadowcut detect --overwrite " + arguments, 1, "is also an input");
  run("cmp a.mkv clean.mkv && cmp b.part.mkv clean.mkv && cmp own/000001.png frames/1.png");
}

TEST_F(Safety, SharedOutputsAreRefusedBeforeAnyWork) {
  expect_failure("shadowcut detect parts --blobs out/all.jsonl", 2, "would both write out/all.jsonl");
  expect_failure("shadowcut detect clean.mkv whole/hevc.{mp4,ts} --masks 'out/{}/'", 2, "would both write out/hevc/");
  expect_failure("shadowcut detect clean.mkv --masks out/a.mkv --scores out/../out/a.mkv", 2, "two outputs");
  expect_failure("shadowcut detect clean.mkv --masks - --blobs -", 2, "two outputs");
  EXPECT_FALSE(exists("out"));
}

TEST_F(Safety, SkipDoneWritesOnlyWhatIsMissing) {
  run("mkdir out; echo old | tee out/9.jsonl out/9.mkv out/10.jsonl >out/11.part.jsonl");
  const Outcome outcome = shell("shadowcut detect parts --skip-done --blobs 'out/{}.jsonl' --masks 'out/{}.mkv'");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("parts/9.mp4: already done"));
  EXPECT_EQ(run("cat out/9.* out/10.jsonl; echo out/11*"), "old\nold\nold\nout/11.jsonl out/11.mkv\n");
  EXPECT_EQ(frames_in("out/10.mkv"), 20);
  EXPECT_EQ(read_blobs("out/11.jsonl").size(), 10);
}

TEST_F(Safety, AFileThatNamesAnotherIsNotFollowed) {
  run("cp whole/b-frames.ts other.ts; printf 'ffconcat version 1.0\\nfile other.ts\\n' >list.mp4\n"
      "printf '#EXTM3U\\n#EXT-X-TARGETDURATION:2\\n#EXTINF:2,\\nother.ts\\n#EXT-X-ENDLIST\\n' >play.avi");
  for (const std::string arguments : {"list.mp4", "play.avi", "- <list.mp4", "clean.mkv --foreground list.mp4"})
    expect_failure("shadowcut detect --blobs b.jsonl " + arguments, 1, "is not a video");
  expect_failure("shadowcut detect --blobs b.jsonl concat:other.ts", 1, "No such file");
  EXPECT_FALSE(exists("b.jsonl"));
}

}  // namespace
}  // namespace shadowcut
