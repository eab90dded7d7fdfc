#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "shadowcut/error.hpp"

namespace shadowcut {

struct ModelData;

/// A trained classifier. It never changes, so copies are cheap and any number of detectors may share one.
class SHADOWCUT_API Model {
 public:
  /// The default built-in model, `cascade`.
  Model();
  explicit Model(std::shared_ptr<const ModelData> data);

  /// A built-in model by its name, or else the model file at that path. Throws FileError.
  static Model open(const std::string& name_or_path);
  /// Throws FileError.
  static Model load(const std::filesystem::path& file);
  static std::vector<std::string> built_in_names();

  /// Replaces `file` in one step: a process killed meanwhile leaves the old file whole. Throws FileError.
  void save(const std::filesystem::path& file) const;

  [[nodiscard]] std::string method() const;
  /// The names of the scenes that the model has learned from.
  [[nodiscard]] std::vector<std::string> trained_on() const;
  /// Every setting that the model was trained with, as JSON.
  [[nodiscard]] std::string settings() const;
  /// Opaque outside the library.
  [[nodiscard]] const ModelData& data() const { return *data_; }

 private:
  std::shared_ptr<const ModelData> data_;
};

}  // namespace shadowcut
