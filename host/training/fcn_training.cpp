#include <numbers>
#include <opencv2/core.hpp>

#include "host/training/descent.hpp"
#include "host/training/fcn_network.hpp"
#include "host/training/generator.hpp"
#include "host/training/methods.hpp"
#include "host/training/sampler.hpp"

namespace shadowcut {
namespace {

constexpr int kCropsPerStep = 10;
constexpr int kCropSide = 96;
constexpr Volume kCrops{kCropsPerStep, kCropSide, kCropSide, kFcnInputs};

using CropMaker = std::function<Example(cv::RNG)>;

struct Crops {
  std::vector<float> inputs = std::vector<float>(kCrops.size());
  /// How much each pixel counts: positive for object, negative for anything else that moved, else zero.
  std::vector<float> targets = std::vector<float>(kCrops.pixels());
};

/// A crop counts with the root of its moving area, so that small objects are not drowned by large ones.
/// In a given foreground shadow counts for more, as it is rare and Avg weighs the two classes equally.
void write_targets(const Example& crop, std::span<float> targets) {
  const float other = crop.foreground.empty() ? -1 : -3;
  int count = 0;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const std::uint8_t label = crop.labels.data[i];
    if (!is_moving(crop.frame.ptr<Pixel>()[i]) || label == kLabelUnknown || label == kLabelOutside) continue;
    targets[i] = label == kLabelObject ? 1 : other;
    ++count;
  }
  constexpr float kUsualPixels = 3000;
  const float weight = 1 / (kCropsPerStep * std::sqrt(kUsualPixels * (real(count) + 100)));
  for (float& target : targets) target *= weight;
}

/// The part of an example round one of its scored, moving pixels. Most of the rest would teach nothing.
Example busy_part(const Example& example, cv::RNG random) {
  cv::Point at;
  for (int tries = 0; tries < 200; ++tries) {
    at.x = random.uniform(0, example.frame.cols);
    at.y = random.uniform(0, example.frame.rows);
    if (is_moving(*example.frame.ptr<Pixel>(at.y, at.x)) && example.labels.at<std::uint8_t>(at) != kLabelOutside) break;
  }
  const cv::Rect part(std::clamp(at.x - kCropSide / 2, 0, example.frame.cols - kCropSide),
                      std::clamp(at.y - kCropSide / 2, 0, example.frame.rows - kCropSide), kCropSide, kCropSide);
  return {example.frame(part).clone(), example.background(part), example.labels(part).clone(), example.foreground};
}

Crops make_crops(const Trainer& trainer, Pipeline& pipeline, const CropMaker& make, std::uint64_t seed,
                 std::int64_t step) {
  std::array<Example, kCropsPerStep> made;
  trainer.workers->for_each(kCropsPerStep, [&](int i) { made[i] = make(random_for(seed, step * kCropsPerStep + i)); });
  for (Example& example : made) example.frame = with_motion(pipeline, example);
  Crops crops;
  trainer.workers->for_each(kCropsPerStep, [&](int i) {
    made[i] = busy_part(made[i], random_for(~seed, step * kCropsPerStep + i));
    const std::size_t pixels = made[i].labels.total();
    write_fcn_inputs(made[i].frame, made[i].background, !made[i].foreground.empty(), &crops.inputs[kCrops.at(i, 0, 0)]);
    write_targets(made[i], std::span(crops.targets).subspan(i * pixels, pixels));
  });
  return crops;
}

/// Returns the mean cross-entropy, and turns the logits into the gradient of its weighted sum.
double cross_entropy(std::vector<float>& logits, const std::vector<float>& targets) {
  double loss = 0;
  double weights = 1e-9;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const float margin = targets[i] > 0 ? logits[i] : -logits[i];
    logits[i] = 0;
    if (targets[i] == 0) continue;
    const float odds = std::exp(std::min(-margin, 80.0F));
    // Sure pixels would give denormal numbers, which are slow.
    if (odds > 1e-6F) logits[i] = -targets[i] * odds / (1 + odds);
    loss += std::abs(targets[i]) * std::log1p(odds);
    weights += std::abs(targets[i]);
  }
  return loss / weights;
}

CropMaker crop_maker(std::vector<std::vector<Example>> scenes, const TrainOptions& options) {
  if (options.general) {
    return [generator = std::make_shared<Generator>(std::move(scenes), options.shadow_pairs)](cv::RNG random) {
      return generator->make(random);
    };
  }
  return [scenes = std::move(scenes)](cv::RNG random) {
    const std::vector<Example>& scene = scenes[random(scenes.size())];
    const Example& example = scene[random(scene.size())];
    return varied_crop(example, random);
  };
}

}  // namespace

ModelData train_fcn(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options) {
  if (options.samples == 0) options.samples = options.general ? 80'000 : 2'400;
  if (options.learning_rate == 0) options.learning_rate = options.general ? 0.006F : 0.0003F;
  ModelData model{.method = "fcn", .layers = fcn_layers()};
  if (options.general) {
    draw_weights(model.layers, 1, random_for(~options.seed, 0));
  } else {
    model = (options.detector.model.method() == "fcn" ? options.detector.model : Model::open("fcn")).data();
  }
  std::vector<std::vector<Example>> fitted =
      options.general ? general_examples(trainer, scenes, options) : scene_examples(scenes, options);
  check_classes(fitted, scenes, options.protocol == Protocol::given && !options.general);
  std::vector<std::vector<Example>> held(fitted.size());
  std::ranges::transform(fitted, held.begin(), hold_out);
  const CropMaker make = crop_maker(std::move(fitted), options);

  Pipeline pipeline = trainer.pipeline({"fcn"});
  const std::int64_t steps = (options.samples + kCropsPerStep - 1) / kCropsPerStep;
  const CropMaker make_held = crop_maker(std::move(held), {});
  std::vector<Crops> checks(std::clamp<std::int64_t>(steps / 40, 1, 32));
  for (std::int64_t i = 0; i < std::ssize(checks); ++i)
    checks[i] = make_crops(trainer, pipeline, make_held, ~options.seed, i + 1);

  FcnNetwork network(*trainer.device, *trainer.algebra, model.layers, options.general);
  const auto step = [&](std::int64_t index) {
    const Crops crops = make_crops(trainer, pipeline, make, options.seed, index);
    std::vector<float> values = network.forward(crops.inputs, kCrops);
    const double loss = cross_entropy(values, crops.targets);
    network.backward(values);
    const double done = (static_cast<double>(index) + 0.5) / static_cast<double>(steps);
    constexpr double kWarmUp = 0.03;
    network.step(options.learning_rate *
                 static_cast<float>(std::min(done / kWarmUp, 0.5 + 0.5 * std::cos(std::numbers::pi * done))));
    return loss;
  };
  const auto held_out_loss = [&](const std::vector<LayerWeights>& weights) {
    FcnNetwork saved(*trainer.device, *trainer.algebra, weights, false);
    double loss = 0;
    for (const Crops& crops : checks) {
      std::vector<float> logits = saved.forward(crops.inputs, kCrops);
      loss += cross_entropy(logits, crops.targets) / static_cast<double>(checks.size());
    }
    return loss;
  };
  model.layers = descend({steps, step, [&] { return network.weights(); }, held_out_loss}, options);
  return model;
}

}  // namespace shadowcut
