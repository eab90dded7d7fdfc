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
/// Not chosen, as frames from the labelled part of a clip cannot tell what the starting model's knowledge of other
/// shadows and objects is worth: they always favour forgetting it.
constexpr double kAdaptingRidge = 0.02;
/// A frame's pixels are much alike, so with few frames the starting model keeps the weight of this many.
constexpr double kStartingModelFrames = 0.5;
constexpr double kUncheckedRidge = 1e-3;

struct Fold {
  /// What a fit learns from.
  std::vector<Example> lessons;
  /// Even spreads of those, and of the frames as they were.
  std::vector<Example> some_lessons, some_frames;
  /// Fitted to the other folds; without stages if that was not possible.
  ModelData trial;
};
using Folds = std::array<Fold, kFolds>;

std::vector<Example> some_of(const std::vector<Example>& examples) {
  std::vector<Example> some(std::min(examples.size(), kMostCheckedPerFold));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = examples[i * examples.size() / some.size()];
  return some;
}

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
    fold.some_lessons = fold.some_frames = some_of(part);
    fold.lessons = part;
    // Most of what a starting model gets wrong on raw video, such as leaves and water, belongs to its place.
    if (recipe.adapts() && recipe.options.protocol == Protocol::raw) continue;
    fold.lessons.resize(part.size() * copies);
    trainer.workers->for_each(static_cast<int>(fold.lessons.size()), [&](int i) {
      fold.lessons[i] = varied(part[i % part.size()], random_for(recipe.options.seed, ~(i * kFolds + f)));
    });
    fold.some_lessons = some_of(fold.lessons);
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
    if (fold.lessons.empty() || !lack_in(trainer, recipe, others).empty()) continue;
    Recipe own = recipe;
    own.options.samples = std::min(own.options.samples, kMostTrialSamples);
    fold.trial = fit_model(trainer, own, others, fold.lessons);
    ridges.push_back(own.ridges);
    frames += fold.some_frames.size();
  }
  for (std::size_t stage = 0; !ridges.empty() && stage < recipe.ridges.size(); ++stage) {
    std::ranges::sort(ridges, {}, [&](const std::vector<double>& chosen) { return chosen[stage]; });
    recipe.ridges[stage] = ridges[ridges.size() / 2][stage];
  }
  return frames;
}

struct HeldOutScore {
  double value = 0;
  /// Of the mean of the folds' own scores.
  double standard_error = 0;
};

HeldOutScore score_held_out(const Trainer& trainer, Protocol protocol, const Folds& folds,
                            std::vector<Example> Fold::*examples,
                            const std::function<ModelData(const Fold&)>& model_for) {
  const auto measure = [&](const Counts& c) { return protocol == Protocol::raw ? c.f_measure() : c.average(); };
  Counts all;
  std::vector<double> scores;
  for (const Fold& fold : folds) {
    if (fold.trial.stages.empty()) continue;
    const Counts counts = score_examples(trainer, model_for(fold), fold.*examples);
    all += counts;
    if (const std::optional<double> score = measure(counts)) scores.push_back(*score);
  }
  HeldOutScore score{measure(all).value_or(all.xi().value_or(0))};
  if (scores.size() > 1) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(scores, mean, deviation);
    score.standard_error = deviation[0] / std::sqrt(scores.size() - 1);
  }
  return score;
}

/// A strong rule erases whole regions of kinds that the labels may not show, such as a distant walker. So the rules are
/// tried on the varied examples, and each gets the weakest setting whose score is within a standard error of the best.
/// Reports the held-out scores.
RegionRules choose_rules(const Trainer& trainer, const TrainOptions& options, const Folds& folds, std::size_t frames) {
  RegionRules rules;
  const auto score_rules = [&](std::vector<Example> Fold::*examples) {
    return score_held_out(trainer, options.protocol, folds, examples, [&](const Fold& fold) {
      ModelData model = fold.trial;
      model.rules = rules;
      return model;
    });
  };
  HeldOutScore chosen = score_rules(&Fold::some_lessons);
  const auto choose = [&](float& setting, std::initializer_list<float> stronger) {
    constexpr double kLeastGain = 0.005;
    std::vector<std::pair<float, HeldOutScore>> tried{{setting, chosen}};
    for (const float value : stronger) {
      setting = value;
      tried.emplace_back(value, score_rules(&Fold::some_lessons));
    }
    const HeldOutScore best = std::ranges::max(tried, {}, [](const auto& one) { return one.second.value; }).second;
    std::tie(setting, chosen) = *std::ranges::find_if(tried, [&](const auto& one) {
      return one.second.value >= best.value - std::max({best.standard_error, one.second.standard_error, kLeastGain});
    });
  };
  choose(rules.size_share, {0.005F, 0.01F, 0.02F, 0.05F, 0.1F, 0.2F});
  choose(rules.border_share, {0.9F, 0.8F, 0.7F, 0.6F, 0.5F});
  const double after = score_rules(&Fold::some_frames).value;
  const double before = score_held_out(trainer, options.protocol, folds, &Fold::some_frames, [&](const Fold& /*fold*/) {
                          return options.detector.model.data();
                        }).value;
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
  recipe.ridges.assign(feature_sets(options.method).size(), kUncheckedRidge);
  return recipe;
}

SceneTraining train_on_examples(const Trainer& trainer, Recipe recipe, const std::vector<std::vector<Example>>& scenes,
                                const std::string& labels_name) {
  Folds folds = folds_of(trainer, recipe, scenes);
  std::vector<Example> lessons = lessons_of(folds, nullptr);
  if (const std::string lack = lack_in(trainer, recipe, lessons); !lack.empty())
    throw FileError(fmt::format("the labels in {} {}", labels_name, lack));
  if (recipe.adapts())
    std::ranges::fill(recipe.ridges,
                      std::max(kAdaptingRidge, kStartingModelFrames / static_cast<double>(lessons.size())));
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
  const auto examples = scene_examples(scenes, options, kSceneExampleBytes);
  SceneTraining training = train_on_examples(
      trainer, recipe, examples, scenes.front().labels.string() + (scenes.size() > 1 ? " and the others" : ""));
  options = training.recipe.options;
  ridges = training.recipe.ridges;
  return std::move(training.model);
}

}  // namespace shadowcut
