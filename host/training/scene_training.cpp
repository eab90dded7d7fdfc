// Training for one camera, in closed form.
#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "host/opencv/mats.hpp"
#include "host/training/methods.hpp"
#include "host/training/tuning.hpp"

namespace shadowcut {
namespace {

constexpr std::size_t kExampleBytes = std::size_t{200} << 20;
/// Ridges, for each sample.
constexpr std::array kRidges{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1};
constexpr double kAdaptingRidge = 1e-3;
constexpr int kNewtonSteps = 3;

class SceneTraining {
 public:
  SceneTraining(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options)
      : trainer_(trainer), options_(options) {
    const bool is_paper = options.method == "paper";
    if (options.hidden == 0 && is_paper) options.hidden = kPaperHiddenUnits;
    if (options.samples == 0) options.samples = (is_paper ? 20'000 : 100'000) * std::ssize(scenes);
    if (options.hidden == 0 && options.detector.model.method() != options.method) {
      throw ArgumentError(
          fmt::format("a {} model cannot start from a {} model", options.method, options.detector.model.method()));
    }
    for (const Scene& scene : scenes) read(scene, kExampleBytes / scenes.size());
    Pipeline pipeline = trainer.pipeline({options.method, {}, {}, {}});
    pixels_ = count_pixels(pipeline, Examples::of(all_));
    const bool has_shadows =
        std::ranges::any_of(all_, [](const Example& e) { return cv::countNonZero(e.labels == kLabelShadow) > 0; });
    const std::string labels = scenes.front().labels.string() + (scenes.size() > 1 ? " and the others" : "");
    if (pixels_[1] == 0)
      throw FileError(fmt::format("the labels in {} mark no moving object; training needs two classes", labels));
    if (pixels_[0] == 0 || (is_paper && !has_shadows)) {
      throw FileError(fmt::format(
          "the labels in {} mark no shadow; training needs two classes (cascade on raw video takes objects alone)",
          labels));
    }
  }

  ModelData run(std::vector<double>& ridges) {
    // Whatever is chosen, is chosen on frames that the fit has not seen. The model itself then learns from all.
    const bool validates = !held_out_.empty() && has_both_classes(fitted_);
    RegionRules rules;
    ridges.assign(feature_sets(options_.method).size(), options_.hidden == 0 ? kAdaptingRidge : kRidges[2]);
    if (validates) {
      ModelData trial = fit(fitted_, ridges, true);
      const double after = choose_rules(trial);
      const double before = held_out_score(options_.detector.model.data());
      rules = trial.rules;
      report(options_,
             fmt::format("{} on {} held-out frames: {:.3f} before, {:.3f} after; size rule {}, border rule {}",
                         options_.protocol == Protocol::raw ? "F" : "Avg", held_out_.size(), before, after,
                         rules.size_share > 0 ? fmt::format("{}", rules.size_share) : "off",
                         rules.border_share < 1 ? fmt::format("{}", rules.border_share) : "off"));
      if (before > after)
        report(options_, "the starting model is the better one on those frames; label more frames, or keep it");
    } else {
      report(options_, "there are too few labelled frames to hold any out, so the result is unchecked");
    }
    ModelData model = fit(all_, ridges, false);
    model.rules = rules;
    return model;
  }

 private:
  void read(const Scene& scene, std::size_t most_bytes) {
    EvaluateOptions walk;
    walk.detector = options_.detector;
    walk.protocol = options_.protocol;
    walk.frames = options_.frames;
    std::string note;
    const std::vector<Example> examples = examples_of(scene, walk, most_bytes, &note);
    report(options_, note);
    // Two stretches are held out, as neighbouring frames are too alike to check one another.
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const bool is_held =
          examples.size() < 10 ? examples.size() > 2 && i == examples.size() / 2 : i * 10 / examples.size() % 5 == 2;
      (is_held ? held_out_ : fitted_).push_back(examples[i]);
      all_.push_back(examples[i]);
    }
  }

  [[nodiscard]] bool has_both_classes(const std::vector<Example>& examples) const {
    Pipeline pipeline = trainer_.pipeline({options_.method, {}, {}, {}});
    return std::ranges::min(count_pixels(pipeline, Examples::of(examples))) > 0;
  }

  /// Avg weighs the classes equally, and so does the paper's sampling. F counts pixels as they come.
  void draw(const ModelData& model, std::size_t stage, const std::vector<Example>& examples,
            const std::function<void(Samples&)>& take) const {
    const bool balanced = options_.protocol == Protocol::given || options_.method == "paper";
    const auto rate = [&](int c) {
      return static_cast<double>(options_.samples) /
             static_cast<double>(balanced ? 2 * pixels_[c] : pixels_[0] + pixels_[1]);
    };
    draw_samples(
        trainer_, model, stage, Examples::of(examples),
        [&](auto /*sizes*/) {
          return std::array{rate(0), rate(1)};
        },
        options_.seed, take);
  }

  /// With `near_margin`, only the samples that the ELM is not yet sure of.
  [[nodiscard]] NormalEquations equations(const ModelData& model, const Elm& elm, const std::vector<Example>& examples,
                                          bool near_margin) const {
    NormalEquations sums(*trainer_.device, *trainer_.algebra, elm);
    ElmNetwork network(*trainer_.device, *trainer_.algebra, elm);
    draw(model, model.stages.size(), examples, [&](Samples& samples) {
      standardise(samples, elm);
      if (near_margin) samples = network.within_margin(samples);
      sums.add(samples);
    });
    return sums;
  }

  [[nodiscard]] Elm fit_random(const ModelData& model, const std::vector<Example>& examples, double& ridge,
                               bool chooses_ridge) const {
    Moments moments;
    draw(model, model.stages.size(), examples, [&](const Samples& samples) { moments.add(samples); });
    Elm elm = moments.random_elm(options_.hidden, random_for(~options_.seed, model.stages.size()));
    const NormalEquations sums = equations(model, elm, examples, false);
    if (chooses_ridge) {
      const NormalEquations check = equations(model, elm, held_out_, false);
      if (check.count() > 0)
        ridge =
            std::ranges::min(kRidges, {}, [&](double r) { return check.squared_error(sums.solve(r * sums.count())); });
    }
    elm.output = sums.solve(ridge * sums.count());
    return elm;
  }

  [[nodiscard]] Elm adapt(const ModelData& model, const std::vector<Example>& examples, double ridge) const {
    const Elm& start = options_.detector.model.data().stages[model.stages.size()];
    Elm elm = start;
    for (int step = 0; step < kNewtonSteps; ++step) {
      elm.output =
          equations(model, elm, examples, true).solve(ridge * static_cast<double>(options_.samples), start.output);
    }
    return elm;
  }

  [[nodiscard]] ModelData fit(const std::vector<Example>& examples, std::vector<double>& ridges,
                              bool chooses_ridges) const {
    ModelData model{options_.method,
                    {},
                    {},
                    options_.hidden == 0 ? options_.detector.model.trained_on() : std::vector<std::string>{}};
    for (double& ridge : ridges)
      model.stages.push_back(options_.hidden == 0 ? adapt(model, examples, ridge)
                                                  : fit_random(model, examples, ridge, chooses_ridges));
    return model;
  }

  [[nodiscard]] double held_out_score(const ModelData& model) const {
    Pipeline pipeline = trainer_.pipeline(model);
    Counts counts;
    for (const Example& example : held_out_) {
      Loans loans(pipeline.device(), pipeline.pool());
      Task task = task_for(example, loans);
      const cv::Mat mask(example.labels.size(), CV_8U);
      task.mask = loans.canvas(view_of(mask, PixelFormat::grey));
      pipeline.run({&task, 1});
      loans.deliver();
      counts.add(view_of(mask, PixelFormat::grey), view_of(example.labels, PixelFormat::grey));
    }
    return (options_.protocol == Protocol::raw ? counts.f_measure() : counts.average())
        .value_or(counts.xi().value_or(0));
  }

  /// Each rule starts off, and is turned on only where it clearly gains. Returns the held-out score.
  double choose_rules(ModelData& model) const {
    constexpr double kClearGain = 0.005;
    double best = held_out_score(model);
    const auto try_values = [&](float& setting, std::initializer_list<float> values) {
      for (const float value : values) {
        const float before = std::exchange(setting, value);
        const double score = held_out_score(model);
        setting = score > best + kClearGain ? value : before;
        best = score > best + kClearGain ? score : best;
      }
    };
    try_values(model.rules.border_share, {0.9F, 0.8F, 0.7F, 0.6F, 0.5F});
    try_values(model.rules.size_share, {0.005F, 0.01F, 0.02F, 0.05F, 0.1F, 0.2F});
    return best;
  }

  const Trainer& trainer_;
  const TrainOptions& options_;
  std::vector<Example> all_, fitted_, held_out_;
  std::array<std::int64_t, 2> pixels_{};
};

}  // namespace

ModelData train_on_scenes(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options,
                          std::vector<double>& ridges) {
  return SceneTraining(trainer, scenes, options).run(ridges);
}

}  // namespace shadowcut
