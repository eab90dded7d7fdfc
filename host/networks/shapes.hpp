// The layers of the two networks.
#pragma once

#include <vector>

#include "kernels/launches.hpp"

namespace shadowcut {

/// A convolution, or with a window of 1 a dense layer.
struct LayerWeights {
  int window = 1, inputs = 0, units = 0;
  /// For each unit, each row and column of the window, and each input.
  std::vector<float> weights{};
  std::vector<float> bias{};

  [[nodiscard]] int fan_in() const { return window * window * inputs; }
};

struct ConvnetShape {
  int patch_px = 32;
  int pool_stride = 2;
  bool sees_background = true;
  /// How much rarer shadow was than object in training. Avg weighs the two equally, so a given foreground is split
  /// as if they were equally common.
  float shadow_rarity = 1;

  [[nodiscard]] bool is_valid() const {
    return (patch_px == 20 || patch_px == 32 || patch_px == 48) && (pool_stride == 1 || pool_stride == 2);
  }
  [[nodiscard]] Volume patches(int count) const { return {count, patch_px, patch_px, sees_background ? 6 : 3}; }
};

/// Its outputs, in order.
enum PatchClass { kObjectPatch, kShadowPatch, kNeitherPatch, kPatchClasses };

inline std::vector<LayerWeights> convnet_layers(ConvnetShape shape) {
  const auto after = [&](int side) { return (side - 4 - 2) / shape.pool_stride + 1; };
  const int side = after(after(shape.patch_px));
  return {{5, shape.patches(1).channels, 20},
          {5, 20, 60},
          {1, side * side * 60, 500},
          {1, 500, 500},
          {1, 500, kPatchClasses}};
}

struct FcnLayer {
  Feed feed;
  /// It works at the size halved this many times.
  int level;
  int units;
  /// The earlier layer that a `joined` one adds.
  int skip = 0;
};

inline constexpr std::array<FcnLayer, 10> kFcnLayers{{{Feed::pixels, 0, 8},
                                                      {Feed::pooled, 1, 16},
                                                      {Feed::same, 1, 16},
                                                      {Feed::pooled, 2, 16},
                                                      {Feed::pooled, 3, 32},
                                                      {Feed::same, 3, 32},
                                                      {Feed::same, 3, 16},
                                                      {Feed::joined, 2, 16, 3},
                                                      {Feed::joined, 1, 8, 2},
                                                      {Feed::joined, 0, 8, 0}}};
/// A frame is padded with zeros to a multiple of this, so that every level halves exactly.
inline constexpr int kFcnMultiple = 8;

/// The convolutions, and then the output unit.
inline std::vector<LayerWeights> fcn_layers() {
  std::vector<LayerWeights> layers;
  layers.reserve(kFcnLayers.size() + 1);
  for (const FcnLayer& layer : kFcnLayers)
    layers.push_back({3, layers.empty() ? kFcnInputs : layers.back().units, layer.units});
  layers.push_back({1, layers.back().units, 1});
  return layers;
}

}  // namespace shadowcut
