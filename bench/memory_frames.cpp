#include <malloc.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>

#include "bench/parts.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut::bench {
namespace {

double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

int timed_frames(cv::Size size, const Settings& settings) {
  return std::max(8, static_cast<int>(settings.frames * std::min(1.0, 1.0 * k1080p.area() / size.area())));
}

struct Measured {
  Timings timings;
  double megabytes = 0, moving_share = 0;
  int scale = 1;
};

/// `process` takes a batch of frames. Making them is not timed.
void measure(const Clip& clip, cv::Size size, int frames, int batch, Measured& measured,
             const std::function<void(const std::vector<cv::Mat>&, bool)>& process) {
  for (int first = 0; first < kWarmUpFrames + frames; first += batch) {
    std::vector<cv::Mat> images(batch);
    for (int i = 0; i < batch; ++i) images[i] = clip.frame(first + i, size);
    const bool timed = first + batch > kWarmUpFrames;
    const double seconds = seconds_of([&] { process(images, timed); });
    for (int i = 0; timed && i < batch; ++i) measured.timings.add(seconds / batch);
  }
}

void seed(Detector& detector, const Clip& clip, cv::Size size, const Settings& settings) {
  for (int i = 0; !settings.live && i < 24; ++i)
    detector.seed(view_of(clip.frame(i * clip.size() / 24, size), PixelFormat::bgr));
}

Measured measure_detector(const Clip& clip, cv::Size size, const Settings& settings, const Options& options) {
  const double heap_before = heap_megabytes();
  Measured measured;
  Detector detector(options);
  seed(detector, clip, size, settings);
  int count = 0;
  measure(clip, size, timed_frames(size, settings), settings.batch, measured,
          [&](const std::vector<cv::Mat>& images, bool timed) {
            for (const cv::Mat& image : images) detector.submit(view_of(image, PixelFormat::bgr));
            for (const Result& result : detector.collect()) {
              measured.scale = result.scale;
              if (timed) measured.moving_share += (result.moving_share - measured.moving_share) / ++count;
            }
          });
  measured.megabytes = heap_megabytes() - heap_before;
  return measured;
}

Measured measure_peer(const Clip& clip, cv::Size size, int frames, const cv::Ptr<cv::BackgroundSubtractor>& peer) {
  const double heap_before = heap_megabytes();
  Measured measured;
  cv::Mat mask;
  measure(clip, size, frames, 1, measured,
          [&](const std::vector<cv::Mat>& images, bool /*timed*/) { peer->apply(images[0], mask); });
  measured.megabytes = heap_megabytes() - heap_before;
  return measured;
}

/// Runs `process(detector, frame)` for each frame, and adds a row with each stage's time and the whole's.
void add_stage_row(Table& table, const std::string& what, cv::Size size, Options options, int frames,
                   const std::function<void(Detector&)>& prepare, const std::function<cv::Mat(int)>& frame,
                   const Request& request) {
  std::vector<Cell> row{what, size_name(size)};
  for (const bool profile : {false, true}) {
    options.profile = profile;
    Detector detector(options);
    prepare(detector);
    const std::vector<StageTime> before = detector.stage_times();
    Timings timings;
    Result result;
    double moving_share = 0;
    for (int i = 0; i < frames; ++i) {
      const cv::Mat image = frame(i);
      timings.add(seconds_of([&] { result = detector.process(view_of(image, PixelFormat::bgr), request); }));
      moving_share += result.moving_share / frames;
    }
    if (!profile) {
      row.insert(row.end(), {1.0 * result.scale, 100 * moving_share, 1000 / timings.frames_per_second()});
      continue;
    }
    const std::vector<StageTime> after = detector.stage_times();
    const auto stage_ms = [&](const std::string& stage) {
      const auto seconds = [&](const std::vector<StageTime>& times) {
        const auto found = std::ranges::find(times, stage, &StageTime::stage);
        return found == times.end() ? 0 : found->seconds;
      };
      return 1000 * (seconds(after) - seconds(before)) / frames;
    };
    while (row.size() + 1 < table.columns.size()) row.emplace_back(stage_ms(table.columns[row.size()].heading));
    row.emplace_back();
    if (moving_share >= 0.01)
      row.back() = stage_ms("features") * 1e6 * result.scale * result.scale / (moving_share * size.area());
  }
  table.rows.push_back(row);
}

}  // namespace

Table time_frames(const Clip& clip, const std::vector<cv::Size>& sizes, const Settings& settings) {
  Table table{"frames",
              "BGR frames in memory: " + clip.name(),
              {{"size", "size"},
               {"subtractor", "subtractor"},
               {"scale", "scale"},
               {"moving_percent", "moving %", 1},
               {"median_ms", "median ms", 2},
               {"p99_ms", "99% ms", 2},
               {"frames_per_second", "frames/s"},
               {"host_megabytes", "host MB"},
               {"times_mog2", "x MOG2", 2},
               {"times_knn", "x KNN", 2}},
              {}};
  for (const cv::Size size : sizes) {
    const int frames = timed_frames(size, settings);
    const Measured ours = measure_detector(clip, size, settings, settings.detector);
    const Measured mog2 = measure_peer(clip, size, frames, cv::createBackgroundSubtractorMOG2());
    const Measured knn = measure_peer(clip, size, frames, cv::createBackgroundSubtractorKNN());
    const auto add = [&](const std::string& name, const Measured& m, int scale) {
      const double rate = m.timings.frames_per_second();
      table.rows.push_back({size_name(size), name, 1.0 * scale,
                            name == "shadowcut" ? Cell(100 * m.moving_share) : Cell(), m.timings.percentile_ms(0.5),
                            m.timings.percentile_ms(0.99), rate, m.megabytes, rate / mog2.timings.frames_per_second(),
                            rate / knn.timings.frames_per_second()});
    };
    add("shadowcut", ours, ours.scale);
    if (ours.scale > 1) {
      Options full_size = settings.detector;
      full_size.scale = 1;
      add("shadowcut", measure_detector(clip, size, settings, full_size), 1);
    }
    add("MOG2", mog2, 1);
    add("KNN", knn, 1);
    if (ours.scale > 1) {
      add("MOG2, reduced beforehand",
          measure_peer(clip, size / ours.scale, frames, cv::createBackgroundSubtractorMOG2()), ours.scale);
      add("KNN, reduced beforehand", measure_peer(clip, size / ours.scale, frames, cv::createBackgroundSubtractorKNN()),
          ours.scale);
    }
  }
  return table;
}

Table time_stages(const Clip& clip, const std::vector<cv::Size>& sizes, const Settings& settings) {
  Table table{"stages",
              "Milliseconds a frame in each stage, and nanoseconds of features for each moving pixel: " + clip.name(),
              {{"case", "case"},
               {"size", "size"},
               {"scale", "scale"},
               {"moving_percent", "moving %", 1},
               {"whole_ms", "whole", 2}},
              {}};
  for (const std::string stage :
       {"convert", "align", "motion", "features", "context", "inference", "regions", "mask", "learn"})
    table.columns.push_back({stage + "_ms", stage, 2});
  table.columns.push_back({"feature_ns_per_pixel", "features ns", 1});

  for (const cv::Size size : sizes) {
    const auto warm_up = [&](Detector& detector) {
      seed(detector, clip, size, settings);
      for (int i = 0; i < kWarmUpFrames; ++i) detector.process(view_of(clip.frame(i, size), PixelFormat::bgr));
    };
    add_stage_row(table, "clip", size, settings.detector, timed_frames(size, settings), warm_up,
                  [&](int i) { return clip.frame(kWarmUpFrames + i, size); }, {});

    // One bit is flipped in a band of a given background, which makes exactly that band move.
    const cv::Mat background = clip.frame(0, size);
    const auto add_band = [&](const std::string& what, double share, const Options& options) {
      cv::Mat frame = background.clone();
      const cv::Rect band(0, 0, size.width, cvRound(share * size.height));
      if (!band.empty()) cv::Mat(background(band) ^ cv::Scalar::all(64)).copyTo(frame(band));
      const Request request{.background = view_of(background, PixelFormat::bgr)};
      const auto first_frame = [&](Detector& detector) { detector.process(view_of(frame, PixelFormat::bgr), request); };
      add_stage_row(
          table, what, size, options, 8, first_frame, [&](int /*index*/) { return frame; }, request);
    };
    for (const double share : size == k1080p ? std::vector{0.0, 0.1, 0.3, 1.0} : std::vector{1.0})
      add_band(share < 1 ? "a band moving" : "all moving", share, settings.detector);
    Options paper = settings.detector;
    paper.model = Model::open("paper");
    paper.scale = 1;
    if (size == k1080p) add_band("all moving, paper", 1, paper);

    // A given foreground of noise makes as many regions as a mask can hold.
    cv::Mat noise(size, CV_8U);
    cv::RNG(1).fill(noise, cv::RNG::UNIFORM, 0, 4);
    noise = noise == 0;
    Options full_size = settings.detector;
    full_size.scale = 1;
    add_stage_row(
        table, "salt and pepper", size, full_size, 2, [](Detector& /*detector*/) {},
        [&](int /*index*/) { return cv::Mat(background); },
        {.background = view_of(background, PixelFormat::bgr), .foreground = view_of(noise, PixelFormat::grey)});
  }
  return table;
}

}  // namespace shadowcut::bench
