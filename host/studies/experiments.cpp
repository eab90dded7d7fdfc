#include "host/studies/experiments.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "host/evaluation/walk.hpp"
#include "host/opencv/mats.hpp"
#include "host/training/scene_training.hpp"

namespace shadowcut {
namespace {

struct FeatureGroup {
  const char* name;
  std::pair<int, int> features;
};

constexpr std::array<FeatureGroup, 7> kFeatureGroups{{{"none", {0, 0}},
                                                      {"colour ratios", {0, 3}},
                                                      {"lightness ratio", {3, 4}},
                                                      {"hue and saturation", {4, 7}},
                                                      {"NCC", {7, 8}},
                                                      {"Gabor", {8, 20}},
                                                      {"MLBP", {20, kPaperFeatures}}}};
constexpr std::array kHiddenSweep{8, 16, 32, 64, 128, 256, 512, 1024};
constexpr std::array kSampleSweep{200, 600, 2'000, 6'000, 20'000, 60'000, 200'000};
/// The middle of the paper's range for alpha, and its rho.
constexpr RegionRules kPaperRules{0.1F, 0.5F};

class Experiments {
 public:
  Experiments(const Scene& scene, const ReproduceOptions& options)
      : scene_(scene), options_(options), findings_{scene.name} {}

  std::optional<Findings> run() {
    if (!split()) return std::nullopt;
    const Trainer trainer(options_.detector);
    const std::vector<std::vector<Example>> examples{first_half()};
    for (const std::string& method : options_.methods) {
      TrainOptions training{.method = method,
                            .protocol = Protocol::given,
                            .frames = findings_.training,
                            .seed = options_.seed,
                            .detector = options_.detector};
      if (method != "paper" && method != "cascade") {
        add(Study::methods, method, train({scene_}, training).data());
        continue;
      }
      const SceneTraining trained = train_on_examples(trainer, recipe_for(training, 1), examples, scene_.labels);
      add_method(trained.model);
      if (method == "paper") add_variants(trainer, trained);
    }
    if (options_.log) options_.log(fmt::format("{}: trained {} models; scoring them", scene_.name, detectors_.size()));
    score_second_half();
    return findings_;
  }

 private:
  bool split() {
    std::vector<std::int64_t> frames;
    std::array<std::vector<std::int64_t>, 2> with_class;
    background_ = labelled_background(scene_, [&](const Frame& frame, const cv::Mat& labels) {
      frames.push_back(frame.number);
      if (cv::countNonZero(labels == kLabelShadow) > 0) with_class[0].push_back(frame.number);
      if (cv::countNonZero(labels == kLabelObject) > 0) with_class[1].push_back(frame.number);
    });
    findings_.test = {frames[frames.size() / 2], frames.back()};
    findings_.training = {frames.front(), findings_.test.first - 1};
    return std::ranges::all_of(with_class, [&](const std::vector<std::int64_t>& some) {
      return !some.empty() && findings_.training.contains(some.front()) && findings_.test.contains(some.back());
    });
  }

  void walk(FrameRange range, const LabelVisitor& visit) const {
    LabelReader reader(scene_, range);
    walk_frames(scene_, reader, [&](const Frame& frame, const cv::Mat& labels) {
      if (!labels.empty()) visit(frame, labels);
    });
  }

  [[nodiscard]] std::vector<Example> first_half() const {
    Detector detector(options_.detector);
    EvenSample<Example> sample;
    walk(findings_.training, [&](const Frame& frame, const cv::Mat& labels) {
      offer_example(sample, kSceneExampleBytes, Protocol::given, labels,
                    process_given(detector, frame, labels, background_, true));
    });
    return std::move(sample.items);
  }

  void add(Study study, const std::string& name, const ModelData& model) {
    Options options = options_.detector;
    options.model = Model(std::make_shared<const ModelData>(model));
    detectors_.emplace_back(options);
    findings_.all.push_back({study, name, {}});
  }

  void add_method(ModelData model) {
    add(Study::methods, model.method, model);
    const std::array<std::pair<const char*, RegionRules>, 5> variants{
        {{"rules as trained", model.rules},
         {"no rule", {}},
         {"size rule", {.size_share = kPaperRules.size_share}},
         {"border rule", {.border_share = kPaperRules.border_share}},
         {"both rules", kPaperRules}}};
    for (const auto& [name, rules] : variants) {
      model.rules = rules;
      add(Study::rules, fmt::format("{}, {}", model.method, name), model);
    }
  }

  void add_variants(const Trainer& trainer, const SceneTraining& trained) {
    std::vector<Example> lessons;
    for (std::size_t i = 0; i < trained.lessons.size(); i += kStudyStride) lessons.push_back(trained.lessons[i]);
    const auto add_fit = [&](Study study, const std::string& name, const auto& change) {
      Recipe recipe = trained.recipe;
      change(recipe);
      add(study, name, fit_model(trainer, recipe, lessons));
    };
    for (const FeatureGroup& group : kFeatureGroups)
      add_fit(Study::features, group.name, [&](Recipe& recipe) { recipe.left_out = group.features; });
    for (const int hidden : kHiddenSweep)
      add_fit(Study::hidden_units, std::to_string(hidden), [&](Recipe& recipe) { recipe.options.hidden = hidden; });
    for (const int samples : kSampleSweep)
      add_fit(Study::samples, std::to_string(samples), [&](Recipe& recipe) { recipe.options.samples = samples; });
  }

  /// Every model meets each frame, so that the frames are read once and none is kept.
  void score_second_half() {
    std::int64_t seen = 0;
    walk(findings_.test, [&](const Frame& frame, const cv::Mat& labels) {
      for (std::size_t i = 0; i < detectors_.size(); ++i) {
        Finding& finding = findings_.all[i];
        if (finding.study != Study::methods && seen % kStudyStride != 0) continue;
        finding.counts.add(process_given(detectors_[i], frame, labels, background_, false).mask.view(),
                           view_of(labels, PixelFormat::grey));
      }
      ++seen;
    });
  }

  const Scene& scene_;
  const ReproduceOptions& options_;
  cv::Mat background_;
  Findings findings_;
  /// One for each finding.
  std::vector<Detector> detectors_;
};

}  // namespace

std::optional<Findings> run_experiments(const Scene& scene, const ReproduceOptions& options) {
  return Experiments(scene, options).run();
}

}  // namespace shadowcut
