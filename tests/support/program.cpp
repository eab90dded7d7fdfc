#include "tests/support/program.hpp"

#include <sys/wait.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "host/demo/demo_scene.hpp"
#include "shadowcut/video.hpp"

namespace shadowcut {
namespace {

std::filesystem::path setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

}  // namespace

std::filesystem::path real_scenes() { return setting("SHADOWCUT_SCENES", SOURCE_FOLDER "/../shared/data/scenes"); }

std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

cv::Mat stacked(const std::vector<cv::Mat>& frames) {
  cv::Mat all;
  cv::vconcat(frames, all);
  return all;
}

Outcome Program::shell(const std::string& command) const {
  const ScratchFolder logs;
  std::ofstream(logs / "script") << "PATH=" << setting("SHADOWCUT_PROGRAM", PROGRAM).parent_path() << ":$PATH\ncd "
                                 << folder.path()
                                 << "\nset -o pipefail\nffmpeg() { command ffmpeg -nostdin -v error \"$@\"; }\n"
                                 << command << '\n';
  // NOLINTNEXTLINE(cert-env33-c): the tests' commands are meant for a shell
  const int status = std::system(("cd '" + logs.path().string() + "' && bash script >out 2>err </dev/null").c_str());
  return {WEXITSTATUS(status), read_file(logs / "out"), read_file(logs / "err")};
}

std::string Program::run(const std::string& command) const {
  const Outcome outcome = shell(command);
  if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.err);
  return outcome.out;
}

void Program::expect_failure(const std::string& command, int status, const std::string& text) const {
  const Outcome outcome = shell(command);
  EXPECT_EQ(outcome.status, status) << command;
  EXPECT_THAT(outcome.err, testing::HasSubstr(text)) << command;
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

void Program::write_clip(cv::Size size) const {
  const DemoScene scene(size);
  VideoWriter frames(folder / "clean.mkv", 25);
  VideoWriter labels(folder / "labels.mkv", 25);
  for (int i = 0; i < kFrames; ++i) {
    const DemoScene::Shot shot = scene.shot(3 * i);
    frames.write(bgr(shot.frame));
    labels.write(grey(shot.labels));
  }
  frames.finish();
  labels.finish();
}

std::vector<cv::Mat> Program::read_masks(const std::string& name) const {
  std::vector<cv::Mat> masks;
  for (VideoReader reader(folder / name, {Content::labels}); const std::optional<Frame> frame = reader.read();)
    masks.push_back(mat_of(frame->view).clone());
  return masks;
}

std::vector<nlohmann::json> Program::read_blobs(const std::string& name) const {
  std::vector<nlohmann::json> lines;
  std::ifstream file(folder / name);
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  return lines;
}

}  // namespace shadowcut
