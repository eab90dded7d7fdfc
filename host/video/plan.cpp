#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/files/part_file.hpp"
#include "host/files/path_pattern.hpp"
#include "host/video/folders.hpp"
#include "host/video/products.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultOverlayLines = 720;

/// The same for every way of naming one file.
fs::path identity(const fs::path& path) {
  if (path == "-") return path;
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (error) real = path;
  return real.has_filename() ? real : real.parent_path();
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string path_for(std::string_view pattern, const fs::path& input) {
  fs::path whole = fs::absolute(input).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  const fs::path stem = is_folder(input) ? whole.filename() : whole.stem();
  return filled_in(pattern, input == "-" ? "stdin" : stem.string(), whole.parent_path().filename().string());
}

DetectJob job_for(DetectJob job, std::vector<fs::path> parts, const fs::path& name) {
  Outputs& outputs = job.outputs;
  const auto paths = {&outputs.masks, &outputs.overlay, &outputs.shadow_free, &outputs.scores, &outputs.blobs};
  if (std::ranges::all_of(paths, &std::string::empty)) {
    outputs.overlay = "{}.overlay.mp4";
    if (outputs.overlay_height == 0) outputs.overlay_height = kDefaultOverlayLines;
  }
  for (std::string* path : paths) *path = path_for(*path, name);
  for (fs::path* path : {&job.background, &job.foreground, &job.roi}) *path = path_for(path->string(), name);
  job.parts = std::move(parts);
  return job;
}

std::vector<DetectJob> list_jobs(const std::vector<fs::path>& inputs, const DetectJob& pattern, bool join) {
  std::vector<fs::path> recordings;
  for (const fs::path& input : inputs) {
    const std::vector<fs::path> videos = is_folder(input) ? list_videos(input) : std::vector<fs::path>{};
    if (videos.empty()) recordings.push_back(input);
    recordings.insert(recordings.end(), videos.begin(), videos.end());
  }
  if (std::ranges::count(recordings, "-") + (pattern.foreground == "-" ? std::ssize(recordings) : 0) > 1)
    throw ArgumentError("standard input can be read only once");
  if (join && !inputs.empty()) return {job_for(pattern, recordings, inputs.front())};
  std::vector<DetectJob> jobs(recordings.size());
  std::ranges::transform(recordings, jobs.begin(),
                         [&](const fs::path& recording) { return job_for(pattern, {recording}, recording); });
  return jobs;
}

std::set<fs::path> input_identities(const std::vector<DetectJob>& jobs) {
  std::set<fs::path> inputs;
  for (const DetectJob& job : jobs) {
    std::vector<fs::path> own = job.parts;
    own.insert(own.end(), {job.background, job.foreground, job.roi});
    for (const fs::path& path : own) {
      if (!path.empty()) inputs.insert(identity(path == "-" ? "/dev/stdin" : path));
    }
  }
  return inputs;
}

bool writes_to_input(const Destination& destination, FrameRange frames, const std::set<fs::path>& inputs) {
  if (PartFile::is_stream(destination.name())) return false;
  const fs::path first = identity(destination.file(frames.first));
  if (inputs.contains(PartFile::part_name(first))) return true;
  if (inputs.contains(first.parent_path()) && is_image_name(first)) return true;
  return std::ranges::any_of(destination.existing(frames),
                             [&](const auto& file) { return inputs.contains(identity(file.second)); });
}

void check_distinct(const std::vector<DetectJob>& jobs) {
  const std::set<fs::path> inputs = input_identities(jobs);
  std::map<fs::path, const DetectJob*> owners;
  for (const DetectJob& job : jobs) {
    for (const auto& [kind, destination] : destinations_of(job.outputs)) {
      if (writes_to_input(destination, job.frames, inputs)) {
        throw FileError(
            fmt::format("the output {} is also an input, and an input is never written to", destination.name()));
      }
      const fs::path first = identity(destination.file(job.frames.first));
      const auto [owner, is_new] = owners.emplace(first, &job);
      if (is_new || first == "/dev/null") continue;
      if (owner->second == &job)
        throw ArgumentError(fmt::format("two outputs would both go to {}", destination.name()));
      throw ArgumentError(fmt::format(
          "{} and {} would both write {}; put {{}} for the input's stem, or {{dir}} for its folder, in the path",
          owner->second->parts.front().string(), job.parts.front().string(), destination.name()));
    }
  }
}

/// The names of a job's outputs that are there and complete.
std::vector<std::string> finished_outputs(const DetectJob& job) {
  std::vector<std::string> names;
  for (const auto& [kind, destination] : destinations_of(job.outputs)) {
    if (!destination.is_unfinished() && !destination.existing(job.frames).empty()) names.push_back(destination.name());
  }
  return names;
}

}  // namespace

Plan plan_jobs(const std::vector<fs::path>& inputs, const DetectJob& pattern, const PlanOptions& options) {
  std::vector<DetectJob> jobs = list_jobs(inputs, pattern, options.join);
  check_distinct(jobs);
  Plan plan;
  for (DetectJob& job : jobs) {
    const std::vector<std::string> finished = finished_outputs(job);
    if (options.skip_done && finished.size() == destinations_of(job.outputs).size()) {
      plan.skipped.push_back(job.parts.front());
      continue;
    }
    // Resuming writes only what is missing.
    Outputs& outputs = job.outputs;
    for (std::string* path :
         {&outputs.masks, &outputs.overlay, &outputs.shadow_free, &outputs.scores, &outputs.blobs}) {
      if (options.overwrite || std::ranges::find(finished, *path) == finished.end()) continue;
      if (!options.skip_done)
        throw FileError(fmt::format("{} exists; --overwrite replaces it, and --skip-done leaves it", *path));
      path->clear();
    }
    plan.jobs.push_back(std::move(job));
  }
  return plan;
}

}  // namespace shadowcut
