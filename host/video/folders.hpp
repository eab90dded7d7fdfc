#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace shadowcut {

/// The recordings that a folder stands for, in natural order; none if it is a folder of frames. Throws FileError.
std::vector<std::filesystem::path> list_videos(const std::filesystem::path& folder);

bool is_image_name(const std::filesystem::path& path);

/// With its dot.
std::string lower_case_ending(const std::filesystem::path& path);

}  // namespace shadowcut
