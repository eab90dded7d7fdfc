#include "bench/parts.hpp"
#include "host/opencv/mats.hpp"
#include "host/opencv/packing.hpp"
#include "shadowcut/opencv.hpp"

namespace shadowcut::bench {
namespace {

/// One way in. All take their turn on each frame, so that a change in the machine's speed meets them alike.
struct Entry {
  std::string name;
  /// Prepares a frame, and returns the call that is timed.
  std::function<std::function<void()>(const cv::Mat&)> call_for;
  int frames_per_call = 1;
  Timings timings{};
};

Entry format_entry(const std::string& name, PixelFormat format, const Options& options) {
  return {"process, " + name, [format, detector = std::make_shared<Detector>(options)](const cv::Mat& bgr) {
            return [detector, image = packed_as(bgr, format)] { detector->process(image.view()); };
          }};
}

}  // namespace

Table time_formats(const Clip& clip, const Settings& settings) {
  std::vector<Entry> entries;
  entries.reserve(kFormatNames.size());
  for (const auto& [name, format] : kFormatNames) entries.push_back(format_entry(name, format, settings.detector));

  cv::Mat mask(k1080p, CV_8U);
  Detector into_buffer(settings.detector);
  Detector with_scores(settings.detector);
  Detector cameras(settings.detector);
  BackgroundSubtractor for_mats(settings.detector);
  BackgroundSubtractor for_umats(settings.detector);
  constexpr int kCameras = 4;
  const auto add = [&](const char* name, int frames, const std::function<void(const cv::Mat&)>& call) {
    entries.push_back({name, [call](const cv::Mat& bgr) { return [call, own = bgr.clone()] { call(own); }; }, frames});
  };
  add("process, bgr, into the caller's mask", 1, [&](const cv::Mat& bgr) {
    into_buffer.process(view_of(bgr, PixelFormat::bgr), {.mask = MaskBuffer{mask.data, mask.cols}});
  });
  add("process, bgr, with scores", 1,
      [&](const cv::Mat& bgr) { with_scores.process(view_of(bgr, PixelFormat::bgr), {.scores = true}); });
  add("submit and collect, bgr, 4 cameras", kCameras, [&](const cv::Mat& bgr) {
    for (int camera = 0; camera < kCameras; ++camera)
      cameras.submit(view_of(bgr, PixelFormat::bgr), {.camera = camera});
    cameras.collect();
  });
  cv::Mat adapter_mask;
  cv::UMat shared_mask;
  add("OpenCV adapter, Mat", 1, [&](const cv::Mat& bgr) { for_mats.apply(bgr, adapter_mask); });
  add("OpenCV adapter, UMat", 1,
      [&](const cv::Mat& bgr) { for_umats.apply(bgr.getUMat(cv::ACCESS_READ), shared_mask); });

  for (int i = 0; i < kWarmUpFrames + settings.frames / 2; ++i) {
    const cv::Mat frame = clip.frame(i, k1080p);
    for (Entry& entry : entries) {
      const double seconds = seconds_of(entry.call_for(frame));
      if (i >= kWarmUpFrames) entry.timings.add(seconds / entry.frames_per_call);
    }
  }
  Table table{"entry_points",
              "Entry points and pixel formats, 1080p, live: " + clip.name(),
              {{"entry_point", "entry point"},
               {"median_ms", "median ms", 2},
               {"frames_per_second", "frames/s"},
               {"time_over_bgr", "time / bgr", 2}},
              {}};
  for (const Entry& entry : entries) {
    const double rate = entry.timings.frames_per_second();
    table.rows.push_back(
        {entry.name, entry.timings.percentile_ms(0.5), rate, entries.front().timings.frames_per_second() / rate});
  }
  return table;
}

}  // namespace shadowcut::bench
