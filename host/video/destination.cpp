#include "host/video/destination.hpp"

#include <fmt/core.h>

#include <charconv>
#include <regex>

#include "host/files/part_file.hpp"
#include "host/video/folders.hpp"

namespace shadowcut {

namespace fs = std::filesystem;

Destination Destination::of_frames(const std::string& path) {
  const std::string ending = lower_case_ending(path);
  if (ending == ".mp4") return {Kind::mp4, path};
  if (ending == ".mkv" || PartFile::is_stream(path)) return {Kind::mkv, path};
  Destination pngs(Kind::pngs, path);
  pngs.folder_ = path;
  if (path.ends_with('/')) return pngs;
  const std::string file = fs::path(path).filename();
  std::smatch match;
  if (ending != ".png" || file.size() > NAME_MAX ||
      !std::regex_match(file, match, std::regex("(.*)%0?([0-9]?)d(.*)"))) {
    throw ArgumentError(
        fmt::format("cannot tell what to write to {}; end it in .mkv, .mp4 or / for a folder of PNGs, or name them "
                    "like bin%06d.png",
                    path));
  }
  pngs.folder_ = fs::path(path).has_parent_path() ? fs::path(path).parent_path() : ".";
  pngs.prefix_ = match[1];
  pngs.digits_ = match[2].length() == 0 ? 1 : std::stoi(match[2]);
  pngs.suffix_ = match[3];
  return pngs;
}

fs::path Destination::file(std::int64_t number) const {
  return kind_ == Kind::pngs ? folder_ / fmt::format("{}{:0{}}{}", prefix_, number, digits_, suffix_) : fs::path(name_);
}

fs::path Destination::marker() const { return folder_ / fs::path(prefix_ + "frames" + suffix_).stem(); }

bool Destination::is_unfinished() const {
  std::error_code ignored;
  return kind_ == Kind::pngs && fs::exists(PartFile::part_name(marker()), ignored);
}

std::vector<std::pair<std::int64_t, fs::path>> Destination::existing(FrameRange range) const {
  std::vector<std::pair<std::int64_t, fs::path>> files;
  std::error_code error;
  if (kind_ != Kind::pngs) {
    if (!PartFile::is_stream(name_) && fs::exists(name_, error)) files.emplace_back(range.first, name_);
    return files;
  }
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::int64_t number = 0;
    if (name.starts_with(prefix_)) std::from_chars(&name[prefix_.size()], &name[name.size()], number);
    if (range.contains(number) && file(number).filename() == name) files.emplace_back(number, entry->path());
  }
  return files;
}

}  // namespace shadowcut
