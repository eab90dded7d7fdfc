#pragma once

#include <string>
#include <variant>
#include <vector>

namespace shadowcut::bench {

/// Nothing, a text, or a number.
using Cell = std::variant<std::monostate, std::string, double>;

struct Column {
  std::string key, heading;
  int decimals = 0;
};

struct Table {
  std::string key, title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  /// The path of the video that was timed, if any.
  std::string video{};
};

/// As Markdown that also reads well on a terminal.
std::string as_text(const Table& table);
std::string as_json(const std::vector<Table>& tables);

}  // namespace shadowcut::bench
