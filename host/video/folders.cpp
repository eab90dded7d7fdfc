#include "host/video/folders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "shadowcut/video.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

constexpr std::array kImageEndings{".png",  ".jpg", ".jpeg", ".bmp", ".tif", ".tiff",
                                   ".webp", ".pbm", ".pgm",  ".ppm", ".pam", ".pnm"};
constexpr std::array kVideoEndings{".mp4",  ".m4v",  ".mov",  ".3gp",  ".mkv",  ".webm",  ".avi",  ".ts",
                                   ".mts",  ".m2ts", ".mpg",  ".mpeg", ".vob",  ".m2v",   ".flv",  ".asf",
                                   ".wmv",  ".ogv",  ".nut",  ".mxf",  ".dav",  ".dv",    ".ivf",  ".obu",
                                   ".h264", ".264",  ".h265", ".265",  ".hevc", ".mjpeg", ".mjpg", ".y4m"};
constexpr const char* kDigits = "0123456789";

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return text;
}

/// Sorts as people count: every number in the name is padded to one width.
std::string natural_key(const fs::path& path) {
  constexpr std::size_t kWidth = 24;
  std::string key = lower_case(path.stem());
  for (std::size_t at = key.find_first_of(kDigits); at != std::string::npos; at = key.find_first_of(kDigits, at)) {
    const std::size_t length = std::min(key.find_first_not_of(kDigits, at), key.size()) - at;
    key.insert(at, kWidth - std::min(length, kWidth), '0');
    at += std::max(length, kWidth);
  }
  return key;
}

/// Leaves out hidden files, and what an earlier run left unfinished or wrote by default.
std::vector<fs::path> list_files(const fs::path& folder, std::span<const char* const> endings) {
  std::vector<std::pair<std::string, fs::path>> keyed;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    const std::string stem = path.stem();
    std::error_code ignored;
    if (stem.starts_with('.') || stem.ends_with(".part") || stem.ends_with(".overlay") || entry->is_directory(ignored))
      continue;
    if (std::ranges::find(endings, lower_case_ending(path)) != endings.end())
      keyed.emplace_back(natural_key(path), path);
  }
  if (error) throw FileError(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
  std::ranges::sort(keyed);
  std::vector<fs::path> files(keyed.size());
  std::ranges::transform(keyed, files.begin(), [](auto& pair) { return std::move(pair.second); });
  return files;
}

}  // namespace

std::string lower_case_ending(const fs::path& path) { return lower_case(path.extension()); }

bool is_image_name(const fs::path& path) {
  return std::ranges::find(kImageEndings, lower_case_ending(path)) != kImageEndings.end();
}

std::vector<fs::path> list_images(const fs::path& folder) {
  std::vector<fs::path> images = list_files(folder, kImageEndings);
  // Among numbered frames, a `ROI.bmp` or a `thumbnail.jpg` is a stray.
  const auto has_no_number = [](const fs::path& path) {
    return path.stem().string().find_first_of(kDigits) == std::string::npos;
  };
  if (2 * std::ranges::count_if(images, has_no_number) < std::ssize(images)) std::erase_if(images, has_no_number);
  return images;
}

std::vector<fs::path> list_videos(const fs::path& folder) {
  std::vector<fs::path> videos = list_files(folder, kVideoEndings);
  const std::size_t images = list_images(folder).size();
  if (images <= 2 * videos.size()) return videos;  // a preview picture or two for each
  if (images >= 5 * videos.size()) return {};
  throw FileError(fmt::format("{} holds {} videos and {} images; name the videos, or move them out to read the images",
                              folder.string(), videos.size(), images));
}

}  // namespace shadowcut
