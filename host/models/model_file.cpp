#include "host/models/model_file.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/features/settings.hpp"

namespace shadowcut {
namespace {

using nlohmann::json;

json feature_settings() {
  return {{"ratio_cap", kRatioCap},
          {"ncc_window", kNccWindow},
          {"gabor_window", kGaborWindow},
          {"gabor_sigma", kGaborSigma},
          {"gabor_frequency", kGaborFrequency},
          {"mlbp_neighbours", kMlbpNeighbours},
          {"mlbp_radius", kMlbpRadius},
          {"mlbp_delta", kMlbpDelta},
          {"mlbp_window", kMlbpWindow},
          {"log_offset", kLogOffset},
          {"score_cap", kScoreCap},
          {"activation", "relu"}};
}

/// Calls `visit(values, count)` for each of an ELM's arrays, in the file's order.
template <class AnyElm, class Visit>
void visit_arrays(AnyElm& elm, Visit visit) {
  visit(elm.mean, elm.inputs);
  visit(elm.deviation, elm.inputs);
  visit(elm.weights, elm.hidden * elm.inputs);
  visit(elm.bias, elm.hidden);
  visit(elm.output, elm.hidden + 1);
}

template <class Layer, class Visit>
void visit_layer(Layer& layer, Visit visit) {
  visit(layer.weights, layer.units * layer.fan_in());
  visit(layer.bias, layer.units);
}

json layers_json(const std::vector<LayerWeights>& layers) {
  json list = json::array();
  for (const LayerWeights& layer : layers)
    list.push_back({{"window", layer.window}, {"inputs", layer.inputs}, {"units", layer.units}});
  return list;
}

void parse_layers(const json& header, ModelData& model) {
  if (model.method == "convnet") {
    const json& shape = header.at("convnet");
    model.convnet = {bounded(shape, "patch", 0, 100), bounded(shape, "pool_stride", 0, 100),
                     shape.at("background").get<bool>(), bounded(shape, "shadow_rarity", 1e-9F, 1e9F)};
    if (!model.convnet.is_valid()) throw std::range_error("its patch size or pooling stride is unknown");
  }
  model.layers = model.method == "fcn" ? fcn_layers() : convnet_layers(model.convnet);
  if (header.at("layers") != layers_json(model.layers)) throw std::range_error("its layers are not its method's");
}

void take_floats(std::string_view& payload, std::vector<float>& values, int count) {
  const std::size_t bytes = count * sizeof(float);
  if (payload.size() < bytes) throw std::range_error("weights are missing");
  values.resize(count);
  std::memcpy(values.data(), payload.data(), bytes);
  payload.remove_prefix(bytes);
  constexpr float kLargestWeight = 1e6F;
  if (!std::ranges::all_of(values, [](float value) { return std::abs(value) <= kLargestWeight; }))
    throw std::range_error("a weight is out of range");
}

ModelData parse_model(Archive archive) {
  const json& header = archive.header;
  ModelData model;
  model.method = header.at("method").get<std::string>();
  const std::vector<FeatureSet> sets = feature_sets(model.method);
  if (std::ranges::count(kMethods, model.method) == 0) throw std::range_error("its method is unknown to this version");
  if (header.at("features") != feature_settings())
    throw std::range_error("its feature settings are not the ones built in");
  if (header.at("stages").size() != sets.size()) throw std::range_error("it has the wrong number of stages");
  const auto take = [&](std::vector<float>& values, int count) { take_floats(archive.payload, values, count); };
  if (sets.empty()) parse_layers(header, model);
  for (LayerWeights& layer : model.layers) visit_layer(layer, take);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const json& stage = header.at("stages").at(i);
    Elm& elm = model.stages.emplace_back();
    elm.inputs = bounded(stage, "inputs", feature_count(sets[i]), feature_count(sets[i]));
    elm.hidden = bounded(stage, "hidden", 1, kMaxHiddenUnits);
    visit_arrays(elm, take);
    if (std::ranges::min(elm.deviation) < 1e-6F) throw std::range_error("a deviation is not positive");
  }
  if (!archive.payload.empty()) throw std::range_error("it has too many weights");
  model.rules = {bounded(header.at("rules"), "size_share", 0.0F, 1.0F),
                 bounded(header.at("rules"), "border_share", 0.0F, 1.0F)};
  model.scenes = header.at("scenes").get<std::vector<std::string>>();
  model.training = header.at("training").dump();
  return model;
}

}  // namespace

std::vector<FeatureSet> feature_sets(std::string_view method) {
  if (method == "paper") return {FeatureSet::paper};
  if (method == "cascade") return {FeatureSet::cascade, FeatureSet::context};
  return {};
}

json model_header(const ModelData& model) {
  json stages = json::array();
  for (const Elm& elm : model.stages) stages.push_back({{"inputs", elm.inputs}, {"hidden", elm.hidden}});
  json header{{"method", model.method},
              {"features", feature_settings()},
              {"stages", stages},
              {"rules", {{"size_share", model.rules.size_share}, {"border_share", model.rules.border_share}}},
              {"scenes", model.scenes},
              {"training", json::parse(model.training)}};
  if (!model.layers.empty()) header["layers"] = layers_json(model.layers);
  const ConvnetShape& shape = model.convnet;
  if (model.method == "convnet")
    header["convnet"] = {{"patch", shape.patch_px},
                         {"pool_stride", shape.pool_stride},
                         {"background", shape.sees_background},
                         {"shadow_rarity", shape.shadow_rarity}};
  return header;
}

std::string encode_model(const ModelData& model) {
  std::string payload;
  const auto put = [&](const std::vector<float>& values, int count) {
    payload.append(reinterpret_cast<const char*>(values.data()), count * sizeof(float));
  };
  for (const LayerWeights& layer : model.layers) visit_layer(layer, put);
  for (const Elm& elm : model.stages) visit_arrays(elm, put);
  return pack_archive(kModelFile, model_header(model), payload);
}

ModelData decode_model(std::string_view bytes, const std::string& name) {
  return parse_archive(kModelFile, bytes, name, parse_model);
}

}  // namespace shadowcut
