// A fixture for tests that go through the built program, in a folder of their own.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "host/files/scratch_folder.hpp"
#include "tests/support/devices.hpp"

namespace shadowcut {

struct Outcome {
  int status;
  std::string out, err;
};

class Program : public testing::Test {
 protected:
  static constexpr int kFrames = 50;

  /// Runs a shell command in the test's folder, with `shadowcut` standing for the built program.
  [[nodiscard]] Outcome shell(const std::string& command) const;
  /// The same, for a command that must succeed. Returns its standard output.
  std::string run(const std::string& command) const;  // NOLINT(modernize-use-nodiscard): most are run for their files
  /// Expects this status, and on standard error one line that holds `text`.
  void expect_failure(const std::string& command, int status, const std::string& text) const;

  /// Writes the demo scene without loss as `clean.mkv`, and its labels as `labels.mkv`.
  void write_clip(cv::Size size = {320, 180}) const;
  [[nodiscard]] std::vector<cv::Mat> read_masks(const std::string& name) const;
  [[nodiscard]] std::vector<nlohmann::json> read_blobs(const std::string& name) const;
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(folder / name); }

  ScratchFolder folder;
};

std::string read_file(const std::filesystem::path& file);
/// All frames, one below the other.
cv::Mat stacked(const std::vector<cv::Mat>& frames);
/// The real labelled scenes, from `SHADOWCUT_SCENES` or beside the checkout. May not exist.
std::filesystem::path real_scenes();

}  // namespace shadowcut
