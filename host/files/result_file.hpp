#pragma once

#include <string>

#include "host/files/part_file.hpp"
#include "shadowcut/error.hpp"

namespace shadowcut {

/// Throws now what writing a file would throw after long work. A pipe's reader would take a trial for the end.
inline void check_writable(const std::filesystem::path& path) {
  if (!PartFile::is_stream(path)) PartFile{path};
}

/// The same for a file of results, which replaces only one of its own kind. An empty path passes.
inline void check_result_file(const std::filesystem::path& path, const std::string& ending) {
  if (path.empty()) return;
  if (path.extension() != ending && is_regular_file(path) && !is_empty(path))
    throw FileError(path.string() + " exists and is not a " + ending + " file; name another");
  check_writable(path);
}

}  // namespace shadowcut
