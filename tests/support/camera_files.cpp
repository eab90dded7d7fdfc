#include "tests/support/camera_files.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace shadowcut {

void CameraFiles::SetUp() {
  const char* ready = std::getenv("SHADOWCUT_CAMERA_FILES");
  const std::filesystem::path files = ready != nullptr
                                          ? std::filesystem::absolute(ready)
                                          : std::filesystem::path(PROGRAM).replace_filename("camera-files");
  if (ready == nullptr) {
    if (shell("type -P ffmpeg").status != 0) GTEST_SKIP() << "there is neither ffmpeg nor SHADOWCUT_CAMERA_FILES";
    // Tests run side by side: the first one makes the files for all.
    run(fmt::format("exec 9>'{0}.lock' && flock 9 && {{ [ '{0}/complete' -nt '{1}' ] || '{1}' '{0}'; }}",
                    files.string(), SOURCE_FOLDER "/tests/make-camera-files"));
  }
  for (const char* name : {"clean.mkv", "whole", "other", "damaged", "frames", "parts"})
    std::filesystem::create_symlink(files / name, folder / name);
}

CameraFiles::Detected CameraFiles::detect(const std::string& arguments) const {
  Outcome outcome =
      shell("rm -rf m b.jsonl; shadowcut detect --quiet --threads 2 --masks m/ --blobs b.jsonl " + arguments);
  if (!exists("b.jsonl")) throw std::runtime_error(arguments + " gave no output: " + outcome.err);
  return {std::move(outcome), read_masks("m"), read_blobs("b.jsonl")};
}

CameraFiles::Detected CameraFiles::detect_well(const std::string& arguments) const {
  Detected detected = detect(arguments);
  EXPECT_EQ(detected.outcome.status, 0) << detected.outcome.err;
  return detected;
}

testing::AssertionResult CameraFiles::shows_frame(const nlohmann::json& line, int frame) {
  const nlohmann::json& objects = line["objects"];
  const auto largest = std::max_element(objects.begin(), objects.end(),
                                        [](const auto& a, const auto& b) { return a["area"] < b["area"]; });
  if (largest != objects.end() && std::abs((*largest)["centroid"][0].get<double>() - box_in(frame).x - 11.5) < 2)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << line.dump() << " is not frame " << frame;
}

void WithFfmpeg::SetUp() {
  if (shell("type -P ffmpeg").status != 0) GTEST_SKIP() << "there is no ffmpeg";
  CameraFiles::SetUp();
}

std::string WithFfmpeg::probe(const std::string& file, const std::string& entries) const {
  return run(
      fmt::format("ffprobe -v error -count_frames -show_entries stream={} -of default=nw=1 '{}'", entries, file));
}

std::vector<double> WithFfmpeg::times_of(const std::string& file) const {
  std::istringstream text(run("ffprobe -v error -show_entries frame=pts_time -of default=nw=1:nk=1 " + file));
  return {std::istream_iterator<double>(text), {}};
}

cv::Mat WithFfmpeg::picture_of(const std::string& file, int frame) const {
  std::string ppm = run(fmt::format(
      "ffmpeg -i {} -vf 'select=eq(n\\,{})' -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -c ppm "
      "-f rawvideo -",
      file, frame - 1));
  cv::Size size;
  std::istringstream(ppm.substr(2, 20)) >> size.width >> size.height;
  const cv::Mat rgb(size, CV_8UC3, &ppm[ppm.size() - 3 * size.area()]);
  cv::Mat picture(size, CV_8UC3);
  cv::mixChannels(rgb, picture, {0, 2, 1, 1, 2, 0});
  return picture;
}

std::string file_label(const testing::TestParamInfo<const char*>& info) {
  std::string label = info.param;
  std::ranges::replace_if(
      label, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return label;
}

}  // namespace shadowcut
