#include <opencv2/core/utility.hpp>

#include "bench/parts.hpp"
#include "host/cli/detector_flags.hpp"
#include "host/files/result_file.hpp"

namespace shadowcut::bench {
namespace {

namespace fs = std::filesystem;

/// From Debian's opencv-doc package.
constexpr const char* kUsualClip = "/usr/share/doc/opencv-doc/examples/data/vtest.avi";

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

/// A scene's folder may hold images too, such as its region of interest.
bool is_folder_of_frames(const fs::path& folder) {
  const auto is_labels = [](const fs::directory_entry& entry) { return entry.path().stem() == "groundtruth"; };
  return list_images(folder).size() > 1 && std::ranges::none_of(fs::directory_iterator(folder), is_labels);
}

class Bench {
 public:
  Bench() {
    app_.set_version_flag("--version", version());
    app_.add_option("VIDEO", inputs_,
                    "Videos to time on, or folders of labelled scenes to score [vtest.avi, or a rendered scene]")
        ->type_name("");
    app_.add_option("--only", parts_, "The parts to run, of those below [the first five]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"frames", "stages", "formats", "files", "limits", "gpu", "gpu-jobs"}).description(""))
        ->type_name("PART,...");
    app_.add_option("--lines", lines_, "The heights of the 16:9 sizes for frames and stages [480,1080,2160]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(16, 4320).description(""))
        ->type_name("N,...");
    app_.add_option("--batch", settings_.batch, "Frames for each call of collect [1]")
        ->check(CLI::Range(1, 256).description(""))
        ->type_name("N");
    app_.add_option("--count", settings_.frames, "Timed frames at 1080p [200]")
        ->check(CLI::Range(8, 100'000).description(""))
        ->type_name("N");
    app_.add_option("--minutes", settings_.file_minutes, "The length of the recordings of gpu-jobs [20]")
        ->check(CLI::Range(0.001, 1440.0).description(""))
        ->type_name("X");
    app_.add_option("--json", json_, "Also write the figures here")->type_name("FILE");
    flags_.add_to(app_);
    app_.footer(
        "Parts:\n"
        "  frames    frames in memory, beside MOG2 and KNN\n"
        "  stages    each stage, with the clip and with more and more of the frame moving\n"
        "  formats   each entry point and pixel format, at 1080p\n"
        "  files     from a file to each output, beside OpenCV and ffmpeg\n"
        "  limits    the processor's memory and arithmetic, two threads, start-up\n"
        "  gpu       frames in a GPU's memory, 16 cameras, pinned memory\n"
        "  gpu-jobs  fitting an ELM, and long files, on a GPU\n\n"
        "Examples:\n  shadowcut-bench\n  shadowcut-bench gate.mp4 --only frames,files --json gate.json\n  "
        "shadowcut-bench scenes/");
  }

  int run(int argc, char** argv) {
    return run_program(app_, argc, argv, [this] { return measure(); });
  }

 private:
  int measure() {
    settings_.detector = flags_.resolved();
    settings_.live = flags_.live;
    if (settings_.detector.threads > 0) cv::setNumThreads(settings_.detector.threads);
    check_result_file(json_, ".json");
    if (settings_.detector.device == "auto" && (wanted("gpu") || wanted("gpu-jobs")))
      settings_.detector.device = "cuda";
    const DeviceInfo device = Detector(settings_.detector).device();
    show({"hardware",
          "shadowcut-bench " + std::string(version()),
          {{"processor", "processor"},
           {"threads", "threads"},
           {"device", "device"},
           {"model", "model"},
           {"batch", "batch"},
           {"opencv", "OpenCV"}},
          {{processor_name(), 1.0 * cv::getNumThreads(), device.name + " (" + device.description + ")", flags_.model,
            1.0 * settings_.batch, cv::getVersionString()}}});
    if (inputs_.empty()) time_video(fs::exists(kUsualClip) ? kUsualClip : "", false);
    std::vector<Scene> scenes;
    for (const std::string& input : inputs_) {
      if (!fs::is_directory(input) || is_folder_of_frames(input)) {
        time_video(input, true);
      } else {
        std::ranges::move(find_scenes(input), std::back_inserter(scenes));
      }
    }
    if (!scenes.empty()) show(score_scenes(scenes, settings_));
    if (!json_.empty()) write_file(json_, as_json(tables_));
    return 0;
  }

  [[nodiscard]] bool wanted(const char* part) const { return std::ranges::count(parts_, part) > 0; }

  void time_video(const fs::path& video, bool is_users) {
    const std::size_t first_table = tables_.size();
    const Clip clip(video, 4 * settings_.frames);
    std::vector<cv::Size> sizes(lines_.size());
    std::ranges::transform(lines_, sizes.begin(), [](int lines) { return cv::Size((lines * 8 + 8) / 9 * 2, lines); });
    if (is_users && app_.count("--lines") == 0 && std::ranges::count(sizes, clip.own_size()) == 0)
      sizes.insert(sizes.begin(), clip.own_size());
    if (wanted("frames")) show(time_frames(clip, sizes, settings_));
    if (wanted("stages")) show(time_stages(clip, sizes, settings_));
    if (wanted("formats")) show(time_formats(clip, settings_));
    if (wanted("files")) show(time_files(clip, is_users && fs::is_regular_file(video) ? video : "", settings_));
    if (wanted("limits")) show(time_limits(clip, settings_));
    if (wanted("gpu")) show(time_device_frames(clip, settings_));
    if (wanted("gpu-jobs")) show(time_device_jobs(clip, settings_));
    for (std::size_t i = first_table; i < tables_.size(); ++i) tables_[i].video = video;
  }

  void show(const Table& table) {
    (json_ == "-" ? std::cerr : std::cout) << as_text(tables_.emplace_back(table)) << std::flush;
  }

  CLI::App app_{"Times shadowcut beside OpenCV's MOG2 and KNN, on the same frames and threads.", "shadowcut-bench"};
  DetectorFlags flags_;
  Settings settings_;
  std::vector<std::string> inputs_, parts_{"frames", "stages", "formats", "files", "limits"};
  std::vector<int> lines_{480, 1080, 2160};
  std::string json_;
  std::vector<Table> tables_;
};

}  // namespace
}  // namespace shadowcut::bench

int main(int argc, char** argv) { return shadowcut::bench::Bench().run(argc, argv); }
