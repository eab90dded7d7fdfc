// The recipe of the built-in models.
#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "host/training/generator.hpp"
#include "host/training/methods.hpp"
#include "host/training/tuning.hpp"

namespace shadowcut {
namespace {

constexpr int kTunedUnits = 32;
constexpr std::int64_t kDefaultSamples = 3'000'000;
/// Tuning holds all its samples at once.
constexpr std::int64_t kMostTunedSamples = 20'000'000;
constexpr int kSamplesPerExample = 200;
constexpr std::size_t kBytesPerScene = std::size_t{200} << 20;
constexpr int kEpochs = 24;
constexpr float kRate = 0.01F;
/// Random units need large weights that cancel unless they are held back, and rounding shows in such sums.
double ridge_for(const TrainOptions& options) { return options.method == "paper" ? 1e-2 : 1e-4; }

/// Calls all that moves an object.
ModelData credulous_model() {
  const std::vector<float> zeros(kPaperFeatures);
  return {"paper", {{kPaperFeatures, 1, zeros, std::vector<float>(kPaperFeatures, 1), zeros, {0}, {0, 1}}}, {}, {}};
}

/// An example counts with the root of its moving area, so that small objects are not drowned by large ones.
std::array<double, 2> draw_rates(std::array<std::size_t, 2> sizes) {
  constexpr double kUsualPixels = 3000;
  const double rate =
      std::min(0.5, kSamplesPerExample / std::sqrt(kUsualPixels * static_cast<double>(sizes[0] + sizes[1] + 1)));
  return {rate, rate};
}

Elm fit_stage(const Trainer& trainer, const ModelData& model, const Generator& generator, const TrainOptions& options) {
  const std::size_t stage = model.stages.size();
  const std::uint64_t seed = options.seed * 16 + stage;
  const Examples examples{static_cast<int>(options.samples / kSamplesPerExample + 1),
                          [&](int i) { return generator.make(random_for(seed, i)); }};
  std::vector<Samples> batches;
  Moments moments;
  draw_samples(trainer, model, stage, examples, draw_rates, ~seed, [&](const Samples& batch) {
    moments.add(batch);
    batches.push_back(batch);
  });
  cv::RNG random = random_for(seed, ~std::uint64_t{0});
  Elm elm = moments.random_elm(options.hidden, random);
  for (Samples& batch : batches) standardise(batch, elm);

  const bool tunes = options.method == "cascade";
  if (tunes) {
    for (float& weight : elm.output) weight = static_cast<float>(random.gaussian(0.1));
    Samples all;
    for (const Samples& batch : batches) all.append(batch);
    ElmNetwork network(*trainer.device, *trainer.algebra, elm);
    const double loss = network.tune(all, kEpochs, kRate, random);
    elm = network.elm();
    report(options, fmt::format("stage {}: tuned on {} samples to a loss of {:.4f}", stage + 1, all.size(), loss));
  }
  ElmNetwork network(*trainer.device, *trainer.algebra, elm);
  NormalEquations sums(*trainer.device, *trainer.algebra, elm);
  for (const Samples& batch : batches) sums.add(tunes ? network.within_margin(batch) : batch);
  elm.output = sums.solve(ridge_for(options) * (sums.count() + 1), elm.output);
  return elm;
}

std::vector<std::vector<Example>> examples_found_by(const ModelData& finder, const Trainer& trainer,
                                                    const std::vector<Scene>& scenes, const TrainOptions& options) {
  EvaluateOptions walk;
  walk.detector = options.detector;
  walk.detector.model = Model(std::make_shared<const ModelData>(finder));
  walk.detector.threads = 1;
  walk.frames = options.frames;
  // A background that starts without look-ahead is rougher, and the model must know that kind too.
  std::vector<std::vector<Example>> real(2 * scenes.size());
  trainer.workers->for_each(static_cast<int>(real.size()), [&](int i) {
    EvaluateOptions own = walk;
    own.live = i % 2 == 1;
    real[i] = examples_of(scenes[i / 2], own, kBytesPerScene / (own.live ? 4 : 1));
  });
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    real[2 * i].insert(real[2 * i].end(), real[2 * i + 1].begin(), real[2 * i + 1].end());
    real[2 * i + 1].clear();
  }
  std::erase_if(real, [](const auto& examples) { return examples.empty(); });
  return real;
}

ModelData fit_stages(const Trainer& trainer, std::vector<std::vector<Example>> real, const TrainOptions& options) {
  const Generator generator(std::move(real), options.shadow_pairs);
  ModelData model{options.method, {}, {}, {}};
  while (model.stages.size() < feature_sets(options.method).size())
    model.stages.push_back(fit_stage(trainer, model, generator, options));
  return model;
}

}  // namespace

std::vector<std::vector<Example>> general_examples(const Trainer& trainer, const std::vector<Scene>& scenes,
                                                   const TrainOptions& options) {
  // The background model needs a classifier, and the classifier learns from that model's motion masks.
  TrainOptions rough = options;
  rough.method = "cascade";
  rough.hidden = kTunedUnits;
  const std::int64_t pixels = options.method == "fcn" ? options.samples * kSamplesPerExample : options.samples;
  rough.samples = std::min(pixels, kDefaultSamples / 12);
  report(options, "round 1 of 2: a rough model, to run the background model with");
  const ModelData finder = fit_stages(trainer, examples_found_by(credulous_model(), trainer, scenes, options), rough);
  report(options, "round 2 of 2: the model itself");
  return examples_found_by(finder, trainer, scenes, options);
}

ModelData train_general(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                        std::vector<double>& ridges) {
  if (options.samples == 0) options.samples = options.method == "paper" ? kDefaultSamples / 6 : kDefaultSamples;
  if (options.samples > kMostTunedSamples)
    throw ArgumentError(fmt::format("general training takes at most {} samples", kMostTunedSamples));
  if (options.hidden == 0) options.hidden = options.method == "paper" ? kPaperHiddenUnits : kTunedUnits;
  ridges.assign(feature_sets(options.method).size(), ridge_for(options));

  return fit_stages(trainer, general_examples(trainer, scenes, options), options);
}

}  // namespace shadowcut
