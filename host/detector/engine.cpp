#include "host/detector/engine.hpp"

#include <fmt/core.h>

#include <list>
#include <set>

namespace shadowcut {
namespace {

/// A flash or a damaged frame or two must not cost a good background.
constexpr int kLostFramesForCut = 4;
constexpr std::size_t kMaxBatchFrames = 256;

template <class T>
void check_range(const char* name, T value, T low, T high) {
  if (!(value >= low && value <= high))
    throw ArgumentError(fmt::format("{} is {}, but must be from {} to {}", name, value, low, high));
}

ImageView view_of(const MaskBuffer& buffer, const ImageView& frame) {
  return ImageView::of(buffer.data, frame.width, frame.height, buffer.pitch_bytes, PixelFormat::grey, buffer.memory);
}

}  // namespace

const Options& checked(const Options& options) {
  check_range("threads", options.threads, 0, kMaxThreads);
  check_range("scale", options.scale, 0, kMaxScale);
  check_range("hold_seconds", options.hold_seconds, 0.0, 1e9);
  check_range("fps", options.fps, 1e-5, 1e6);
  check_range("bias", options.bias, -1000.0F, 1000.0F);
  check_range("min_area_px", options.min_area_px, 0, std::numeric_limits<int>::max());
  return options;
}

struct Engine::Batch {
  Batch(Device& device, Pool& pool, EarlyUploads& uploads) : loans(device, pool), early(&uploads) {}

  Loans loans;
  EarlyUploads* early;
  std::vector<Task> tasks;
  std::vector<Result*> results;
  std::set<int> cameras;
  /// Those whose epoch ends in this batch: their next frames must wait for the new background.
  std::set<int> closed;
  std::int64_t pixels = 0;
};

Engine::Engine(std::unique_ptr<Device> device, std::shared_ptr<Workers> workers, const Options& options)
    : workers_(std::move(workers)),
      device_(std::move(device)),
      options_(options),
      pipeline_(*device_, *workers_, options) {}

void Engine::check(const Submission& submission) const {
  const auto& [frame, request] = submission;
  check_image(frame, "the frame", *device_);
  const auto same_size = [&](const ImageView& image, const char* what) {
    check_size(image.width, image.height, what, submission.frame.width, submission.frame.height);
  };
  if (request.background) {
    check_image(*request.background, "the background", *device_);
    same_size(*request.background, "the background");
  }
  if (request.foreground) {
    check_stencil(*request.foreground, "the foreground", *device_);
    same_size(*request.foreground, "the foreground");
  }
  if (request.mask) check_image(view_of(*request.mask, frame), "the mask buffer", *device_);
  if (!std::isfinite(request.time_seconds.value_or(0))) throw ArgumentError("the frame's time is not a finite number");
  if (std::isnan(request.learning_rate)) throw ArgumentError("the learning rate is not a number");
  if (const auto found = cameras_.find(request.camera); found != cameras_.end()) {
    const Camera& camera = found->second;
    if (!camera.roi.empty()) same_size(camera.roi.view(), "the region of interest");
    if (camera.background && camera.background->fixed && !request.background)
      check_size(camera.width, camera.height, "the background", frame.width, frame.height);
  }
}

std::vector<Result> Engine::process(std::span<const Submission> submissions) {
  std::vector<Result> results(submissions.size());
  std::list<std::size_t> waiting;
  for (std::size_t i = 0; i < submissions.size(); ++i) {
    results[i].camera = submissions[i].request.camera;
    try {
      check(submissions[i]);
      waiting.push_back(i);
    } catch (const ArgumentError&) {
      results[i].error = std::current_exception();
    }
  }
  EarlyUploads early(*device_, pipeline_.pool());
  while (!waiting.empty()) {
    pipeline_.clock().lap();
    device_->join_copies();
    Batch batch(*device_, pipeline_.pool(), early);
    const auto has_room = [&] {
      return batch.pixels < device_->batch_pixels() && batch.tasks.size() < kMaxBatchFrames;
    };
    auto next = waiting.begin();
    for (std::size_t seen = 0; next != waiting.end() && has_room() && seen < 4 * kMaxBatchFrames; ++seen) {
      const std::size_t before = batch.tasks.size();
      if (!batch.closed.contains(submissions[*next].request.camera)) add(batch, submissions[*next], results[*next]);
      next = batch.tasks.size() > before ? waiting.erase(next) : std::next(next);
    }
    next = waiting.begin();
    for (std::size_t i = 0; i < std::min(batch.tasks.size(), waiting.size()); ++i)
      early.start(submissions[*next++].frame);
    run(batch);
  }
  return results;
}

void Engine::add(Batch& batch, const Submission& submission, Result& result) {
  const auto& [frame, request] = submission;
  Camera& state = camera(request.camera);
  const bool starts = !request.background && (!state.background || state.width != frame.width ||
                                              state.height != frame.height || request.learning_rate >= 1);
  if (starts && batch.cameras.contains(request.camera)) {
    batch.closed.insert(request.camera);
    return;
  }
  Task task;
  std::optional<Upload> upload = batch.early->take(frame);
  task.source = upload ? batch.loans.source(std::move(*upload)) : batch.loans.source(frame);
  task.scale = result.scale = scale_for(options_.scale, frame.width, frame.height);
  task.grid = grid_for(task.scale, frame.width, frame.height);
  task.roi = {state.roi.data(), state.roi.pitch_bytes()};
  if (request.foreground) task.foreground = batch.loans.stencil(*request.foreground);
  if (request.background) {
    task.given_background = batch.loans.source(*request.background);
  } else {
    if (starts) restart(state, task.source);
    result.restarted = starts;
    task.background = state.background.get();
    const double rate = starts || state.frozen ? 0 : request.learning_rate;
    task.is_young = state.schedule.lessons < Schedule::kMatureLessons;
    task.lesson = state.schedule.advance(request.time_seconds, rate, options_);
    task.may_restart = rate != 0 && !state.background->fixed;
    batch.cameras.insert(request.camera);
    if (task.lesson && task.lesson->publishes) batch.closed.insert(request.camera);
  }
  add_outputs(batch, submission, task, result);
  batch.pixels += task.grid.pixels();
  batch.tasks.push_back(std::move(task));
  batch.results.push_back(&result);
}

void Engine::add_outputs(Batch& batch, const Submission& submission, Task& task, Result& result) {
  const auto& [frame, request] = submission;
  Pool& pool = pipeline_.pool();
  const Memory memory = request.to_host ? Memory::host : frame.memory;
  result.mask = request.mask ? Image(view_of(*request.mask, frame), nullptr)
                             : pooled_image(pool, frame.width, frame.height, PixelFormat::grey, memory);
  task.mask = batch.loans.canvas(result.mask.view());
  task.shadow_value = request.shadow_value;
  if (request.scores) {
    result.scores = pooled_image(pool, frame.width, frame.height, PixelFormat::grey, result.mask.memory());
    task.scores = batch.loans.canvas(result.scores.view());
  }
  if (request.working_images) {
    result.working_frame = pooled_image(pool, task.grid.width, task.grid.height, PixelFormat::rgba, Memory::host);
    result.working_background = pooled_image(pool, task.grid.width, task.grid.height, PixelFormat::rgba, Memory::host);
    task.working_frame = canvas_of(result.working_frame.view());
    task.working_background = canvas_of(result.working_background.view());
  }
}

void Engine::run(Batch& batch) {
  pipeline_.run(batch.tasks);
  batch.loans.deliver();
  pipeline_.clock().book("mask");
  for (std::size_t i = 0; i < batch.tasks.size(); ++i) {
    Task& task = batch.tasks[i];
    Result& result = *batch.results[i];
    result.objects = std::move(task.objects);
    result.shadows = std::move(task.shadows);
    result.moving_share = task.moving_share;
    if (!task.may_restart) continue;
    // The scene is expected back after a blank spell.
    Camera& state = cameras_.at(result.camera);
    state.lost_frames =
        task.alignment.lost && !task.alignment.blank ? std::min(state.lost_frames + 1, kLostFramesForCut) : 0;
    result.restarted = state.lost_frames == kLostFramesForCut && task.lesson && task.lesson->publishes;
    if (result.restarted) restart(state, task.source);
  }
}

void Engine::begin_seeding(Camera& camera, int width, int height) {
  static_cast<CameraState&>(camera) = {width, height, scale_for(options_.scale, width, height), nullptr, {}, 0};
  camera.seeder = std::make_unique<Seeder>(pipeline_, camera.scale, grid_for(camera.scale, width, height));
}

void Engine::restart(Camera& camera, const Source& frame) {
  begin_seeding(camera, frame.width, frame.height);
  const std::unique_ptr<Seeder> seeder = std::move(camera.seeder);
  seeder->offer([&] { return frame; });
  camera.background = seeder->finish();
}

Camera& Engine::camera(int id) {
  Camera& camera = cameras_[id];
  if (const std::unique_ptr<Seeder> seeder = std::move(camera.seeder); seeder && seeder->size() > 0) {
    camera.background = seeder->finish();
    camera.schedule.lessons = std::min(2 * static_cast<int>(seeder->size()), Schedule::kMatureLessons);
  }
  return camera;
}

void Engine::seed(const ImageView& frame, int camera) {
  check_image(frame, "the seed frame", *device_);
  Camera& state = cameras_[camera];
  if (!state.seeder) begin_seeding(state, frame.width, frame.height);
  check_size(state.width, state.height, "the first seed frame", frame.width, frame.height);
  Loans loans(*device_, pipeline_.pool());
  state.seeder->offer([&] { return loans.source(frame); });
}

void Engine::set_background(const ImageView& image, int camera) {
  check_image(image, "the background", *device_);
  Camera& state = cameras_[camera];
  Loans loans(*device_, pipeline_.pool());
  restart(state, loans.source(image));
  state.background->fixed = true;
}

void Engine::set_roi(const std::optional<ImageView>& roi, int camera) {
  Image copy;
  if (roi) {
    check_stencil(*roi, "the region of interest", *device_);
    copy = pooled_image(pipeline_.pool(), roi->width, roi->height, PixelFormat::grey, Memory::device);
    device_->copy(canvas_of(copy.view()).data, copy.pitch_bytes(), roi->planes[0], roi->pitch_bytes[0], roi->width,
                  roi->height);
    device_->finish();
  }
  cameras_[camera].roi = copy;
}

Image Engine::background(int camera) {
  const Camera& state = this->camera(camera);
  if (!state.background) return {};
  Image image = pooled_image(pipeline_.pool(), state.width, state.height, PixelFormat::bgr, Memory::host);
  Loans loans(*device_, pipeline_.pool());
  const Background& model = *state.background;
  device_->run(
      Enlarge{model.planes().image, model.grid(), state.scale, model.tone, loans.canvas(image.view()), state.width},
      {state.height});
  loans.deliver();
  return image;
}

void Engine::restore(CameraState state, int camera) {
  const int scale = scale_for(options_.scale, state.width, state.height);
  if (scale != state.scale)
    throw ArgumentError(
        fmt::format("the state was saved at scale {}, but this detector works at scale {}", state.scale, scale));
  Camera& target = cameras_[camera];
  target.seeder.reset();
  static_cast<CameraState&>(target) = std::move(state);
}

}  // namespace shadowcut
