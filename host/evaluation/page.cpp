#include "host/evaluation/page.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace shadowcut {
namespace {

constexpr std::string_view kStyleSheet = R"(
:root { color-scheme: light dark; --ink: #1c2330; --faint: #596273; --rule: #dde1e8; --paper: #fff; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6e9ef; --faint: #a2aab9; --rule: #363d4a; --paper: #161a21; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1040px;
       margin: 0 auto; padding: 16px 20px 60px; overflow-wrap: break-word; }
h1 { font-size: 26px; margin-bottom: 4px; }
h2 { font-size: 20px; margin: 40px 0 4px; padding-top: 16px; border-top: 1px solid var(--rule); }
h3 { font-size: 16px; margin: 20px 0 4px; }
p { color: var(--faint); margin: 4px 0 12px; }
a { color: inherit; }
nav a, .key { display: inline-block; margin-right: 16px; }
.key i { display: inline-block; width: 12px; height: 12px; margin-right: 6px; outline: 1px solid var(--rule); }
.wide { overflow-x: auto; margin: 12px 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 14px; text-align: right; border-bottom: 1px solid var(--rule); }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
thead th { border-bottom: 2px solid var(--faint); }
td + td { white-space: nowrap; }
tfoot { font-weight: 600; }
svg { display: block; width: 100%; min-width: 640px; }
svg text { font-size: 13px; fill: var(--faint); }
svg line { stroke: var(--rule); }
figure { margin: 0 0 14px; break-inside: avoid; }
figcaption { color: var(--faint); margin-bottom: 4px; }
.pictures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 6px; }
.pictures img { width: 100%; max-height: 480px; object-fit: contain; }
)";

std::string row_html(const std::vector<std::string>& cells, std::string_view tag) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += element(tag, cell);
  return html + "</tr>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text)
    html +=
        std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string html_page(std::string_view title, std::string_view body_html) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
{}<style>{}</style></head>
<body>{}
{}</body></html>
)",
                     element("title", title), kStyleSheet, element("h1", title), body_html);
}

std::string legend_key(std::string_view colour, std::string_view meaning) {
  return fmt::format(R"(<span class="key"><i style="background:{}"></i>{}</span>)", escaped(colour), escaped(meaning));
}

std::string as_percent(std::optional<double> share) { return share ? fmt::format("{:.2f}", 100 * *share) : "-"; }
std::string as_share(std::optional<double> share) { return share ? fmt::format("{:.3f}", *share) : "-"; }

std::string Table::text() const {
  std::vector<std::vector<std::string>> lines{header};
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(header.size());
  for (const auto& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const auto& cells : lines) {
    text += fmt::format("{:<{}}", cells[0], widths[0]);
    for (std::size_t i = 1; i < cells.size(); ++i) text += fmt::format("   {:>{}}", cells[i], widths[i]);
    text += '\n';
  }
  return note.empty() ? text : text + note + '\n';
}

std::string Table::html() const {
  std::string body;
  std::string summary;
  for (std::size_t i = 0; i < rows.size(); ++i)
    (i + summary_rows < rows.size() ? body : summary) += row_html(rows[i], "td");
  return fmt::format(R"(<div class="wide"><table><thead>{}</thead><tbody>{}</tbody><tfoot>{}</tfoot></table></div>{})",
                     row_html(header, "th"), body, summary, note.empty() ? "" : element("p", note));
}

}  // namespace shadowcut
