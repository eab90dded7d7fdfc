#include <fmt/core.h>

#include <algorithm>

#include "host/studies/experiments.hpp"
#include "host/studies/published.hpp"

namespace shadowcut {
namespace {

/// `cascade` goes on from `start` and `fcn` from the built-in weights, unless `start` is one. The others begin afresh.
bool starts_from_scene(const std::string& method, const Model& start, const std::string& scene) {
  if (method != "cascade" && method != "fcn") return false;
  const Model first = start.method() == method ? start : Model::open(method);
  return std::ranges::count(first.trained_on(), scene) > 0;
}

Table methods_table(const std::vector<Findings>& scenes, const Model& start) {
  Table table{.header = {"scene", "trained on", "scored on", "method", "η %", "ξ %", "Avg %", "published Avg %"}};
  const auto span = [](FrameRange range) { return fmt::format("{}:{}", range.first, range.last); };
  for (const Findings& scene : scenes) {
    for (const auto& [study, method, counts] : scene.all) {
      if (study != Study::methods) continue;
      const bool has_seen = starts_from_scene(method, start, scene.scene);
      if (has_seen)
        table.note =
            "* started from a model that had learned from this scene, its second half included; --model names another";
      table.rows.push_back({scene.scene, span(scene.training), span(scene.test), method + (has_seen ? " *" : ""),
                            as_percent(counts.eta()), as_percent(counts.xi()), as_percent(counts.average()),
                            as_percent(published_average(method, scene.scene))});
    }
  }
  return table;
}

/// A row for each of the study's models, and a column for each scene. All scenes have the same findings, in one order.
Table study_table(const std::vector<Findings>& scenes, Study study, const char* varied) {
  Table table{.header = {varied}};
  for (const Findings& scene : scenes) table.header.push_back(scene.scene);
  for (std::size_t i = 0; i < scenes.front().all.size(); ++i) {
    if (scenes.front().all[i].study != study) continue;
    std::vector<std::string>& cells = table.rows.emplace_back(1, scenes.front().all[i].name);
    for (const Findings& scene : scenes) cells.push_back(as_percent(scene.all[i].counts.average()));
  }
  return table;
}

Chart sweep_chart(const std::vector<Findings>& scenes, Study study, const char* varied) {
  Chart chart{.x_label = varied, .y_label = "Avg %", .logarithmic = true};
  for (const Findings& scene : scenes) {
    Chart::Line& line = chart.lines.emplace_back(Chart::Line{scene.scene});
    for (const Finding& finding : scene.all) {
      if (finding.study != study) continue;
      const std::optional<double> average = finding.counts.average();
      line.points.emplace_back(std::stod(finding.name), average ? std::optional(100 * *average) : std::nullopt);
    }
  }
  return chart;
}

Reproduction present(const std::vector<Findings>& scenes, const ReproduceOptions& options) {
  std::string text;
  std::string html = element(
      "p",
      fmt::format(
          "Each model learns from the first half of a scene's labelled frames and is scored on the second, with the "
          "foreground given. η is the share of the shadow found, ξ the share of the objects, and Avg their mean. The "
          "split and the background are not the papers', so the figures are comparable only roughly. Seed {}; "
          "shadowcut {}.",
          options.seed, version()));
  const auto add = [&](const char* title, const std::string& lead, const Table& table,
                       const std::string& chart_html = "") {
    if (table.rows.empty()) return;
    text += fmt::format("{}{}\n{}\n{}", text.empty() ? "" : "\n", title, lead, table.text());
    html += element("h2", title) + element("p", lead) + chart_html + table.html();
  };
  add("Methods", "With default settings, on every frame of the second half.",
      methods_table(scenes, options.detector.model));
  const std::string measure = fmt::format("Avg % on one frame in {} of the second half", kStudyStride);
  add("Region rules", measure + ". Unless trained, the size rule has α = 0.1 and the border rule ρ = 0.5.",
      study_table(scenes, Study::rules, "model"));
  const std::string of_paper =
      measure + ", for the method paper with no region rule, fitted to the same share of its examples.";
  add("Feature groups", of_paper, study_table(scenes, Study::features, "left out"));
  const auto add_sweep = [&](const char* title, Study study, const char* varied) {
    add(title, of_paper, study_table(scenes, study, varied), sweep_chart(scenes, study, varied).html());
  };
  add_sweep("Hidden units", Study::hidden_units, "hidden units");
  add_sweep("Training samples", Study::samples, "samples");
  html +=
      element("h2", "All published figures") +
      element("p",
              "Avg %, from Yi et al., Applied Sciences 9(23), 5042, 2019, who also quote the ConvNet of Lee et al.") +
      published_table().html();
  return {text, html_page("shadowcut: the papers' experiments", html)};
}

}  // namespace

Reproduction reproduce(const std::vector<Scene>& scenes, const ReproduceOptions& options) {
  if (scenes.empty() || options.methods.empty()) throw ArgumentError("there is no scene, or no method, to try");
  std::vector<Findings> findings;
  for (const Scene& scene : scenes) {
    if (std::optional<Findings> found = run_experiments(scene, options)) {
      findings.push_back(std::move(*found));
    } else if (options.log && scenes.size() > 1) {
      options.log(scene.name + ": left out, as its labels do not mark shadows and objects in both halves");
    }
  }
  if (findings.empty()) {
    throw FileError(fmt::format("the labels in {}{} do not mark shadows and objects in both halves of the frames",
                                scenes.front().labels.string(), scenes.size() > 1 ? " and the others" : ""));
  }
  return present(findings, options);
}

}  // namespace shadowcut
