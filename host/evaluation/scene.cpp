#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "host/evaluation/scene.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) throw FileError(fmt::format("cannot read the scene folder {}: {}", folder.string(), error.message()));
  std::ranges::sort(entries);
  return entries;
}

/// The one entry whose whole name matches, in any case; empty if there is none.
fs::path entry_named(const std::vector<fs::path>& entries, const char* pattern) {
  const std::regex wanted(pattern, std::regex::icase);
  fs::path found;
  for (const fs::path& entry : entries) {
    if (!std::regex_match(entry.filename().string(), wanted)) continue;
    if (!found.empty())
      throw FileError(
          fmt::format("{} and {} are both there; a scene has only one of them", found.string(), entry.string()));
    found = entry;
  }
  return found;
}

FrameRange read_scored_range(const fs::path& file) {
  constexpr std::size_t kMostBytes = 4096;
  std::string text(kMostBytes, '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(stream.read(text.data(), kMostBytes).gcount());
  return parse_scored_range(text, file.string());
}

void collect_scenes(const fs::path& folder, const std::string& category, int depth, std::vector<Scene>& scenes) {
  const std::vector<fs::path> entries = entries_of(folder);
  Scene scene{fs::weakly_canonical(folder).filename(),   category,
              entry_named(entries, R"(input(\.\w+)?)"),  entry_named(entries, R"(groundtruth(\.\w+)?)"),
              entry_named(entries, R"(roi\.(bmp|png))"), {}};
  if (scene.input.empty() != scene.labels.empty())
    throw FileError(
        fmt::format("the scene {} has no {}", folder.string(), scene.input.empty() ? "input" : "groundtruth"));
  if (!scene.input.empty()) {
    if (const fs::path range = entry_named(entries, R"(temporalroi(\.txt)+)"); !range.empty())
      scene.scored = read_scored_range(range);
    scenes.push_back(std::move(scene));
    return;
  }
  for (const fs::path& entry : entries) {
    std::error_code ignored;
    if (depth == 2 || !fs::is_directory(entry, ignored) || entry.filename().string().starts_with('.')) continue;
    collect_scenes(entry, depth == 1 ? folder.filename().string() : "", depth + 1, scenes);
  }
}

}  // namespace

FrameRange parse_scored_range(std::string text, const std::string& name) {
  // Only the digits matter, and they are the same bytes in every encoding once UTF-16's zeros are gone.
  std::erase(text, '\0');
  std::smatch match;
  if (!std::regex_match(text, match, std::regex(R"([^\d-]*(\d{1,15})[^\d.]+(\d{1,15})\D*)"))) {
    throw FileError(name + " must hold two whole numbers, the first and the last scored frame, such as 470 1700");
  }
  const FrameRange range{std::stoll(match[1]), std::stoll(match[2])};
  if (range.first < 1 || range.last < range.first)
    throw FileError(
        fmt::format("{} says frames {} to {}, but frames count upwards from 1", name, range.first, range.last));
  return range;
}

std::vector<Scene> find_scenes(const fs::path& folder) {
  std::vector<Scene> scenes;
  collect_scenes(folder, "", 0, scenes);
  if (scenes.empty())
    throw FileError(folder.string() + " holds no scene: a scene is a folder with `input` and `groundtruth`");
  return scenes;
}

}  // namespace shadowcut
