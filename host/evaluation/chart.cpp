#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/evaluation/page.hpp"

namespace shadowcut {
namespace {

constexpr double kChartWidth = 1000;
constexpr double kChartHeight = 270;
constexpr double kPlotLeft = 56;
constexpr double kPlotRight = kChartWidth - 32;
constexpr double kPlotTop = 10;
constexpr double kPlotBottom = kChartHeight - 46;
/// Okabe and Ito's, which stay apart for colour-blind readers.
constexpr std::array kLineColours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"};

struct Axis {
  double low = 0, high = 1;
  bool logarithmic = false;
  std::vector<double> ticks;

  [[nodiscard]] double place(double value, double from, double to) const {
    const double share = logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return std::lerp(from, to, high > low ? share : 0.5);
  }
};

/// Ticks at round numbers, at least `least_step` apart. With `widens`, the axis begins and ends on one.
Axis linear_axis(double low, double high, double least_step, bool widens) {
  const double rough = std::max((high - low) / 7, least_step);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) step = factor * decade >= rough ? factor * decade : step;
  Axis axis{widens ? std::floor(low / step) * step : low, widens ? std::ceil(high / step) * step : high};
  for (auto i = std::llround(std::ceil(axis.low / step - 1e-6)); static_cast<double>(i) <= axis.high / step + 1e-6; ++i)
    axis.ticks.push_back(static_cast<double>(i) * step);
  return axis;
}

std::string line_svg(const Chart::Line& line, const char* colour, const Axis& across, const Axis& up) {
  constexpr std::size_t kMostDots = 24;
  std::string path;
  std::string dots;
  bool joins = false;
  for (const auto& [value_x, value_y] : line.points) {
    if (value_y) {
      const double x = across.place(value_x, kPlotLeft, kPlotRight);
      const double y = up.place(*value_y, kPlotBottom, kPlotTop);
      // A step of no length, so that a point between two gaps shows.
      path += fmt::format("{}{:.1f} {:.1f}{}", joins ? 'L' : 'M', x, y, joins ? "" : "h0");
      if (line.points.size() <= kMostDots) dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"/>)", x, y);
    }
    joins = value_y.has_value();
  }
  return fmt::format(
      R"(<path d="{1}" fill="none" stroke="{0}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/><g fill="{0}">{2}</g>)",
      colour, path, dots);
}

}  // namespace

std::string Chart::html() const {
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Line& line : lines) {
    for (const auto& [x, y] : line.points) {
      xs.push_back(x);
      if (y) ys.push_back(*y);
    }
  }
  if (ys.empty()) return "";
  const auto [left, right] = std::ranges::minmax(xs);
  xs.resize(lines.front().points.size());
  const Axis across = logarithmic ? Axis{left, right, true, xs} : linear_axis(left, right, 1, false);
  const auto [low, high] = y_range.value_or(std::pair(std::ranges::min(ys), std::ranges::max(ys)));
  const Axis up = linear_axis(low, high, 0.01, true);

  std::string svg;
  const auto label = [&](double x, double y, const char* anchor, const std::string& text, int turn = 0) {
    svg += fmt::format(R"svg(<text transform="translate({:.1f} {:.1f}) rotate({})" text-anchor="{}">{}</text>)svg", x,
                       y, turn, anchor, escaped(text));
  };
  const auto rule = [&](double x1, double y1, double x2, double y2) {
    svg += fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", x1, y1, x2, y2);
  };
  for (const double tick : up.ticks) {
    const double y = up.place(tick, kPlotBottom, kPlotTop);
    rule(kPlotLeft, y, kPlotRight, y);
    label(kPlotLeft - 8, y + 4, "end", fmt::format("{:g}", tick));
  }
  for (const double tick : across.ticks) {
    const double x = across.place(tick, kPlotLeft, kPlotRight);
    rule(x, kPlotTop, x, kPlotBottom);
    label(x, kPlotBottom + 18, "middle", fmt::format("{:.0f}", tick));
  }
  label((kPlotLeft + kPlotRight) / 2, kChartHeight - 6, "middle", x_label);
  label(14, (kPlotTop + kPlotBottom) / 2, "middle", y_label, -90);
  std::string legend;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const char* colour = kLineColours[i % kLineColours.size()];
    svg += line_svg(lines[i], colour, across, up);
    if (!lines[i].name.empty()) legend += legend_key(colour, lines[i].name);
  }
  return fmt::format(
      R"(<div class="wide"><svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">{}</svg></div><p>{}</p>)",
      kChartWidth, kChartHeight, escaped(y_label), escaped(x_label), svg, legend);
}

}  // namespace shadowcut
