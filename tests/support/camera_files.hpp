#pragma once

#include "tests/support/program.hpp"

namespace shadowcut {

/// Tests on what `tests/make-camera-files` writes. Its files and folders appear in the test's folder, as links.
class CameraFiles : public Program {
 protected:
  static constexpr int kClipFrames = 40;

  void SetUp() override;

  struct Detected {
    Outcome outcome;
    std::vector<cv::Mat> masks;
    std::vector<nlohmann::json> blobs;
  };
  /// Runs `detect` with these arguments, and reads back its masks and blobs.
  [[nodiscard]] Detected detect(const std::string& arguments) const;
  /// The same, for a run that must succeed.
  [[nodiscard]] Detected detect_well(const std::string& arguments) const;

  /// Where the clip's box and its shadow are in a frame, counted from 1.
  static cv::Rect box_in(int frame) { return {4 * frame + 16, 40, 24, 48}; }
  static cv::Rect shadow_in(int frame) { return {4 * frame + 40, 72, 32, 16}; }
  /// Whether the largest object of a line of blobs is the box of that frame, and of neither neighbour.
  static testing::AssertionResult shows_frame(const nlohmann::json& line, int frame);

  /// The time of a frame of the clips named `uneven`, which pause after every fourth frame.
  static double uneven_time(int frame) { return 0.04 * (frame - 1 + 2 * ((frame - 1) / 4)); }  // NOLINT(*-division)
};

/// For tests that judge an output by what ffmpeg makes of it. Skipped where there is none.
class WithFfmpeg : public CameraFiles {
 protected:
  void SetUp() override;
  /// These entries of the video stream, as `key=value` lines.
  [[nodiscard]] std::string probe(const std::string& file, const std::string& entries) const;
  [[nodiscard]] std::vector<double> times_of(const std::string& file) const;
  /// A frame, counted from 1, as BGR.
  [[nodiscard]] cv::Mat picture_of(const std::string& file, int frame) const;
};

/// A file's name as a test's.
std::string file_label(const testing::TestParamInfo<const char*>& info);

}  // namespace shadowcut
