// Whole jobs at the sizes that a GPU is meant for: fitting an ELM, and long files.
#include <fmt/core.h>

#include <future>
#include <opencv2/core.hpp>

#include "bench/parts.hpp"
#include "host/detector/devices.hpp"
#include "host/files/scratch_folder.hpp"
#include "host/opencv/mats.hpp"
#include "host/training/elm_fit.hpp"
#include "kernels/cpu/blas.hpp"

namespace shadowcut::bench {
namespace {

constexpr int kFitUnits = 256;
constexpr double kFileFps = 25;

/// From standardised samples on the host to the output weights.
double fit_seconds(const Options& options, int count) {
  Samples samples{kPaperFeatures, std::vector<float>(static_cast<std::size_t>(count) * kPaperFeatures), {}};
  cv::RNG(1).fill(samples.rows, cv::RNG::NORMAL, 0, 1);
  for (std::size_t at = 0; at < samples.rows.size(); at += kPaperFeatures)
    samples.targets.push_back(samples.rows[at] > 0 ? 1 : -1);
  Moments moments;
  moments.add(samples);
  const Elm elm = moments.random_elm(kFitUnits, cv::RNG(2));
  const std::unique_ptr<Device> device = open_device(options.device, std::make_shared<Workers>(options.threads));
  const std::unique_ptr<Algebra> algebra = algebra_for(*device);
  const auto fit = [&] {
    NormalEquations equations(*device, *algebra, elm);
    equations.add(samples);
    std::ignore = equations.solve(1);
  };
  fit();  // loads the libraries' kernels
  return seconds_of(fit);
}

/// The frames a second of `count` runs side by side. Each returns its number of frames.
double rate_at_once(int count, const std::function<std::int64_t(int)>& run) {
  double frames = 0;
  const double seconds = seconds_of([&] {
    std::vector<std::future<std::int64_t>> runs(count);
    for (int i = 0; i < count; ++i) runs[i] = std::async(std::launch::async, run, i);
    for (std::future<std::int64_t>& one : runs) frames += static_cast<double>(one.get());
  });
  return frames / seconds;
}

}  // namespace

Table time_device_jobs(const Clip& clip, const Settings& settings) {
  Table table = measures_table("device_jobs", fmt::format("Training, and recordings of {:g} minutes in 1080p H.264: {}",
                                                          settings.file_minutes, clip.name()));
  const int samples = 5000 * std::min(settings.frames, 200);
  table.rows.push_back({fmt::format("fitting {} units to {} samples", kFitUnits, samples),
                        1000 * fit_seconds(settings.detector, samples), "ms"});

  // A recording is one file many times over: the clip forwards and backwards, so that it has no cut.
  const ScratchFolder scratch;
  const int part_frames = 2 * clip.size();
  VideoWriter writer(scratch / "part.mp4", kFileFps);
  for (int i = 0; i < part_frames; ++i) writer.write(view_of(clip.frame(i, k1080p), PixelFormat::bgr));
  writer.finish();
  const std::vector parts(cvCeil(settings.file_minutes * 60 * kFileFps / part_frames), scratch / "part.mp4");

  for (const int count : {1, 8}) {
    Options options = settings.detector;
    options.threads = std::max(1, (options.threads > 0 ? options.threads : cv::getNumberOfCPUs()) / count);
    std::vector<std::string> decoders(count);
    const double decoding = rate_at_once(count, [&](int i) {
      const Detector holds_the_device(options);
      VideoReader reader(parts, {Content::picture, kFileFps, options.threads, holds_the_device.device()});
      std::int64_t frames = 0;
      while (reader.read()) ++frames;
      decoders[i] = reader.decoder();
      return frames;
    });
    const double detecting = rate_at_once(count, [&](int i) {
      DetectJob job;
      job.parts = parts;
      job.options = options;
      job.live = settings.live;
      job.outputs.blobs = scratch / fmt::format("{}.jsonl", i);
      return detect(job).frames;
    });
    table.rows.push_back({fmt::format("{} at once, decoding alone: {}", count, decoders[0]), decoding, "frames/s"});
    table.rows.push_back({fmt::format("{} at once, to blobs", count), detecting, "frames/s"});
    table.rows.push_back({fmt::format("{} at once, share of decoding's rate", count), 100 * detecting / decoding, "%"});
  }
  return table;
}

}  // namespace shadowcut::bench
