#include "host/evaluation/tables.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace shadowcut {
namespace {

using Json = nlohmann::ordered_json;

Json measures_of(const Counts& c) {
  const auto known = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const auto share = [](std::int64_t part, std::int64_t rest) {
    return part + rest == 0 ? Json() : Json(static_cast<double>(part) / static_cast<double>(part + rest));
  };
  return {{"eta", known(c.eta())},
          {"xi", known(c.xi())},
          {"average", known(c.average())},
          {"f_measure", known(c.f_measure())},
          {"precision", known(c.precision())},
          {"recall", known(c.xi())},
          {"specificity", share(c.true_negatives, c.false_positives)},
          {"false_positive_rate", share(c.false_positives, c.true_negatives)},
          {"false_negative_rate", share(c.false_negatives, c.true_positives)},
          {"wrong_share", share(c.false_positives + c.false_negatives, c.true_positives + c.true_negatives)},
          {"shadow_kept_out", known(c.shadow_kept_out())},
          {"box_f_measure", known(c.box_f_measure())}};
}

/// Each measure's mean over the scenes that have it, with equal weights.
Json mean_of(const std::vector<Json>& rows) {
  Json mean = measures_of({});
  for (const auto& measure : mean.items()) {
    double sum = 0;
    int count = 0;
    for (const Json& row : rows) {
      if (row.at(measure.key()).is_null()) continue;
      sum += row.at(measure.key()).get<double>();
      ++count;
    }
    if (count > 0) measure.value() = sum / count;
  }
  return mean;
}

Json summary_of(const std::vector<SceneScore>& scores) {
  std::vector<Json> scenes;
  std::map<std::string, std::vector<Json>> by_category;
  for (const SceneScore& score : scores) {
    const Counts& c = score.counts;
    Json& row = scenes.emplace_back(Json{{"name", score.scene.name}});
    row.update(measures_of(c));
    row.update(Json{{"tp", c.true_positives},
                    {"fp", c.false_positives},
                    {"fn", c.false_negatives},
                    {"tn", c.true_negatives},
                    {"shadow_errors", c.shadows_as_objects},
                    {"frames", score.frames},
                    {"scale", score.scale},
                    {"trained_on", score.trained_on}});
    if (score.scene.category.empty()) continue;
    row["category"] = score.scene.category;
    by_category[score.scene.category].push_back(row);
  }
  Json categories = Json::object();
  for (const auto& [category, rows] : by_category) categories[category] = mean_of(rows);
  return {{"scenes", scenes}, {"categories", categories}, {"mean", mean_of(scenes)}};
}

}  // namespace

Table table_of(const std::vector<SceneScore>& scores) {
  Table table{.header = {"scene", "η %", "ξ %", "Avg %", "precision", "recall", "F", "box F"}};
  const auto add = [&](const std::string& name, const Json& row) {
    const auto known = [&](const char* key) {
      return row[key].is_null() ? std::nullopt : std::optional(row[key].get<double>());
    };
    std::vector<std::string>& cells = table.rows.emplace_back(1, name);
    for (const char* key : {"eta", "xi", "average"}) cells.push_back(as_percent(known(key)));
    for (const char* key : {"precision", "recall", "f_measure", "box_f_measure"}) cells.push_back(as_share(known(key)));
  };
  const Json summary = summary_of(scores);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Scene& scene = scores[i].scene;
    const bool has_namesake = std::ranges::any_of(scores, [&](const SceneScore& other) {
      return other.scene.name == scene.name && other.scene.category != scene.category;
    });
    add((std::filesystem::path(has_namesake ? scene.category : "") / scene.name).string() +
            (scores[i].trained_on ? " *" : ""),
        summary["scenes"][i]);
    if (scores[i].trained_on) table.note = "* the model was trained on this scene";
  }
  for (const auto& category : summary["categories"].items()) add("mean of " + category.key(), category.value());
  if (scores.size() > 1) add("mean", summary["mean"]);
  table.summary_rows = table.rows.size() - scores.size();
  return table;
}

std::string score_table(const std::vector<SceneScore>& scores) { return table_of(scores).text(); }

std::string score_json(const std::vector<SceneScore>& scores, const EvaluateOptions& options,
                       const std::string& model_name) {
  const bool ran = options.masks.empty() && !options.subtractor;
  Json report{{"model", ran ? Json(model_name) : Json()},
              {"protocol", options.protocol == Protocol::raw ? "raw" : "given"},
              {"scale", options.detector.scale == 0 ? Json("auto") : Json(options.detector.scale)},
              {"look_ahead", ran && options.protocol == Protocol::raw && !options.live}};
  report.update(summary_of(scores));
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shadowcut
