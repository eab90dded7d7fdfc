#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace shadowcut {

/// A file that has `.part` in its name until `commit`, and is removed unless that or `keep_partial` comes.
/// A pipe or a device, and `-` for standard output, is written directly. Every failure is a FileError.
class PartFile {
 public:
  explicit PartFile(const std::filesystem::path& path);
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile();

  static bool is_stream(const std::filesystem::path& path);
  /// `name.part.mp4`: the ending stays, so that a stopped video still plays.
  static std::filesystem::path part_name(std::filesystem::path path);

  void write(std::string_view bytes);
  void flush();
  /// Returns the new position, or -1.
  std::int64_t seek(std::int64_t offset, int whence);
  /// A durable commit waits until the data is on the disk.
  void commit(bool durable = true);
  /// Leaves what was written under the unfinished name, and returns that name.
  std::string keep_partial();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_, target_, part_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace shadowcut
