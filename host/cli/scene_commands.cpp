#include <fmt/core.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/side_by_side.hpp"
#include "host/files/part_file.hpp"
#include "host/files/path_pattern.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

std::vector<Scene> scenes_in(const std::vector<fs::path>& folders) {
  std::vector<Scene> all;
  for (const fs::path& folder : folders) {
    for (Scene& scene : find_scenes(folder)) all.push_back(std::move(scene));
  }
  return all;
}

bool is_model(const fs::path& file) {
  try {
    Model::load(file);
    return true;
  } catch (const FileError&) {
    return false;
  }
}

/// A file of results, opened before the work that fills it. It replaces only a file of its own kind.
class Results {
 public:
  Results(const fs::path& path, const std::string& ending) {
    if (path.extension() != ending && fs::is_regular_file(path) && !fs::is_empty(path))
      throw FileError(fmt::format("{} exists and is not a {} file; name another", path.string(), ending));
    if (!path.empty()) file_.emplace(path);
  }

  void write(const std::function<std::string()>& make) {
    if (!file_) return;
    file_->write(make());
    file_->commit();
  }

 private:
  std::optional<PartFile> file_;
};

}  // namespace

int run_train(const std::vector<fs::path>& scenes, TrainOptions options, const fs::path& out, bool overwrite) {
  if (!overwrite && fs::is_regular_file(out) && fs::file_size(out) > 0 && !is_model(out))
    throw FileError(out.string() + " exists and is not a model; --overwrite replaces it");
  const std::vector<Scene> found = scenes_in(scenes);
  // Better refused now than after the training. A pipe's reader would take this for the end.
  if (!PartFile::is_stream(out)) PartFile{out};
  std::ostream& log = out == "-" ? std::cerr : std::cout;
  options.log = [&](const std::string& line) { log << line << '\n' << std::flush; };
  // A network has its best weights so far to save. An ELM has nothing until the end, and may just be ended.
  if (options.method == "convnet" || options.method == "fcn") options.stop = &catch_interrupts();
  train(found, options).save(out);
  if (options.stop != nullptr && *options.stop)
    throw Error("training was interrupted; " + out.string() + " holds the best weights so far");
  log << "wrote " << out.string() << '\n';
  return 0;
}

int run_evaluate(const std::vector<fs::path>& scenes, const EvaluateOptions& options, const std::string& model_name,
                 const fs::path& json, const fs::path& report) {
  const std::vector<Scene> found = scenes_in(scenes);
  if (found.size() > 1 && !options.masks.empty() && options.masks.string().find("{}") == std::string::npos) {
    throw ArgumentError("with several scenes, --masks needs {} for the scene's name");
  }
  if (!options.masks.empty() && options.protocol == Protocol::given)
    throw ArgumentError("--masks are scored as they are; leave out --protocol");
  if (!json.empty() &&
      fs::weakly_canonical(fs::absolute(json)) == fs::weakly_canonical(fs::absolute(report.empty() ? "." : report)))
    throw ArgumentError("--json and --report name the same file");
  Results json_file(json, ".json");
  Results report_file(report, ".html");
  std::vector<SceneScore> scores(found.size());
  run_side_by_side(found.size(), options.detector.threads, kMostOnCpu, [&](std::size_t i, int threads) {
    EvaluateOptions own = options;
    own.detector.threads = threads;
    own.details = !report.empty();
    own.masks = filled_in(options.masks.string(), found[i].name, found[i].category.empty() ? "." : found[i].category);
    scores[i] = evaluate(found[i], own);
  });
  (json == "-" || report == "-" ? std::cerr : std::cout) << score_table(scores);
  json_file.write([&] { return score_json(scores, options, model_name); });
  report_file.write([&] { return score_report(scores, options, model_name); });
  return 0;
}

int run_rehearse(const std::vector<fs::path>& scenes, int count, const TrainOptions& options) {
  std::vector<Rehearsal> rehearsals;
  // One at a time, so that each training's time is what a user would wait.
  for (const Scene& scene : scenes_in(scenes)) rehearsals.push_back(rehearse(scene, count, options));
  std::cout << rehearsal_table(rehearsals);
  return 0;
}

int run_reproduce(const std::vector<fs::path>& scenes, ReproduceOptions options, const fs::path& out) {
  const std::vector<Scene> found = scenes_in(scenes);
  Results page(out, ".html");
  options.log = [](const std::string& line) { std::cerr << line << '\n'; };
  const Reproduction reproduction = reproduce(found, options);
  (out == "-" ? std::cerr : std::cout) << reproduction.text;
  page.write([&] { return reproduction.html; });
  return 0;
}

}  // namespace shadowcut
