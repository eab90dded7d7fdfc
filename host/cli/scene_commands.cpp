#include <fmt/core.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/side_by_side.hpp"
#include "host/demo/demo_scene.hpp"
#include "host/files/part_file.hpp"
#include "host/opencv/mats.hpp"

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

std::string replaced(std::string text, std::string_view field, const std::string& value) {
  for (std::size_t at = text.find(field); at != std::string::npos; at = text.find(field, at + value.size()))
    text.replace(at, field.size(), value);
  return text;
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
  { const PartFile writable(out); }  // better refused now than after the training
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
    own.masks = replaced(replaced(options.masks, "{dir}", found[i].category), "{}", found[i].name);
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

int run_demo(const fs::path& folder) {
  constexpr int kFrames = 250;
  constexpr double kFps = 25;
  const std::array files{folder / "input.mp4", folder / "groundtruth.mkv"};
  for (const fs::path& file : files) {
    if (fs::exists(file)) throw FileError(file.string() + " exists; name another folder");
  }
  const DemoScene scene({640, 360});
  VideoWriter input(files[0], kFps);
  VideoWriter labels(files[1], kFps);
  for (int i = 0; i < kFrames; ++i) {
    const DemoScene::Shot shot = scene.shot(i);
    input.write(view_of(shot.frame, PixelFormat::bgr));
    labels.write(view_of(shot.labels, PixelFormat::grey));
  }
  input.finish();
  labels.finish();
  std::cout << fmt::format("wrote {} and {}\n", files[0].string(), files[1].string());
  return 0;
}

}  // namespace shadowcut
