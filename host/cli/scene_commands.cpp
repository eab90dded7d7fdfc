#include <fmt/core.h>

#include <iostream>

#include "host/cli/commands.hpp"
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

}  // namespace

int run_train(const std::vector<fs::path>& scenes, TrainOptions options, const fs::path& out, bool overwrite) {
  if (!overwrite && fs::is_regular_file(out) && fs::file_size(out) > 0 && !is_model(out))
    throw FileError(out.string() + " exists and is not a model; --overwrite replaces it");
  const std::vector<Scene> found = scenes_in(scenes);
  { const PartFile writable(out); }  // better refused now than after the training
  options.log = [](const std::string& line) { std::cout << line << '\n' << std::flush; };
  train(found, options).save(out);
  std::cout << "wrote " << out.string() << '\n';
  return 0;
}

int run_evaluate(const std::vector<fs::path>& scenes, const EvaluateOptions& options, const std::string& model_name,
                 const fs::path& json) {
  const std::vector<Scene> found = scenes_in(scenes);
  if (found.size() > 1 && !options.masks.empty() && options.masks.string().find("{}") == std::string::npos) {
    throw ArgumentError("with several scenes, --masks needs {} for the scene's name");
  }
  std::optional<PartFile> report;
  if (!json.empty()) report.emplace(json);
  std::vector<SceneScore> scores(found.size());
  run_side_by_side(found.size(), options.detector.threads, kMostOnCpu, [&](std::size_t i, int threads) {
    EvaluateOptions own = options;
    own.detector.threads = threads;
    own.masks = replaced(replaced(options.masks, "{dir}", found[i].category), "{}", found[i].name);
    scores[i] = evaluate(found[i], own);
  });
  (json == "-" ? std::cerr : std::cout) << score_table(scores);
  if (report) {
    report->write(score_json(scores, options, model_name));
    report->commit();
  }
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
