#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>
#include <opencv2/videoio.hpp>

#include "bench/parts.hpp"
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
               {"times_opencv", "x OpenCV", 2}},
              {}};
  const auto add = [&](const std::string& name, double seconds) {
    table.rows.push_back({name, frames / seconds, 1000 * seconds / frames, opencv_seconds / seconds});
  };
  const auto add_job = [&](const std::string& name, const Outputs& outputs, bool live) {
    job.outputs = outputs;
    job.live = live;
    add(name, detect(job).seconds);
  };
  add("decoding alone", decode_seconds);
  add("VideoCapture, MOG2, median, components", opencv_seconds);
  add_job("blobs", {.blobs = scratch / "blobs.jsonl"}, settings.live);
  add_job("blobs, live", {.blobs = scratch / "blobs.jsonl"}, true);
  add_job("masks as PNGs, live", {.masks = scratch / "masks/"}, true);
  add_job("masks as FFV1, live", {.masks = scratch / "masks.mkv"}, true);
  add_job("scores as FFV1, live", {.scores = scratch / "scores.mkv"}, true);
  add_job("overlay of 720 lines, live", {.overlay = scratch / "small.mp4", .overlay_height = 720}, true);
  add_job("overlay, live", {.overlay = scratch / "overlay.mp4"}, true);
  add_job("shadow-free video, live", {.shadow_free = scratch / "free.mp4"}, true);
  return table;
}

}  // namespace shadowcut::bench
