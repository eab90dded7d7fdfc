#include "shadowcut/model.hpp"

#include "host/files/part_file.hpp"
#include "host/models/model_file.hpp"
#include "shadowcut/error.hpp"

namespace shadowcut {
namespace {

Model decoded(std::string_view bytes, const std::string& name) {
  return Model(std::make_shared<const ModelData>(decode_model(bytes, name)));
}

}  // namespace

Model::Model() : Model(open(built_in_names().front())) {}

Model::Model(std::shared_ptr<const ModelData> data) : data_(std::move(data)) {}

Model Model::open(const std::string& name_or_path) {
  for (const BuiltInModel& model : built_in_models()) {
    if (model.name == name_or_path) return decoded(model.bytes, name_or_path);
  }
  if (name_or_path == "convnet" && !std::filesystem::exists(name_or_path))
    throw FileError("convnet has no built-in weights; train it, and name the model's file");
  return load(name_or_path);
}

Model Model::load(const std::filesystem::path& file) { return decoded(read_archive(kModelFile, file), file.string()); }

std::vector<std::string> Model::built_in_names() {
  std::vector<std::string> names;
  for (const BuiltInModel& model : built_in_models()) names.emplace_back(model.name);
  return names;
}

void Model::save(const std::filesystem::path& file) const { write_file(file, encode_model(*data_)); }

std::string Model::method() const { return data_->method; }

std::vector<std::string> Model::trained_on() const { return data_->scenes; }

std::string Model::settings() const {
  return model_header(*data_).dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace shadowcut
