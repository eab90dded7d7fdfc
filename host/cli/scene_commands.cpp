#include <fmt/core.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/side_by_side.hpp"
#include "host/files/path_pattern.hpp"
#include "host/files/result_file.hpp"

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

bool is_part_of(const Scene& scene, const fs::path& file) {
  return std::ranges::any_of(std::array{scene.input, scene.labels, scene.roi}, [&](const fs::path& part) {
    std::error_code ignored;
    return fs::equivalent(file, part, ignored) ||
           (fs::exists(file, ignored) && fs::equivalent(fs::absolute(file).parent_path(), part, ignored));
  });
}

}  // namespace

int run_train(const std::vector<fs::path>& scenes, TrainOptions options, const fs::path& out, bool overwrite) {
  if (!overwrite && fs::is_regular_file(out) && fs::file_size(out) > 0 && !is_model(out))
    throw FileError(out.string() + " exists and is not a model; --overwrite replaces it");
  const std::vector<Scene> found = scenes_in(scenes);
  if (std::ranges::any_of(found, [&](const Scene& scene) { return is_part_of(scene, out); }) && !is_model(out))
    throw FileError(fmt::format("the output {} is also an input, and an input is never written to", out.string()));
  check_writable(out);
  std::ostream& log = out == "-" ? std::cerr : std::cout;
  options.log = [&](const std::string& line) { log << line << '\n' << std::flush; };
  // Until a network's first step there is nothing to save, and Ctrl-C may just end the program.
  bool interrupted = false;
  options.should_stop = [&] {
    static const std::atomic<bool>& flag = catch_interrupts();
    return interrupted = flag;
  };
  train(found, options).save(out);
  if (interrupted) throw Error("training was interrupted; " + out.string() + " holds the best weights so far");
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
  check_result_file(json, ".json");
  check_result_file(report, ".html");
  std::atomic<int> done = 0;
  std::vector<SceneScore> scores(found.size());
  run_side_by_side(found.size(), options.detector.threads, kMostOnCpu, [&](std::size_t i, int threads) {
    EvaluateOptions own = options;
    own.detector.threads = threads;
    own.details = !report.empty();
    own.masks = filled_in(options.masks.string(), found[i].name, found[i].category.empty() ? "." : found[i].category);
    scores[i] = evaluate(found[i], own);
    if (found.size() > 1) std::cerr << fmt::format("scored {} ({} of {})\n", found[i].name, ++done, found.size());
  });
  (json == "-" || report == "-" ? std::cerr : std::cout) << score_table(scores);
  if (!json.empty()) write_file(json, score_json(scores, options, model_name));
  if (!report.empty()) write_file(report, score_report(scores, options, model_name));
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
  check_result_file(out, ".html");
  options.log = [](const std::string& line) { std::cerr << line << '\n'; };
  const Reproduction reproduction = reproduce(found, options);
  (out == "-" ? std::cerr : std::cout) << reproduction.text;
  if (!out.empty()) write_file(out, reproduction.html);
  return 0;
}

}  // namespace shadowcut
