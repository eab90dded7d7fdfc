// Each mistake gives one clear line, and leaves nothing behind.
#include <sys/socket.h>
#include <unistd.h>

#include "shadowcut/training.hpp"
#include "tests/support/camera_files.hpp"

namespace shadowcut {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Errors : public CameraFiles {
 protected:
  void expect_refusal(const std::string& arguments, int status, const std::string& text) const {
    expect_failure("shadowcut detect --quiet --masks m/ --overlay o.mp4 --blobs b.jsonl " + arguments, status, text);
    EXPECT_EQ(run("find . -name m -o -name 'o.*' -o -name 'b.*'"), "") << arguments;
  }
};

TEST_F(Errors, AMissingFile) {
  for (const std::string before : {"", "--join clean.mkv", "clean.mkv --roi", "clean.mkv --background",
                                   "clean.mkv --foreground", "clean.mkv --model"})
    expect_refusal(before + " missing.mp4", 1, "missing.mp4");
}

TEST_F(Errors, AFileThatIsNoVideo) {
  run(": >empty.mp4; mkdir bare; head -c 2000 whole/audio-first.mp4 >no-index.mp4");
  expect_refusal("frames/notes.txt", 1, "frames/notes.txt is not a video");
  expect_refusal("empty.mp4", 1, "empty.mp4 is not a video");
  expect_refusal("no-index.mp4", 1, "its header is damaged");
  expect_refusal("other/sound.mp4", 1, "other/sound.mp4 holds no video");
  expect_refusal("bare", 1, "bare holds no images");
  expect_refusal("-", 1, "standard input is not a video");
}

// Were it taken for damage, the outputs would pass for complete, and --skip-done would never try again.
TEST_F(Errors, AnInputThatFailsPartOfTheWayThrough) {
  const std::string frames = run("ffmpeg -v error -i clean.mkv -s 16x16 -pix_fmt yuv420p -f yuv4mpegpipe -");
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  ASSERT_EQ(write(ends[0], frames.data(), frames.size()), frames.size());
  // Closing an end that has something left to read resets the other.
  ASSERT_EQ(write(ends[1], "?", 1), 1);
  close(ends[0]);
  expect_refusal("- <&" + std::to_string(ends[1]), 1, "cannot read standard input: Connection reset");
  close(ends[1]);
}

TEST_F(Errors, AFrameThatCannotBeWrittenOrCounted) {
  const cv::Mat grey = cv::Mat::zeros(8, 8, CV_8U);
  const ImageView short_rows = ImageView::of(grey.data, 8, 8, 7, PixelFormat::grey);
  VideoWriter writer(folder / "o.mkv", 25);
  EXPECT_THAT([&] { writer.write(short_rows); }, throws_with<ArgumentError>("pitch of 7"));
  EXPECT_THAT([&] { writer.finish(); }, throws_with<ArgumentError>("at least one frame"));
  EXPECT_THAT([&] { Counts().add(short_rows, short_rows); }, throws_with<ArgumentError>("pitch of 7"));
}

TEST_F(Errors, FlagsThatWouldHaveNoEffect) {
  run("mkdir scene; cp clean.mkv scene/input.mkv; shadowcut detect clean.mkv --masks scene/groundtruth.mkv");
  expect_failure("shadowcut train scene --rate 0.1 --out own.model", 2, "takes no learning rate");
  expect_failure("shadowcut train scene --method fcn --patch 20 --out own.model", 2, "has no patches");
  expect_failure("shadowcut evaluate scene --masks scene/groundtruth.mkv --protocol given", 2, "leave out --protocol");
  expect_failure("shadowcut evaluate scene --masks scene/groundtruth.mkv --model fcn", 2, "excludes");
  expect_failure("shadowcut reproduce scene --live", 2, "--live");
  expect_refusal("clean.mkv --overwrite --skip-done", 2, "excludes");
}

TEST_F(Errors, ADamagedModel) {
  Model().save(folder / "cut.model");
  run("cp cut.model changed.model; truncate -s -9 cut.model\n"
      "echo changed | dd of=changed.model bs=1 seek=300 conv=notrunc");
  for (const std::string model : {"cut.model", "changed.model", "clean.mkv"})
    expect_refusal("clean.mkv --model " + model, 1, model);
}

TEST_F(Errors, SizesThatDiffer) {
  for (const std::string flags : {"--roi", "--live --roi", "--background", "--foreground"})
    expect_refusal("clean.mkv " + flags + " other/odd.mkv", 1, "other/odd.mkv is 255x143, but clean.mkv is 256x144");
  run("mkdir own; cp frames/1?.png own; cp frames/thumbnail.jpg own/20.jpg");
  expect_refusal("own --live", 1, "own/20.jpg is 640x480, but the frames before it are 256x144");
}

TEST_F(Errors, TooFewFrames) {
  expect_refusal("clean.mkv --frames 41:", 1, "clean.mkv ends before frame 41");
  expect_refusal("clean.mkv --foreground parts/9.mp4", 1, "parts/9.mp4 has no mask for frame 11");
}

TEST_F(Errors, LabelsOfOneClass) {
  run("mkdir scene; cp clean.mkv scene/input.mkv; shadowcut detect clean.mkv --min-area 99999 --masks "
      "scene/groundtruth.mkv");
  expect_failure("shadowcut train scene --out own.model >/dev/null", 1, "object");
  EXPECT_EQ(run("find . -name 'own*'"), "");
}

TEST_F(Errors, CudaWithoutAGpu) {
  expect_failure("CUDA_VISIBLE_DEVICES= shadowcut detect clean.mkv --device cuda", 1, "cannot use the device 'cuda'");
  EXPECT_EQ(run("find . -type f"), "");
}

TEST_F(Errors, AnOutputThatCannotBeWritten) {
  run("touch file");
  expect_refusal("clean.mkv --scores file/s.mkv", 1, "cannot write file/s.mkv");
  expect_refusal("clean.mkv --scores file/s/", 1, "cannot write file/s/");
}

TEST_F(Errors, WrongUsage) {
  expect_refusal("", 2, "INPUT is required");
  expect_refusal("clean.mkv --frames 9:3", 2, "no range of frames");
  expect_refusal("clean.mkv --scale 0", 2, "--scale");
  expect_refusal("clean.mkv --device tpu", 2, "no device 'tpu'");
  expect_refusal("clean.mkv --scores s.gif", 2, "cannot tell what to write to s.gif");
  expect_refusal("- --foreground -", 2, "only once");
  expect_failure("shadowcut detect clean.mkv --masks m.mp4", 2, "H.264 would change their values");
}

using WithoutAGpu = CameraFiles;

TEST_F(WithoutAGpu, DoctorSaysThatItCheckedNone) {
  EXPECT_THAT(run("CUDA_VISIBLE_DEVICES= shadowcut doctor"),
              AllOf(HasSubstr("cpu: "), HasSubstr("decoders: h264 hevc"), HasSubstr("cuda: not checked, as ")));
}

TEST_F(WithoutAGpu, TheProgramRunsWithTheCudaLibrariesHidden) {
  // The loader stops at the first file of a library's name, so an empty one hides it.
  const Outcome outcome = shell(
      "mkdir hide; touch hide/{libcuda.so.1,lib{cudart,cublas,cublasLt,cusolver}.so.{11,12,13}}\n"
      "LD_LIBRARY_PATH=hide:$LD_LIBRARY_PATH shadowcut detect clean.mkv --blobs b.jsonl");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("device cpu"), HasSubstr("no NVIDIA driver")));
  EXPECT_EQ(read_file(folder / "b.jsonl"), run("shadowcut detect clean.mkv --device cpu --blobs -"));
}

}  // namespace
}  // namespace shadowcut
