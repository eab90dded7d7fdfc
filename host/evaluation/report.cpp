#include <fmt/format.h>

#include "host/evaluation/details.hpp"
#include "host/evaluation/tables.hpp"

namespace shadowcut {
namespace {

std::string setting_of(const EvaluateOptions& options, const std::string& model_name) {
  if (options.subtractor) return "Masks of another subtractor.";
  if (!options.masks.empty()) return fmt::format("Masks read from {}.", options.masks.string());
  const char* raw = options.live ? "raw video with no look-ahead" : "raw video";
  return fmt::format("Model {} on {}, at scale {}; shadowcut {}.", model_name,
                     options.protocol == Protocol::raw ? raw : "the labelled foreground",
                     options.detector.scale == 0 ? "auto" : fmt::to_string(options.detector.scale), version());
}

std::string picture_legend() {
  std::string html = "<p>Overlay: " + legend_key("#0f0", "shadow") + legend_key("#f00", "object") + "<br>Error map: ";
  for (const ErrorColour& colour : kErrorColours) {
    if (colour.meaning != nullptr)
      html += legend_key(fmt::format("#{:02x}", fmt::join(colour.rgb, "")), colour.meaning);
  }
  return html + "</p>";
}

std::string snapshots_html(const char* heading, const std::vector<Snapshot>& snapshots) {
  std::string html = snapshots.empty() ? "" : element("h3", heading) + picture_legend();
  for (const auto& [number, counts, frame, overlay, errors] : snapshots) {
    html +=
        fmt::format(R"(<figure><figcaption>Frame {0}: F {1}, with {2} object pixels missed and {3} false</figcaption>)"
                    R"(<div class="pictures"><img alt="frame {0}" src="{4}"><img alt="its overlay" src="{5}">)"
                    R"(<img alt="its error map" src="{6}"></div></figure>)",
                    number, as_share(counts.f_measure()), counts.false_negatives, counts.false_positives,
                    escaped(frame), escaped(overlay), escaped(errors));
  }
  return html;
}

std::string scene_html(const SceneScore& score) {
  Chart chart{.x_label = "frame", .y_label = "F", .lines = {{}}, .y_range = {{0, 1}}};
  for (const auto& [frames, counts] : score.timeline)
    chart.lines[0].points.emplace_back(static_cast<double>(frames.first + frames.last) / 2, counts.f_measure());
  return element("p",
                 fmt::format("F is {} over {} scored frames. The line has gaps where no object is labelled or found.",
                             as_share(score.counts.f_measure()), score.frames)) +
         chart.html() + snapshots_html("Worst frames: the most wrong pixels", score.worst) +
         snapshots_html("Typical frames: a median number of wrong pixels", score.typical);
}

}  // namespace

std::string score_report(const std::vector<SceneScore>& scores, const EvaluateOptions& options,
                         const std::string& model_name) {
  std::string links;
  std::string sections;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Scene& scene = scores[i].scene;
    if (scores[i].timeline.empty()) continue;
    const std::string name = escaped(scene.category.empty() ? scene.name : scene.category + " / " + scene.name);
    if (scores.size() > 1) links += fmt::format(R"(<a href="#scene{}">{}</a>)", i, name);
    sections += fmt::format("\n<h2 id=\"scene{}\">{}</h2>{}", i, name, scene_html(scores[i]));
  }
  return html_page(
      "shadowcut evaluation",
      element("p", setting_of(options, model_name)) + table_of(scores).html() +
          element("p",
                  "η is the share of the labelled shadow that is called shadow, ξ the share of the labelled "
                  "objects that is called object, and Avg their mean. Precision, recall and F count object "
                  "pixels, and box F whole objects. A dash means that the labels cannot say.") +
          "<nav>" + links + "</nav>" + sections);
}

}  // namespace shadowcut
