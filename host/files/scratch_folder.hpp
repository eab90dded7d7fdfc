#pragma once

#include <cstdlib>
#include <filesystem>

#include "shadowcut/error.hpp"

namespace shadowcut {

/// A new temporary folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "shadowcut-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw FileError("cannot make the temporary folder " + name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace shadowcut
