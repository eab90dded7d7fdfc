// What a GPU is for: frames that are already in its memory, many cameras, and pinned memory.
#include <dlfcn.h>
#include <fmt/core.h>

#include <map>
#include <numeric>

#include "bench/parts.hpp"
#include "host/detector/devices.hpp"
#include "host/opencv/packing.hpp"
#include "kernels/memory.hpp"

namespace shadowcut::bench {
namespace {

constexpr int kCameras = 16;
const cv::Size k4K{3840, 2160};

/// The free bytes of the GPU, from the driver that the detector has loaded.
double free_bytes(const DeviceInfo& gpu) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto call = [&](const char* name, auto... arguments) {
    if (reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(driver, name))(arguments...) != 0)
      throw DeviceError(fmt::format("the driver failed in {}", name));
  };
  std::size_t free = 0;
  std::size_t total = 0;
  void* popped = nullptr;
  call("cuCtxPushCurrent_v2", gpu.cuda_context);
  call("cuMemGetInfo_v2", &free, &total);
  call("cuCtxPopCurrent_v2", &popped);
  return static_cast<double>(free);
}

class DeviceBench {
 public:
  DeviceBench(const Clip& clip, const Settings& settings)
      : clip_(&clip),
        options_(settings.detector),
        batch_(std::min(64, clip.size())),
        device_(open_device(options_.device, std::make_shared<Workers>(1))) {}

  [[nodiscard]] int batch() const { return batch_; }
  [[nodiscard]] bool is_gpu() const { return !device_->shares_memory(); }

  /// Each frame of the clip once, after a batch that warms up. A time for each frame.
  Timings one_camera(cv::Size size, int scale, int at_once, Memory memory) {
    Options options = options_;
    options.scale = scale;
    Detector detector(options);
    Timings timings;
    std::vector<ImageView> frames(batch_);
    DeviceArray<std::uint8_t> masks;
    for (int first = 0; first < batch_ + clip_->size(); first += batch_) {
      for (int i = 0; i < batch_; ++i) frames[i] = place(i, first + i, size, PixelFormat::bgr, memory);
      for (int i = 0; i < batch_; ++i) {
        const MaskBuffer mask{masks.reserve(*device_, size.area() * frames.size()) + std::ptrdiff_t{i} * size.area(),
                              size.width, is_gpu() ? Memory::device : Memory::host};
        detector.submit(frames[i], {.mask = mask});
        if ((i + 1) % at_once != 0) continue;
        const double seconds = collect(detector);
        if (first > 0) timings.add(seconds / at_once);
      }
    }
    return timings;
  }

  /// A time for each round. The cameras show different parts of the clip.
  Timings cameras() {
    std::vector<ImageView> frames(clip_->size());
    for (int i = 0; i < clip_->size(); ++i) frames[i] = place(i, i, k1080p, PixelFormat::nv12, Memory::device);
    Detector detector(options_);
    Timings timings;
    for (int round = 0; round < batch_ + clip_->size(); ++round) {
      for (int camera = 0; camera < kCameras; ++camera)
        detector.submit(frames[clip_->place_of(round + camera * clip_->size() / kCameras)], {.camera = camera});
      const double seconds = collect(detector);
      if (round >= batch_) timings.add(seconds);
    }
    return timings;
  }

  /// Plain copies of 1080p BGR frames from pinned memory.
  double copies_per_second() {
    const std::size_t bytes = 3UL * k1080p.area();
    const std::shared_ptr<void> from = device_->allocate(bytes, Memory::host);
    const std::shared_ptr<void> to = device_->allocate(bytes, Memory::device);
    return clip_->size() / seconds_of([&] {
             for (int i = 0; i < clip_->size(); ++i) device_->copy_bytes(to.get(), from.get(), bytes);
             device_->finish();
           });
  }

  /// What a second detector adds, once the first has made the libraries take their own memory.
  double megabytes_for_a_camera() {
    const auto used = [&] {
      Detector detector(options_);
      for (int i = 0; i < batch_; ++i) detector.process(place(0, i, k1080p, PixelFormat::bgr, Memory::device));
      return detector;
    };
    const Detector first = used();
    const double before = free_bytes(device_->info());
    const Detector second = used();
    return (before - free_bytes(device_->info())) / (1 << 20);
  }

 private:
  static double collect(Detector& detector) {
    std::vector<Result> results;
    const double seconds = seconds_of([&] { results = detector.collect(); });
    for (const Result& result : results) {
      if (result.error) std::rethrow_exception(result.error);
    }
    return seconds;
  }

  /// Puts a frame of the clip into a slot of device or pinned memory.
  ImageView place(int slot, int frame, cv::Size size, PixelFormat format, Memory memory) {
    const PackedImage image = packed_as(clip_->frame(frame, size), format);
    const auto bytes_of = [](const cv::Mat& plane) { return plane.total() * plane.elemSize(); };
    std::uint8_t* at = slots_[{memory, slot}].reserve(
        *device_, std::transform_reduce(image.planes.begin(), image.planes.end(), 0UL, std::plus(), bytes_of), memory);
    ImageView view = image.view();
    view.memory = is_gpu() ? memory : Memory::host;
    for (std::size_t p = 0; p < image.planes.size(); ++p) {
      const std::size_t bytes = bytes_of(image.planes[p]);
      device_->copy_bytes(at, image.planes[p].data, bytes);
      view.planes[p] = std::exchange(at, at + bytes);
    }
    device_->finish();
    return view;
  }

  const Clip* clip_;
  Options options_;
  int batch_;
  std::unique_ptr<Device> device_;
  std::map<std::pair<Memory, int>, DeviceArray<std::uint8_t>> slots_;
};

}  // namespace

Table time_device_frames(const Clip& clip, const Settings& settings) {
  DeviceBench bench(clip, settings);
  Table table = measures_table("device_frames", fmt::format("Frames and masks in the device's memory, in batches of "
                                                            "{}: {} frames of {}",
                                                            bench.batch(), clip.size(), clip.name()));
  const int scale = settings.detector.scale;
  const auto rate = [&](cv::Size size, int at_scale, Memory memory) {
    return bench.one_camera(size, at_scale, bench.batch(), memory).frames_per_second();
  };
  if (bench.is_gpu()) table.rows.push_back({"device memory for a 1080p camera", bench.megabytes_for_a_camera(), "MB"});
  table.rows.push_back({"1080p, batched", rate(k1080p, scale, Memory::device), "frames/s"});
  table.rows.push_back({"1080p at scale 1, batched", rate(k1080p, 1, Memory::device), "frames/s"});
  table.rows.push_back({"4K, batched", rate(k4K, scale, Memory::device), "frames/s"});
  const Timings single = bench.one_camera(k1080p, scale, 1, Memory::device);
  table.rows.push_back({"one 1080p frame, median", single.percentile_ms(0.5), "ms"});
  table.rows.push_back({"one 1080p frame, 99%", single.percentile_ms(0.99), "ms"});
  const Timings rounds = bench.cameras();
  table.rows.push_back({"16 cameras of 1080p NV12, median", rounds.percentile_ms(0.5), "ms"});
  table.rows.push_back({"16 cameras of 1080p NV12, 99%", rounds.percentile_ms(0.99), "ms"});
  const double pinned = rate(k1080p, scale, Memory::host);
  const double copies = bench.copies_per_second();
  table.rows.push_back({"1080p BGR in pinned host memory, batched", pinned, "frames/s"});
  table.rows.push_back({"copying those frames alone", copies * 3 * k1080p.area() / 1e9, "GB/s"});
  table.rows.push_back({"detection's share of that rate", 100 * pinned / copies, "%"});
  return table;
}

}  // namespace shadowcut::bench
