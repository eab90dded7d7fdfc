// The parts of the bench. Each returns what it measured as a table.
#pragma once

#include "bench/clip.hpp"
#include "bench/report.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut::bench {

struct Settings {
  Options detector;
  bool live = false;
  int batch = 1;
  /// Timed frames at 1080p. Larger sizes take fewer.
  int frames = 200;
  double file_minutes = 20;
};

/// Frames that every subtractor sees before the clock starts.
inline constexpr int kWarmUpFrames = 40;
inline const cv::Size k1080p{1920, 1080};

/// A table whose rows each have a unit of their own.
inline Table measures_table(const std::string& key, const std::string& title) {
  return {key, title, {{"measure", "measure"}, {"value", "value", 2}, {"unit", "unit"}}, {}};
}

/// Frames in memory, beside MOG2 and KNN.
Table time_frames(const Clip& clip, const std::vector<cv::Size>& sizes, const Settings& settings);
/// Each stage, on the clip and as the moving share grows.
Table time_stages(const Clip& clip, const std::vector<cv::Size>& sizes, const Settings& settings);
/// Each pixel format and entry point.
Table time_formats(const Clip& clip, const Settings& settings);
/// From a file to each output. With an empty path, the clip is first written as 1080p H.264.
Table time_files(const Clip& clip, const std::filesystem::path& video, const Settings& settings);
/// Memory and matrix rates, a second thread, and start-up beside ffmpeg's.
Table time_limits(const Clip& clip, const Settings& settings);
/// Frames in device and pinned memory, for one camera and for many.
Table time_device_frames(const Clip& clip, const Settings& settings);
/// Fitting an ELM, and long recordings to blobs beside decoding alone.
Table time_device_jobs(const Clip& clip, const Settings& settings);
/// Accuracy and speed on labelled scenes, beside MOG2 and KNN.
Table score_scenes(const std::vector<Scene>& scenes, const Settings& settings);

}  // namespace shadowcut::bench
