#include "bench/report.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace shadowcut::bench {

std::string as_text(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 2, "|");
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    std::vector<std::string> texts{table.columns[c].heading, ""};
    bool is_text = false;
    std::size_t width = std::max<std::size_t>(texts[0].size(), 3);
    for (const std::vector<Cell>& row : table.rows) {
      const auto* text = std::get_if<std::string>(&row[c]);
      const auto* number = std::get_if<double>(&row[c]);
      is_text = is_text || text != nullptr;
      texts.push_back(text != nullptr ? *text : "");
      if (number != nullptr) texts.back() = fmt::format("{:.{}f}", *number, table.columns[c].decimals);
      width = std::max(width, texts.back().size());
    }
    texts[1] = std::string(width - 1, '-') + (is_text ? '-' : ':');
    for (std::size_t r = 0; r < lines.size(); ++r)
      lines[r] += is_text ? fmt::format(" {:<{}} |", texts[r], width) : fmt::format(" {:>{}} |", texts[r], width);
  }
  std::string all = table.title + "\n\n";
  for (const std::string& line : lines) all += line + '\n';
  return all + '\n';
}

std::string as_json(const std::vector<Table>& tables) {
  using Json = nlohmann::ordered_json;
  Json all = Json::object();
  for (const Table& table : tables) {
    for (const std::vector<Cell>& row : table.rows) {
      Json& entry = all[table.key].emplace_back();
      if (!table.video.empty()) entry["video"] = table.video;
      for (std::size_t c = 0; c < row.size(); ++c) {
        Json& value = entry[table.columns[c].key];
        if (const auto* text = std::get_if<std::string>(&row[c])) value = *text;
        if (const auto* number = std::get_if<double>(&row[c]))
          value =
              *number == std::trunc(*number) && std::isfinite(*number) ? Json(std::llround(*number)) : Json(*number);
      }
    }
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shadowcut::bench
