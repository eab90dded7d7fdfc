#include "host/detector/devices.hpp"
#include "host/detector/engine.hpp"
#include "host/files/part_file.hpp"

namespace shadowcut {

class Detector::Impl {
 public:
  Impl(const Options& options, const std::shared_ptr<Workers>& workers)
      : engine(open_device(options.device, workers, options.cuda_stream), workers, options) {}

  Engine engine;
  std::vector<Submission> queue;
};

Detector::Detector(const Options& options)
    : impl_(std::make_unique<Impl>(options, std::make_shared<Workers>(checked(options).threads))) {}
Detector::Detector(Detector&& other) noexcept = default;
Detector& Detector::operator=(Detector&& other) noexcept = default;
Detector::~Detector() = default;

Result Detector::process(const ImageView& frame, const Request& request) {
  const Submission submission{frame, request};
  Result result = std::move(impl_->engine.process({&submission, 1}).front());
  if (result.error) std::rethrow_exception(result.error);
  return result;
}

Result Detector::classify(const ImageView& frame, const ImageView& background, const ImageView& foreground) {
  return process(frame, {.background = background, .foreground = foreground});
}

void Detector::submit(const ImageView& frame, const Request& request) { impl_->queue.push_back({frame, request}); }

std::vector<Result> Detector::collect() { return impl_->engine.process(std::exchange(impl_->queue, {})); }

void Detector::seed(const ImageView& frame, int camera) { impl_->engine.seed(frame, camera); }

void Detector::seed(const std::vector<ImageView>& frames, int camera) {
  for (const ImageView& frame : frames) {
    check_image(frame, "a seed frame", impl_->engine.pipeline().device());
    check_size(frames.front().width, frames.front().height, "the first seed frame", frame.width, frame.height);
  }
  for (const ImageView& frame : frames) seed(frame, camera);
}

void Detector::set_background(const ImageView& image, int camera) { impl_->engine.set_background(image, camera); }

void Detector::set_roi(const std::optional<ImageView>& roi, int camera) { impl_->engine.set_roi(roi, camera); }

void Detector::freeze(bool frozen, int camera) { impl_->engine.freeze(frozen, camera); }

void Detector::reset(int camera) { impl_->engine.forget(camera); }

Image Detector::background(int camera) { return impl_->engine.background(camera); }

void Detector::save_state(const std::filesystem::path& file, int camera) {
  const Camera& state = impl_->engine.camera(camera);
  if (!state.background) throw ArgumentError("camera " + std::to_string(camera) + " has no background to save yet");
  write_file(file, encode_state(impl_->engine.pipeline().device(), state));
}

void Detector::restore_state(const std::filesystem::path& file, int camera) {
  impl_->engine.restore(load_state(impl_->engine.pipeline().device(), file), camera);
}

const DeviceInfo& Detector::device() const { return impl_->engine.pipeline().device().info(); }

std::vector<StageTime> Detector::stage_times() const { return impl_->engine.pipeline().clock().times(); }

const char* version() { return SHADOWCUT_VERSION; }

}  // namespace shadowcut
