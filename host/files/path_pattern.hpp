#pragma once

#include <algorithm>
#include <array>
#include <string>

namespace shadowcut {

/// The pattern with `name` for each `{}` and `folder` for each `{dir}`. Braces in those two stay as they are.
inline std::string filled_in(std::string_view pattern, std::string_view name, std::string_view folder) {
  const std::array<std::pair<std::string_view, std::string_view>, 2> fields{{{"{}", name}, {"{dir}", folder}}};
  std::string path;
  while (!pattern.empty()) {
    const auto* field = std::ranges::find_if(fields, [&](const auto& f) { return pattern.starts_with(f.first); });
    path += field == fields.end() ? pattern.substr(0, 1) : field->second;
    pattern.remove_prefix(field == fields.end() ? 1 : field->first.size());
  }
  return path;
}

}  // namespace shadowcut
