// Tables, charts and HTML pages. Every argument is plain text unless its name says HTML.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shadowcut {

std::string escaped(std::string_view text);
/// `<tag>text</tag>`.
std::string element(std::string_view tag, std::string_view text);
/// A whole page, which loads nothing and runs no script.
std::string html_page(std::string_view title, std::string_view body_html);
/// A colour's sample and its meaning, for a legend.
std::string legend_key(std::string_view colour, std::string_view meaning);

/// Both give a dash for an unknown value.
std::string as_percent(std::optional<double> share);
std::string as_share(std::optional<double> share);

/// The first column holds names, and the others numbers.
struct Table {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  /// How many of the last rows sum up the others.
  std::size_t summary_rows = 0;
  std::string note;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string html() const;
};

struct Chart {
  struct Line {
    std::string name;
    /// A point without a value leaves a gap.
    std::vector<std::pair<double, std::optional<double>>> points;
  };

  std::string x_label, y_label;
  std::vector<Line> lines;
  /// A logarithmic x axis, with a tick at each point of the first line.
  bool logarithmic = false;
  /// Without it, the y axis fits the points.
  std::optional<std::pair<double, double>> y_range;

  /// Inline SVG, and a legend of the lines that have a name.
  [[nodiscard]] std::string html() const;
};

}  // namespace shadowcut
