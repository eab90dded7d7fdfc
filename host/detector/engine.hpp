#pragma once

#include <map>

#include "host/detector/camera.hpp"
#include "host/detector/source.hpp"

namespace shadowcut {

struct Submission {
  ImageView frame;
  Request request;
};

/// Throws ArgumentError for a value out of range, and else returns the options.
const Options& checked(const Options& options);

/// A detector on a given device: keeps the cameras, and groups their frames into batches.
class Engine {
 public:
  Engine(std::unique_ptr<Device> device, std::shared_ptr<Workers> workers, const Options& options);

  std::vector<Result> process(std::span<const Submission> submissions);
  void seed(const ImageView& frame, int camera);
  void set_background(const ImageView& image, int camera);
  void set_roi(const std::optional<ImageView>& roi, int camera);
  Image background(int camera);
  void restore(CameraState state, int camera);
  void freeze(bool frozen, int camera) { cameras_[camera].frozen = frozen; }
  void forget(int camera) { cameras_.erase(camera); }

  /// With whatever it was seeded with turned into its background.
  Camera& camera(int id);
  Pipeline& pipeline() { return pipeline_; }

 private:
  struct Batch;

  void check(const Submission& submission) const;
  void add(Batch& batch, const Submission& submission, Result& result);
  void add_outputs(Batch& batch, const Submission& submission, Task& task, Result& result);
  void run(Batch& batch);
  void begin_seeding(Camera& camera, int width, int height);
  void restart(Camera& camera, const Source& frame);

  std::shared_ptr<Workers> workers_;
  std::unique_ptr<Device> device_;
  Options options_;
  Pipeline pipeline_;
  std::map<int, Camera> cameras_;
};

}  // namespace shadowcut
