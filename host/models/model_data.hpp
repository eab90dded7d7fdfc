#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/networks/shapes.hpp"
#include "host/regions/rules.hpp"
#include "kernels/device.hpp"

namespace shadowcut {

inline constexpr int kMaxHiddenUnits = 4096;

struct ModelData {
  std::string method;
  /// One for `paper`, two for `cascade`.
  std::vector<Elm> stages;
  RegionRules rules;
  std::vector<std::string> scenes;
  /// The training settings, as a JSON object.
  std::string training = "{}";
  /// For `convnet` and `fcn`, in place of the stages.
  std::vector<LayerWeights> layers{};
  ConvnetShape convnet{};
};

inline constexpr std::array<std::string_view, 4> kMethods{"paper", "cascade", "convnet", "fcn"};

/// What each of a method's ELMs takes. Empty for a network.
std::vector<FeatureSet> feature_sets(std::string_view method);

std::string encode_model(const ModelData& model);
/// Throws FileError, naming `name`.
ModelData decode_model(std::string_view bytes, const std::string& name);

struct BuiltInModel {
  std::string_view name, bytes;
};
/// The default comes first. Defined in a file that the build generates.
std::vector<BuiltInModel> built_in_models();

}  // namespace shadowcut
