#include "host/files/archive.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <bit>
#include <cstring>
#include <fstream>

namespace shadowcut {
namespace {

static_assert(std::endian::native == std::endian::little, "files are little-endian");

constexpr std::size_t kMagicBytes = 8;
constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kPrefixBytes = kMagicBytes + 2 * kWordBytes;
constexpr std::size_t kMaxHeaderBytes = 1 << 20;
constexpr int kMaxHeaderDepth = 8;

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void append_word(std::string& bytes, std::size_t value) {
  bytes.append(reinterpret_cast<const char*>(&value), kWordBytes);
}

std::uint32_t word_at(std::string_view bytes, std::size_t at) {
  std::uint32_t value = 0;
  std::memcpy(&value, &bytes[at], kWordBytes);
  return value;
}

void check_magic(const ArchiveKind& kind, std::string_view bytes, const std::string& name) {
  if (!bytes.starts_with(kind.magic)) throw FileError(fmt::format("{} is not a shadowcut {} file", name, kind.noun));
}

}  // namespace

void throw_damaged(const ArchiveKind& kind, const std::string& name, std::string_view cause) {
  throw FileError(fmt::format("the {} file {} is damaged: {}", kind.noun, name, cause));
}

std::string pack_archive(const ArchiveKind& kind, const nlohmann::json& header, std::string_view payload) {
  const std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string bytes(kind.magic);
  append_word(bytes, kind.version);
  append_word(bytes, text.size());
  bytes.append(text).append(payload);
  append_word(bytes, checksum(bytes));
  return bytes;
}

std::string read_archive(const ArchiveKind& kind, const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  std::ifstream stream;
  if (!error) stream.open(file, std::ios::binary);
  if (!error && !stream) error.assign(errno, std::generic_category());
  if (error) throw FileError(fmt::format("cannot read the {} file {}: {}", kind.noun, file.string(), error.message()));
  std::string bytes(kMagicBytes, '\0');
  stream.read(bytes.data(), kMagicBytes);
  check_magic(kind, bytes, file.string());
  if (size > kind.max_bytes)
    throw FileError(
        fmt::format("{} is past the limit of {} MB for a {} file", file.string(), kind.max_bytes >> 20, kind.noun));
  bytes.resize(size);
  stream.seekg(0).read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

Archive unpack_archive(const ArchiveKind& kind, std::string_view bytes, const std::string& name) {
  check_magic(kind, bytes, name);
  if (bytes.size() < kPrefixBytes + kWordBytes) throw_damaged(kind, name, "it is cut short");
  const std::string_view body = bytes.substr(0, bytes.size() - kWordBytes);
  if (checksum(body) != word_at(bytes, body.size())) throw_damaged(kind, name, "its checksum does not match");
  const std::uint32_t version = word_at(bytes, kMagicBytes);
  if (version != kind.version) {
    throw FileError(fmt::format("the {} file {} has format version {}, and this shadowcut reads up to {}; upgrade it",
                                kind.noun, name, version, kind.version));
  }
  const std::size_t header_bytes = word_at(bytes, kMagicBytes + kWordBytes);
  if (header_bytes > std::min(body.size() - kPrefixBytes, kMaxHeaderBytes))
    throw_damaged(kind, name, "its header is too long");
  const auto shallow = [&](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
    if (depth > kMaxHeaderDepth) throw_damaged(kind, name, "its header is nested too deeply");
    return true;
  };
  return {nlohmann::json::parse(body.substr(kPrefixBytes, header_bytes), shallow),
          body.substr(kPrefixBytes + header_bytes)};
}

}  // namespace shadowcut
