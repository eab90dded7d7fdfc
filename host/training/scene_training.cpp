#include "host/training/scene_training.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "host/training/methods.hpp"
#include "host/training/variation.hpp"

namespace shadowcut {
namespace {

/// The labelled frames are cut into stretches of time, as neighbouring frames are too alike to check one another.
constexpr std::size_t kFolds = 3;
constexpr std::size_t kMostCheckedPerFold = 32;
constexpr std::int64_t kMostTrialSamples = 50'000;
/// Few examples are varied several times each, up to this many pixels in all.
constexpr std::size_t kLeastVariedPixels = 8'000'000;
constexpr std::size_t kMostVariedCopies = 32;
/// Fixed, as frames from the labelled part of a clip cannot tell what the starting model's knowledge of other shadows
/// and objects is worth: they always favour forgetting it.
constexpr double kAdaptingRidge = 0.02;
constexpr double kUncheckedRidge = 1e-3;

struct Fold {
  /// What a fit learns from, and an even spread of the frames as they were.
  std::vector<Example> lessons, checked;
  /// Fitted to the other folds; without stages if that was not possible.
  ModelData trial;
};
using Folds = std::array<Fold, kFolds>;

Folds folds_of(const Trainer& trainer, const Recipe& recipe, const std::vector<std::vector<Example>>& scenes) {
  std::array<std::vector<Example>, kFolds> parts;
  std::size_t pixels = 0;
  for (const std::vector<Example>& scene : scenes) {
    for (std::size_t i = 0; i < scene.size(); ++i) {
      parts[i * kFolds / scene.size()].push_back(scene[i]);
      pixels += scene[i].labels.total();
    }
  }
  const std::size_t copies = std::clamp<std::size_t>(kLeastVariedPixels / pixels, 1, kMostVariedCopies);
  Folds folds;
  for (std::size_t f = 0; f < kFolds; ++f) {
    const std::vector<Example>& part = parts[f];
    Fold& fold = folds[f];
    const std::size_t checked = std::min(part.size(), kMostCheckedPerFold);
    for (std::size_t i = 0; i < checked; ++i) fold.checked.push_back(part[i * part.size() / checked]);
    fold.lessons = part;
    if (recipe.adapts()) continue;
    fold.lessons.resize(part.size() * copies);
    trainer.workers->for_each(static_cast<int>(fold.lessons.size()), [&](int i) {
      fold.lessons[i] = varied(part[i % part.size()], random_for(recipe.options.seed, ~(i * kFolds + f)));
    });
  }
  return folds;
}

std::vector<Example> lessons_of(const Folds& folds, const Fold* without) {
  std::vector<Example> lessons;
  for (const Fold& fold : folds) {
    if (&fold != without) lessons.insert(lessons.end(), fold.lessons.begin(), fold.lessons.end());
  }
  return lessons;
}

/// Empty if the recipe can learn from the examples.
std::string lack_in(const Trainer& trainer, const Recipe& recipe, const std::vector<Example>& examples) {
  const auto [others, objects] = class_sizes(trainer, examples);
  if (objects == 0) return "mark no moving object; training needs two classes";
  const bool needs_shadows = recipe.options.method == "paper" ||
                             (others == 0 && (!recipe.adapts() || recipe.options.protocol == Protocol::given));
  const auto has_shadow = [](const Example& example) { return cv::countNonZero(example.labels == kLabelShadow) > 0; };
  return needs_shadows && (others == 0 || std::ranges::none_of(examples, has_shadow))
             ? "mark no shadow; training needs two classes (cascade on raw video takes objects alone)"
             : "";
}

/// Fits each fold's trial, and sets each of the recipe's ridges to the median of theirs. Returns the frames held out.
std::size_t run_trials(const Trainer& trainer, Recipe& recipe, Folds& folds) {
  std::vector<std::vector<double>> ridges;
  std::size_t frames = 0;
  for (Fold& fold : folds) {
    const std::vector<Example> others = lessons_of(folds, &fold);
    if (fold.checked.empty() || !lack_in(trainer, recipe, others).empty()) continue;
    Recipe own = recipe;
    own.options.samples = std::min(own.options.samples, kMostTrialSamples);
    fold.trial = fit_model(trainer, own, others, fold.lessons);
    ridges.push_back(own.ridges);
    frames += fold.checked.size();
  }
  for (std::size_t stage = 0; !ridges.empty() && stage < recipe.ridges.size(); ++stage) {
    std::ranges::sort(ridges, {}, [&](const std::vector<double>& chosen) { return chosen[stage]; });
    recipe.ridges[stage] = ridges[ridges.size() / 2][stage];
  }
  return frames;
}

/// Each rule starts off and is made stronger only where that clearly gains. Reports the held-out scores.
RegionRules choose_rules(const Trainer& trainer, const TrainOptions& options, const Folds& folds, std::size_t frames) {
  const auto held_out_score = [&](const auto& model_for) {
    Counts counts;
    for (const Fold& fold : folds) {
      if (!fold.trial.stages.empty()) counts += score_examples(trainer, model_for(fold), fold.checked);
    }
    return (options.protocol == Protocol::raw ? counts.f_measure() : counts.average())
        .value_or(counts.xi().value_or(0));
  };
  RegionRules rules;
  const auto trial_with_rules = [&](const Fold& fold) {
    ModelData model = fold.trial;
    model.rules = rules;
    return model;
  };
  double after = held_out_score(trial_with_rules);
  const auto try_values = [&](float& setting, std::initializer_list<float> values) {
    constexpr double kClearGain = 0.005;
    for (const float value : values) {
      const float kept = std::exchange(setting, value);
      const double score = held_out_score(trial_with_rules);
      setting = score > after + kClearGain ? value : kept;
      after = score > after + kClearGain ? score : after;
    }
  };
  try_values(rules.border_share, {0.9F, 0.8F, 0.7F, 0.6F, 0.5F});
  try_values(rules.size_share, {0.005F, 0.01F, 0.02F, 0.05F, 0.1F, 0.2F});
  const double before = held_out_score([&](const Fold& /*fold*/) { return options.detector.model.data(); });
  report(options, fmt::format("{} on {} held-out frames: {:.3f} before, {:.3f} after; size rule {}, border rule {}",
                              options.protocol == Protocol::raw ? "F" : "Avg", frames, before, after,
                              rules.size_share > 0 ? fmt::format("{}", rules.size_share) : "off",
                              rules.border_share < 1 ? fmt::format("{}", rules.border_share) : "off"));
  if (before > after)
    report(options, "the starting model is the better one on those frames; label more frames, or keep it");
  return rules;
}

}  // namespace

Recipe recipe_for(const TrainOptions& options, std::size_t scene_count) {
  Recipe recipe{options};
  const bool is_paper = options.method == "paper";
  if (options.hidden == 0 && is_paper) recipe.options.hidden = kPaperHiddenUnits;
  if (options.samples == 0)
    recipe.options.samples = (is_paper ? 20'000 : 100'000) * static_cast<std::int64_t>(scene_count);
  if (recipe.adapts() && options.detector.model.method() != options.method) {
    throw ArgumentError(
        fmt::format("a {} model cannot start from a {} model", options.method, options.detector.model.method()));
  }
  recipe.ridges.assign(feature_sets(options.method).size(), recipe.adapts() ? kAdaptingRidge : kUncheckedRidge);
  return recipe;
}

SceneTraining train_on_examples(const Trainer& trainer, Recipe recipe, const std::vector<std::vector<Example>>& scenes,
                                const std::string& labels_name) {
  Folds folds = folds_of(trainer, recipe, scenes);
  std::vector<Example> lessons = lessons_of(folds, nullptr);
  if (const std::string lack = lack_in(trainer, recipe, lessons); !lack.empty())
    throw FileError(fmt::format("the labels in {} {}", labels_name, lack));
  const std::size_t held_out = run_trials(trainer, recipe, folds);
  if (held_out == 0)
    report(recipe.options, "there are too few labelled frames to hold any out, so the result is unchecked");
  ModelData model = fit_model(trainer, recipe, lessons);
  if (held_out > 0) model.rules = choose_rules(trainer, recipe.options, folds, held_out);
  return {std::move(model), std::move(recipe), std::move(lessons)};
}

ModelData train_on_scenes(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                          std::vector<double>& ridges) {
  const Recipe recipe = recipe_for(options, scenes.size());
  std::vector<std::vector<Example>> examples;
  for (const Scene& scene : scenes) {
    std::string note;
    examples.push_back(examples_of(scene, {options.detector, options.protocol, options.frames, options.live},
                                   kSceneExampleBytes / scenes.size(), &note));
    report(options, note);
  }
  SceneTraining training = train_on_examples(
      trainer, recipe, examples, scenes.front().labels.string() + (scenes.size() > 1 ? " and the others" : ""));
  options = training.recipe.options;
  ridges = training.recipe.ridges;
  return std::move(training.model);
}

}  // namespace shadowcut
