#include <ctime>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>
#include <opencv2/videoio.hpp>

#include "bench/parts.hpp"
#include "bench/spawn.hpp"
#include "host/files/scratch_folder.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut::bench {
namespace {

/// What users of OpenCV write to get blobs.
void run_opencv(const std::filesystem::path& video) {
  cv::VideoCapture capture(video, cv::CAP_FFMPEG);
  const cv::Ptr<cv::BackgroundSubtractor> mog2 = cv::createBackgroundSubtractorMOG2();
  cv::Mat frame;
  cv::Mat mask;
  cv::Mat regions;
  cv::Mat stats;
  cv::Mat centroids;
  while (capture.read(frame)) {
    mog2->apply(frame, mask);
    cv::medianBlur(mask, mask, 5);
    cv::connectedComponentsWithStats(mask == kObject, regions, stats, centroids);
  }
}

/// Nothing if ffmpeg is not installed, or fails.
std::optional<double> ffmpeg_cpu_seconds(const std::string& input, const std::vector<std::string>& output) {
  std::vector<std::string> words{"ffmpeg", "-nostdin", "-y", "-v", "error", "-i", input, "-vsync", "passthrough"};
  words.insert(words.end(), output.begin(), output.end());
  return run_for_cpu_seconds(words);
}

/// What ffmpeg takes to write an output's frames again in the same format, less what it takes to read them.
std::optional<double> ffmpeg_writing_seconds(std::filesystem::path written) {
  const std::string input = written;
  const std::string ending = written.extension();
  const std::string copy = written.replace_filename("ffmpeg-" + written.filename().string());
  std::vector<std::string> output{copy};
  if (ending == ".mkv") output = {"-c:v", "ffv1", copy};
  if (ending == ".mp4") output = {"-preset", "superfast", "-crf", "20", "-mbtree", "1", "-rc-lookahead", "6", copy};
  const std::optional<double> both = ffmpeg_cpu_seconds(input, output);
  const std::optional<double> reading = ffmpeg_cpu_seconds(input, {"-f", "null", "-"});
  return both && reading ? std::optional(*both - *reading) : std::nullopt;
}

}  // namespace

Table time_files(const Clip& clip, const std::filesystem::path& video, const Settings& settings) {
  const ScratchFolder scratch;
  DetectJob job;
  job.parts = {video.empty() ? scratch / "clip.mp4" : video};
  job.options = settings.detector;
  if (video.empty()) {
    VideoWriter writer(job.parts[0], 25);
    for (int i = 0; i < 4 * settings.frames; ++i) writer.write(view_of(clip.frame(i, k1080p), PixelFormat::bgr));
    writer.finish();
  }
  double frames = 0;
  const Detector holds_the_device(settings.detector);
  const ReaderOptions reading{Content::picture, settings.detector.fps, settings.detector.threads,
                              holds_the_device.device()};
  const double decode_seconds = seconds_of([&] {
    for (VideoReader reader(job.parts[0], reading); reader.read();) ++frames;
  });
  const double opencv_seconds = seconds_of([&] { run_opencv(std::filesystem::absolute(job.parts[0])); });

  Table table{"files",
              "From a file: " + clip.name() + (video.empty() ? " as 1080p H.264, " : ", ") +
                  std::to_string(std::lround(frames)) + " frames",
              {{"job", "job"},
               {"frames_per_second", "frames/s"},
               {"ms_per_frame", "ms a frame", 2},
               {"times_opencv", "x OpenCV", 2},
               {"output_cpu_ms", "output: CPU ms", 1},
               {"ffmpeg_cpu_ms", "ffmpeg: CPU ms", 1}},
              {}};
  const auto add = [&](const std::string& name, double seconds) {
    table.rows.push_back({name, frames / seconds, 1000 * seconds / frames, opencv_seconds / seconds});
    table.rows.back().resize(table.columns.size());
  };
  const auto add_job = [&](const std::string& name, const Outputs& outputs, bool live) {
    job.outputs = outputs;
    job.live = live;
    const std::clock_t start = std::clock();
    add(name, detect(job).seconds);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  add("decoding alone", decode_seconds);
  add("VideoCapture, MOG2, median, components", opencv_seconds);
  add_job("blobs", {.blobs = scratch / "blobs.jsonl"}, settings.live);
  const double detecting_cpu_seconds = add_job("blobs, live", {.blobs = scratch / "blobs.jsonl"}, true);
  // Writing overlaps with detection, so only processor time shows its cost.
  const auto add_output = [&](const std::string& name, std::string Outputs::*kind, const char* file, int lines = 0) {
    Outputs outputs{.overlay_height = lines};
    outputs.*kind = scratch / file;
    const double cpu_seconds = add_job(name + ", live", outputs, true) - detecting_cpu_seconds;
    table.rows.back()[4] = 1000 * cpu_seconds / frames;
    if (const std::optional<double> ffmpeg = ffmpeg_writing_seconds(outputs.*kind))
      table.rows.back()[5] = 1000 * *ffmpeg / frames;
  };
  add_output("masks as PNGs", &Outputs::masks, "%06d.png");
  add_output("masks as FFV1", &Outputs::masks, "masks.mkv");
  add_output("scores as FFV1", &Outputs::scores, "scores.mkv");
  add_output("overlay of 720 lines", &Outputs::overlay, "small.mp4", 720);
  add_output("overlay", &Outputs::overlay, "overlay.mp4");
  add_output("shadow-free video", &Outputs::shadow_free, "free.mp4");
  return table;
}

}  // namespace shadowcut::bench
