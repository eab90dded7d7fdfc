#include "host/studies/published.hpp"

#include <array>
#include <cctype>

namespace shadowcut {
namespace {

struct Published {
  const char* scene;
  /// Percent; 0 where there is none.
  double elm, convnet;
};

/// Their Highway is not CDnet's `highway`, so its name here matches no folder.
constexpr std::array<Published, 13> kPublished{{{"Campus", 87.79, 79.60},
                                                {"CAVIAR", 97.81, 88.85},
                                                {"Hallway", 96.92, 90.90},
                                                {"Laboratory", 92.72, 85.25},
                                                {"Intelligent Room", 95.95, 87.30},
                                                {"Highway (not CDnet's)", 91.45, 0},
                                                {"PeopleInShade", 98.76, 0},
                                                {"BusStation", 91.62, 0},
                                                {"Cubicle", 98.66, 0},
                                                {"Bungalows", 86.98, 0},
                                                {"Seam", 98.57, 0},
                                                {"Senoon", 98.94, 0},
                                                {"Sepm", 96.52, 0}}};

std::string bare_name(std::string_view name) {
  std::string bare;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) bare += static_cast<char>(std::tolower(c));
  }
  return bare;
}

std::optional<double> share_of(double percent) { return percent > 0 ? std::optional(percent / 100) : std::nullopt; }

}  // namespace

std::optional<double> published_average(std::string_view method, std::string_view scene) {
  for (const Published& row : kPublished) {
    if (bare_name(row.scene) != bare_name(scene)) continue;
    if (method == "paper") return share_of(row.elm);
    if (method == "convnet") return share_of(row.convnet);
  }
  return std::nullopt;
}

Table published_table() {
  Table table{.header = {"scene", "ELM", "ConvNet"}};
  for (const Published& row : kPublished)
    table.rows.push_back({row.scene, as_percent(share_of(row.elm)), as_percent(share_of(row.convnet))});
  return table;
}

}  // namespace shadowcut
