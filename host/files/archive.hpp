// The layout that model and state files share: see docs/file-formats.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "shadowcut/error.hpp"

namespace shadowcut {

struct ArchiveKind {
  std::string_view magic;  ///< 8 bytes
  std::string_view noun;
  std::uint32_t version;
  std::size_t max_bytes;
};

struct Archive {
  nlohmann::json header;
  std::string_view payload;
};

std::string pack_archive(const ArchiveKind& kind, const nlohmann::json& header, std::string_view payload);
/// Reads a whole file, after refusing one that is past the kind's limit or of another kind. Throws FileError.
std::string read_archive(const ArchiveKind& kind, const std::filesystem::path& file);
/// The payload points into `bytes`. Throws FileError, naming `name`.
Archive unpack_archive(const ArchiveKind& kind, std::string_view bytes, const std::string& name);

[[noreturn]] void throw_damaged(const ArchiveKind& kind, const std::string& name, std::string_view cause);

/// A number of the header that must lie in a range.
template <class T>
T bounded(const nlohmann::json& object, const char* key, T low, T high) {
  const auto value = object.at(key).get<double>();
  if (!(value >= static_cast<double>(low) && value <= static_cast<double>(high)))
    throw std::range_error(std::string(key) + " is out of range");
  return static_cast<T>(value);
}

/// Calls `parse(archive)`, and reports whatever it finds missing or out of range as damage.
template <class Parse>
auto parse_archive(const ArchiveKind& kind, std::string_view bytes, const std::string& name, Parse parse) {
  try {
    return parse(unpack_archive(kind, bytes, name));
  } catch (const nlohmann::json::exception&) {
    throw_damaged(kind, name, "its header is malformed");
  } catch (const std::range_error& error) {
    throw_damaged(kind, name, error.what());
  }
}

}  // namespace shadowcut
