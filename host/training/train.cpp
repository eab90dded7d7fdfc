#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "host/training/methods.hpp"

namespace shadowcut {

Model train(const std::vector<Scene>& scenes, const TrainOptions& options) {
  if (scenes.empty()) throw ArgumentError("there is no scene to train on");
  if (std::ranges::count(kMethods, options.method) == 0)
    throw ArgumentError(fmt::format("there is no method '{}'; use {}", options.method, fmt::join(kMethods, ", ")));
  const bool is_network = feature_sets(options.method).empty();
  if (is_network && options.hidden != 0)
    throw ArgumentError(options.method + " has fixed layers; hidden units are for paper and cascade");
  if (!is_network && options.learning_rate != 0)
    throw ArgumentError(options.method + " takes no learning rate; that is for convnet and fcn");
  const auto patches = [](const TrainOptions& of) {
    return std::tuple(of.patch_px, of.pool_stride, of.patch_background);
  };
  if (options.method != "convnet" && patches(options) != patches({}))
    throw ArgumentError(options.method + " has no patches; their settings are for convnet");
  if (!(options.learning_rate >= 0)) throw ArgumentError("the learning rate must be a positive number");
  if (options.hidden < 0 || options.hidden > kMaxHiddenUnits)
    throw ArgumentError(fmt::format("{} hidden units are past the limit of {}", options.hidden, kMaxHiddenUnits));
  if (options.samples < 0 || options.samples > kMaxSamples)
    throw ArgumentError(fmt::format("{} samples are past the limit of {}", options.samples, kMaxSamples));

  const Trainer trainer(options.detector);
  TrainOptions used = options;
  std::vector<double> ridges;
  ModelData model = is_network ? (options.method == "fcn" ? train_fcn : train_convnet)(trainer, scenes, used)
                               : (options.general ? train_general : train_on_scenes)(trainer, scenes, used, ridges);
  for (const Scene& scene : scenes) {
    if (std::ranges::count(model.scenes, scene.name) == 0) model.scenes.push_back(scene.name);
  }
  nlohmann::json record{{"general", used.general},
                        {"hidden", used.hidden},
                        {"samples", used.samples},
                        {"seed", used.seed},
                        {"ridges", ridges},
                        {"first_frame", used.frames.first},
                        {"scale", used.detector.scale},
                        {"hold_seconds", used.detector.hold_seconds},
                        {"fps", used.detector.fps},
                        {"bias", used.detector.bias},
                        {"min_area_px", used.detector.min_area_px},
                        {"shadowcut", version()}};
  if (used.frames.last != FrameRange{}.last) record["last_frame"] = used.frames.last;
  if (!used.general) record["live"] = used.live;
  if (!used.general)
    record["model"] = {{"method", used.detector.model.method()}, {"scenes", used.detector.model.trained_on()}};
  if (is_network) record["learning_rate"] = used.learning_rate;
  if (is_network && is_stopped(used)) record["interrupted"] = true;
  if (used.general) record["shadow_pairs"] = !used.shadow_pairs.empty();
  if (!used.general) record["protocol"] = used.protocol == Protocol::raw ? "raw" : "given";
  model.training = record.dump();
  return Model(std::make_shared<const ModelData>(std::move(model)));
}

}  // namespace shadowcut
