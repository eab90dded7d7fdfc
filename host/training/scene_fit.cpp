#include "host/training/scene_fit.hpp"

#include <opencv2/core.hpp>

#include "host/opencv/mats.hpp"
#include "host/training/tuning.hpp"

namespace shadowcut {
namespace {

constexpr std::array kRidgeChoices{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0};
constexpr int kNewtonSteps = 3;
/// More than this are drawn again for each pass, so that memory does not grow with their number.
constexpr std::int64_t kMostKeptSamples = 200'000;

/// Draws the recipe's number of samples from some examples, the same ones each time, for a model's next stage.
class StageSamples {
 public:
  StageSamples(const Trainer& trainer, const TrainOptions& options, const std::vector<Example>& examples)
      : trainer_(trainer), examples_(examples), seed_(options.seed), keeps_(options.samples <= kMostKeptSamples) {
    // Avg weighs the classes equally, and so does the paper's sampling. F counts pixels as they come.
    const bool balanced = options.protocol == Protocol::given || options.method == "paper";
    const std::array<std::int64_t, 2> sizes = class_sizes(trainer, examples);
    for (int c = 0; c < 2; ++c) {
      rates_[c] = static_cast<double>(options.samples) /
                  static_cast<double>(std::max<std::int64_t>(balanced ? 2 * sizes[c] : sizes[0] + sizes[1], 1));
    }
  }

  void draw(const ModelData& model, const std::function<void(Samples&)>& take) {
    const std::size_t stage = model.stages.size();
    const auto draw_for = [&](const std::function<void(Samples&)>& taker) {
      draw_samples(
          trainer_, model, stage, Examples::of(examples_), [&](auto /*sizes*/) { return rates_; }, seed_, taker);
    };
    if (!keeps_) return draw_for(take);
    if (std::exchange(kept_stage_, stage) != stage) {
      kept_.clear();
      draw_for([&](const Samples& batch) { kept_.push_back(batch); });
    }
    for (Samples batch : kept_) take(batch);
  }

  /// With `near_margin`, only of the samples that the ELM is not yet sure of.
  [[nodiscard]] NormalEquations equations(const ModelData& model, const Elm& elm, bool near_margin) {
    NormalEquations sums(*trainer_.device, *trainer_.algebra, elm);
    ElmNetwork network(*trainer_.device, *trainer_.algebra, elm);
    draw(model, [&](Samples& samples) {
      standardise(samples, elm);
      if (near_margin) samples = network.within_margin(samples);
      sums.add(samples);
    });
    return sums;
  }

 private:
  const Trainer& trainer_;
  const std::vector<Example>& examples_;
  std::uint64_t seed_;
  bool keeps_;
  std::array<double, 2> rates_{};
  std::vector<Samples> kept_;
  std::optional<std::size_t> kept_stage_;
};

Elm random_stage(Recipe& recipe, const ModelData& model, StageSamples& samples, StageSamples held_out) {
  const std::size_t stage = model.stages.size();
  Moments moments;
  samples.draw(model, [&](const Samples& batch) { moments.add(batch); });
  Elm elm = moments.random_elm(recipe.options.hidden, random_for(~recipe.options.seed, stage));
  for (auto unit = elm.weights.begin(); stage == 0 && unit != elm.weights.end(); unit += elm.inputs)
    std::fill(unit + recipe.left_out.first, unit + recipe.left_out.second, 0.0F);
  const NormalEquations sums = samples.equations(model, elm, false);
  const NormalEquations check = held_out.equations(model, elm, false);
  double& ridge = recipe.ridges[stage];
  if (check.count() > 0)
    ridge = std::ranges::min(kRidgeChoices, {},
                             [&](double r) { return check.squared_error(sums.solve(r * sums.count())); });
  elm.output = sums.solve(ridge * sums.count());
  return elm;
}

Elm adapted_stage(const Recipe& recipe, const ModelData& model, StageSamples& samples) {
  const std::size_t stage = model.stages.size();
  const Elm& start = recipe.options.detector.model.data().stages[stage];
  const double ridge = recipe.ridges[stage] * static_cast<double>(recipe.options.samples);
  Elm elm = start;
  for (int step = 0; step < kNewtonSteps; ++step)
    elm.output = samples.equations(model, elm, true).solve(ridge, start.output);
  return elm;
}

}  // namespace

ModelData fit_model(const Trainer& trainer, Recipe& recipe, const std::vector<Example>& examples,
                    const std::vector<Example>& held_out) {
  StageSamples samples(trainer, recipe.options, examples);
  ModelData model{recipe.options.method, {}, {}, {}};
  if (recipe.adapts()) model.scenes = recipe.options.detector.model.trained_on();
  while (model.stages.size() < recipe.ridges.size()) {
    model.stages.push_back(recipe.adapts() ? adapted_stage(recipe, model, samples)
                                           : random_stage(recipe, model, samples, {trainer, recipe.options, held_out}));
  }
  return model;
}

std::array<std::int64_t, 2> class_sizes(const Trainer& trainer, const std::vector<Example>& examples) {
  Pipeline pipeline = trainer.pipeline({"paper", {}, {}, {}});
  return count_pixels(pipeline, Examples::of(examples));
}

Counts score_examples(const Trainer& trainer, const ModelData& model, const std::vector<Example>& examples) {
  Pipeline pipeline = trainer.pipeline(model);
  Counts counts;
  for (const Example& example : examples) {
    Loans loans(pipeline.device(), pipeline.pool());
    Task task = task_for(example, loans);
    const cv::Mat mask(example.labels.size(), CV_8U);
    task.mask = loans.canvas(view_of(mask, PixelFormat::grey));
    pipeline.run({&task, 1});
    loans.deliver();
    counts.add(view_of(mask, PixelFormat::grey), view_of(example.labels, PixelFormat::grey));
  }
  return counts;
}

}  // namespace shadowcut
