#include "host/files/part_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "shadowcut/error.hpp"

namespace shadowcut {

namespace fs = std::filesystem;

bool PartFile::is_stream(const fs::path& path) {
  std::error_code ignored;
  return path == "-" || fs::is_other(path, ignored);
}

fs::path PartFile::part_name(fs::path path) { return path.replace_extension(".part" + path.extension().string()); }

PartFile::PartFile(const fs::path& path) : path_(path), file_(nullptr, std::fclose) {
  if (path == "-") {
    file_ = {stdout, std::fflush};
    path_ = "standard output";
    return;
  }
  if (is_stream(path)) {
    file_.reset(std::fopen(path.c_str(), "wbe"));
    if (!file_) fail();
    return;
  }
  std::error_code error;
  target_ = fs::weakly_canonical(path, error);  // a link keeps pointing at the new file
  if (!error && target_.has_parent_path()) fs::create_directories(target_.parent_path(), error);
  if (!error && fs::is_directory(fs::status(target_))) error = std::make_error_code(std::errc::is_a_directory);
  if (error) throw FileError(fmt::format("cannot write {}: {}", path.string(), error.message()));
  part_ = part_name(target_);
  constexpr mode_t kReadAndWrite = 0666;
  const int file = open(part_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, kReadAndWrite);
  if (file >= 0) file_.reset(fdopen(file, "wb"));
  if (!file_) fail();
  // Two runs that wrote one file at once would leave a mixture that passes for complete.
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw FileError(fmt::format("cannot write {}: it is being written already", path.string()));
  if (fs::file_size(part_) > 0) fs::resize_file(part_, 0);
}

PartFile::~PartFile() {
  std::error_code ignored;
  if (!part_.empty()) fs::remove(part_, ignored);
}

void PartFile::fail() const {
  throw FileError(fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
}

void PartFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void PartFile::flush() {
  if (std::fflush(file_.get()) != 0) fail();
}

std::int64_t PartFile::seek(std::int64_t offset, int whence) {
  flush();
  return fseeko(file_.get(), offset, whence) == 0 ? ftello(file_.get()) : -1;
}

void PartFile::commit(bool durable) {
  flush();
  if (part_.empty()) return;
  if (durable && fsync(fileno(file_.get())) != 0) fail();
  // The copy holds the lock until the file has its name.
  const decltype(file_) lock(fdopen(dup(fileno(file_.get())), "wb"), std::fclose);
  if (std::fclose(file_.release()) != 0 || std::rename(part_.c_str(), target_.c_str()) != 0) fail();
  part_.clear();
}

std::string PartFile::keep_partial() {
  file_.reset();
  return part_.empty() ? path_ : std::exchange(part_, {});
}

void write_file(const fs::path& path, std::string_view bytes) {
  PartFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace shadowcut
