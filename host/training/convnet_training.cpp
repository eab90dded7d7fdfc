#include <fmt/core.h>

#include <numeric>
#include <opencv2/core.hpp>

#include "host/detector/modules.hpp"
#include "host/networks/convnet.hpp"
#include "host/training/descent.hpp"
#include "host/training/methods.hpp"
#include "host/training/sampler.hpp"

namespace shadowcut {
namespace {

constexpr int kPatchesPerStep = 32;
constexpr float kMomentum = 0.9F;
constexpr float kSgdDecay = 5e-4F;
/// Inputs are levels of 0..255, so each layer starts by shrinking what it gets.
constexpr double kConvnetGain = 0.6;

struct Patch {
  cv::Mat frame, background;
  cv::Rect box;
  std::array<float, kPatchClasses> shares;
};

/// Each superpixel in which something moves, with each class's share of its scored pixels. A majority label would teach
/// nothing about the thin shadows that are never most of a superpixel.
std::vector<Patch> patches_of(const Trainer& trainer, const std::vector<Example>& examples) {
  const auto segment = SHADOWCUT_MODULE_FUNCTION("convnet", shadowcut_segment);
  Pipeline pipeline = trainer.pipeline({"convnet"});
  std::vector<Patch> patches;
  Superpixels superpixels;
  for (const Example& example : examples) {
    const cv::Mat frame = with_motion(pipeline, example);
    segment(&frame, &superpixels);
    std::vector<std::array<float, kPatchClasses>> votes(superpixels.boxes.size());
    for (std::size_t i = 0; i < frame.total(); ++i) {
      const std::array labels{kLabelObject, kLabelShadow, kLabelStatic};
      for (int c = 0; c < kPatchClasses; ++c)
        votes[superpixels.labels.ptr<int>()[i]][c] += static_cast<float>(example.labels.data[i] == labels[c]);
    }
    for (std::size_t i = 0; i < votes.size(); ++i) {
      const float scored = std::reduce(votes[i].begin(), votes[i].end());
      if (superpixels.boxes[i].empty() || scored == 0) continue;
      for (float& vote : votes[i]) vote /= scored;
      patches.push_back({example.frame, example.background, superpixels.boxes[i], votes[i]});
    }
  }
  return patches;
}

/// Returns the mean cross-entropy, and turns the outputs into its gradient.
double patch_loss(std::vector<float>& outputs, std::span<const Patch> patches) {
  softmax(outputs);
  double loss = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const float share = patches[i / kPatchClasses].shares[i % kPatchClasses];
    if (share > 0) loss -= share * std::log(outputs[i]);
    outputs[i] -= share;
  }
  // Sure patches would give denormal numbers, which are slow.
  for (float& value : outputs) value = std::abs(value) < 1e-7F ? 0 : value / static_cast<float>(patches.size());
  return loss / static_cast<double>(patches.size());
}

std::vector<float> patch_levels(ConvnetShape shape, std::span<const Patch> patches) {
  std::vector<float> levels;
  levels.reserve(shape.patches(static_cast<int>(patches.size())).size());
  for (const Patch& patch : patches) append_patch(levels, shape, patch.frame, patch.background, patch.box);
  return levels;
}

std::vector<Patch> draw_patches(const std::vector<Patch>& patches, std::size_t count, cv::RNG& random) {
  std::vector<Patch> drawn(count);
  for (Patch& patch : drawn) patch = patches[random(patches.size())];
  return drawn;
}

}  // namespace

ModelData train_convnet(const Trainer& trainer, const std::vector<Scene>& scenes, TrainOptions& options) {
  const ConvnetShape shape{options.patch_px, options.pool_stride, options.patch_background};
  if (!shape.is_valid())
    throw ArgumentError("convnet's patches are 20, 32 or 48 pixels wide, and its pooling has a stride of 1 or 2");
  if (options.general) throw ArgumentError("convnet learns from real shadow labels, and has no general recipe");
  if (options.samples == 0) options.samples = 960'000;
  if (options.learning_rate == 0) options.learning_rate = 1e-4F;

  std::vector<std::vector<Example>> examples = scene_examples(scenes, options);
  check_classes(examples, scenes, true);
  std::vector<Patch> fitted;
  std::vector<Patch> held;
  for (std::vector<Example>& scene : examples) {
    std::ranges::move(patches_of(trainer, hold_out(scene)), std::back_inserter(held));
    std::ranges::move(patches_of(trainer, scene), std::back_inserter(fitted));
  }
  if (fitted.empty() || held.empty())
    throw FileError(scenes.front().labels.string() + " has too few frames in which something moves");
  report(options, fmt::format("{} superpixels to learn from, and {} held out", fitted.size(), held.size()));
  cv::RNG random = random_for(options.seed, 0);
  constexpr std::size_t kMostHeld = 2048;
  if (held.size() > kMostHeld) held = draw_patches(held, kMostHeld, random);
  const auto mean = static_cast<float>(cv::mean(patch_levels(shape, draw_patches(fitted, 512, random)))[0]);

  ModelData model{.method = "convnet", .layers = convnet_layers(shape), .convnet = shape};
  // Avg weighs the two classes' pixels equally, so pixels are counted, and not patches.
  const auto count = [&](std::uint8_t label) {
    double pixels = 1;
    for (const std::vector<Example>& scene : examples) {
      for (const Example& example : scene) pixels += cv::countNonZero(example.labels == label);
    }
    return pixels;
  };
  model.convnet.shadow_rarity = static_cast<float>(count(kLabelObject) / count(kLabelShadow));
  draw_weights(model.layers, kConvnetGain, random_for(options.seed, 1));
  Convnet network(*trainer.device, *trainer.algebra, shape, model.layers);
  const auto step = [&](std::int64_t /*index*/) {
    const std::vector<Patch> batch = draw_patches(fitted, kPatchesPerStep, random);
    std::vector<float> values = patch_levels(shape, batch);
    for (float& level : values) level -= mean;
    // Half of the patches are mirrored, as a few scenes show shadows on one side only.
    const Volume half = shape.patches(kPatchesPerStep / 2);
    const cv::Mat mirrored(half.images * half.height, half.width, CV_32FC(half.channels), values.data());
    cv::flip(mirrored, mirrored, 1);
    values = network.forward(values, random() | 1U);
    const double loss = patch_loss(values, batch);
    network.backward(values);
    for (Convolution& layer : network.layers) {
      layer.weights.sgd_step(options.learning_rate, kMomentum, kSgdDecay);
      layer.bias.sgd_step(options.learning_rate, kMomentum, 0);
    }
    return loss;
  };
  // The first layer's biases take the mean over, so that a saved net takes plain levels.
  const auto weights = [&] {
    std::vector<LayerWeights> layers(network.layers.size());
    std::ranges::transform(network.layers, layers.begin(), &Convolution::read);
    for (std::size_t i = 0; i < layers[0].weights.size(); ++i)
      layers[0].bias[i / layers[0].fan_in()] -= mean * layers[0].weights[i];
    return layers;
  };
  const auto held_out_loss = [&](const std::vector<LayerWeights>& layers) {
    Convnet saved(*trainer.device, *trainer.algebra, shape, layers);
    std::vector<float> outputs;
    for (std::size_t first = 0; first < held.size(); first += kPatchesPerStep) {
      const std::span batch =
          std::span(held).subspan(first, std::min<std::size_t>(kPatchesPerStep, held.size() - first));
      std::ranges::copy(saved.forward(patch_levels(shape, batch)), std::back_inserter(outputs));
    }
    return patch_loss(outputs, held);
  };
  model.layers =
      descend({(options.samples + kPatchesPerStep - 1) / kPatchesPerStep, step, weights, held_out_loss}, options);
  return model;
}

}  // namespace shadowcut
