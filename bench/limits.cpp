// What the processor allows, and how near the detector comes. Each figure is the best of a few turns, since whatever
// else the machine does can only slow it.
#include <cblas.h>
#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "bench/parts.hpp"
#include "bench/spawn.hpp"
#include "host/files/scratch_folder.hpp"
#include "host/models/model_data.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut::bench {
namespace {

double least_of_turns(const std::function<double()>& seconds) {
  double least = seconds();
  for (int turn = 1; turn < 5; ++turn) least = std::min(least, seconds());
  return least;
}

double least_seconds(const std::function<void()>& act) {
  return least_of_turns([&] { return seconds_of(act); });
}

double memory_gigabytes_a_second() {
  const cv::Mat from(16384, 16384, CV_8U, cv::Scalar(1));
  cv::Mat to = from.clone();
  return 2e-9 * static_cast<double>(from.total()) / least_seconds([&] { from.copyTo(to); });
}

double sgemm_gigaflops() {
  constexpr int kSide = 1024;
  const cv::Mat_<float> factor(kSide, kSide, 1.0F);
  cv::Mat_<float> product(kSide, kSide);
  const int threads = openblas_get_num_threads();
  openblas_set_num_threads(1);
  const double seconds = least_seconds([&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, factor[0], kSide, factor[0], kSide,
                0, product[0], kSide);
  });
  openblas_set_num_threads(threads);
  return 2e-9 * kSide * kSide * kSide / seconds;
}

double inference_gigaflops(const Clip& clip, const Options& cpu) {
  const Model paper = Model::open("paper");
  const cv::Mat frame = clip.frame(0, {640, 480});
  const cv::Mat everything(frame.size(), CV_8U, cv::Scalar(1));
  const double seconds = least_of_turns([&] {
    Detector detector({.model = paper, .device = cpu.device, .threads = 1, .profile = true});
    detector.classify(view_of(frame, PixelFormat::bgr), view_of(frame, PixelFormat::bgr),
                      view_of(everything, PixelFormat::grey));
    const std::vector<StageTime> times = detector.stage_times();
    return std::ranges::find(times, "inference", &StageTime::stage)->seconds;
  });
  const Elm& elm = paper.data().stages.front();
  return 2e-9 * (elm.inputs + 1) * elm.hidden * static_cast<double>(frame.total()) / seconds;
}

double frames_a_second(const std::vector<cv::Mat>& frames, Options options, int threads, int batch) {
  options.threads = threads;
  Detector detector(options);
  for (const cv::Mat& frame : frames) detector.seed(view_of(frame, PixelFormat::bgr));
  return static_cast<double>(frames.size()) / least_seconds([&] {
           for (int i = 0; i < std::ssize(frames); ++i) {
             detector.submit(view_of(frames[i], PixelFormat::bgr));
             if ((i + 1) % batch == 0 || i + 1 == std::ssize(frames)) detector.collect();
           }
         });
}

void add_start_up(Table& table, const Clip& clip) {
  const ScratchFolder scratch;
  const std::string video = scratch / "small.mp4";
  VideoWriter writer(video, 25);
  for (int i = 0; i < 25; ++i) writer.write(view_of(clip.frame(i, {320, 240}), PixelFormat::bgr));
  writer.finish();
  const auto add = [&](const char* name, const std::vector<std::string>& words) {
    if (run_for_cpu_seconds(words))
      table.rows.push_back({name, 1000 * least_seconds([&] { run_for_cpu_seconds(words); }), "ms"});
  };
  add("shadowcut, from start to its first mask and exit",
      {std::filesystem::read_symlink("/proc/self/exe").replace_filename("shadowcut"), "detect", video, "--live",
       "--device", "cpu", "--frames", "1:1", "--masks", scratch / "%d.png", "--overwrite"});
  add("ffmpeg, from start to its first frame and exit",
      {"ffmpeg", "-nostdin", "-i", video, "-frames:v", "1", "-f", "null", "-"});
}

}  // namespace

Table time_limits(const Clip& clip, const Settings& settings) {
  Options cpu = settings.detector;
  if (!cpu.device.starts_with("cpu")) cpu.device = "cpu";
  Table table = measures_table("limits", "The processor's limits, threads and start-up: " + clip.name());
  const double sgemm = sgemm_gigaflops();
  const double inference = inference_gigaflops(clip, cpu);
  table.rows = {{"memory, read and written by one thread", memory_gigabytes_a_second(), "GB/s"},
                {fmt::format("SGEMM on one thread, OpenBLAS core {}", openblas_get_corename()), sgemm, "GFLOPS"},
                {"inference of paper on one thread", inference, "GFLOPS"},
                {"inference, share of SGEMM", 100 * inference / sgemm, "%"}};
  std::vector<cv::Mat> frames(std::min(settings.frames, 64));
  for (int i = 0; i < std::ssize(frames); ++i) frames[i] = clip.frame(i, k1080p);
  const double one = frames_a_second(frames, cpu, 1, settings.batch);
  table.rows.push_back({"1080p on one thread", one, "frames/s"});
  table.rows.push_back({"two threads against one", frames_a_second(frames, cpu, 2, settings.batch) / one, "times"});
  add_start_up(table, clip);
  return table;
}

}  // namespace shadowcut::bench
