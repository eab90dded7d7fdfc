#include <cblas.h>

#include <csignal>
#include <opencv2/core/utility.hpp>

#include "host/cli/commands.hpp"
#include "host/cli/detector_flags.hpp"

namespace shadowcut {
namespace {

class Program {
 public:
  Program() {
    app_.set_version_flag("--version", version());
    app_.require_subcommand(1);
    app_.footer("Start with: shadowcut detect video.mp4\nExit status: 0 done, 1 failed, 2 wrong usage.");
    add_detect();
    add_train();
    add_evaluate();
    add_rehearse();
    add_reproduce();
    command("doctor", "List devices, libraries and decoders, and check each GPU against the CPU", run_doctor);
    command("demo", "Render a short labelled scene to try the other commands on", [this] { return run_demo(out_); })
        ->footer("Example:\n  shadowcut demo yard && shadowcut evaluate yard")
        ->add_option("FOLDER", out_, "Receives input.mp4 and groundtruth.mkv")
        ->required()
        ->type_name("");
  }

  int run(int argc, char** argv) {
    return run_program(app_, argc, argv, [this] { return chosen_(); });
  }

 private:
  CLI::App* command(const char* name, const char* summary, const std::function<int()>& act) {
    return app_.add_subcommand(name, summary)->callback([this, act] { chosen_ = act; });
  }

  [[nodiscard]] std::vector<std::filesystem::path> paths() const { return {inputs_.begin(), inputs_.end()}; }
  [[nodiscard]] Protocol protocol() const { return protocol_ == "raw" ? Protocol::raw : Protocol::given; }

  const TrainOptions& training() {
    training_.frames = FrameRange::parse(frames_);
    training_.protocol = protocol();
    training_.detector = detector_.resolved();
    training_.live = detector_.live;
    return training_;
  }

  void add_scenes(CLI::App& app) {
    app.add_option("SCENE", inputs_, "A folder with input and groundtruth, or a folder of such scenes")
        ->required()
        ->type_name("");
  }

  void add_scene_flags(CLI::App& app) {
    add_scenes(app);
    app.add_option("--frames", frames_, "Use only these frames' labels, counted from 1")->type_name("FIRST:LAST");
    app.add_option("--protocol", protocol_, "raw: only the frames go in; given: the labels give the foreground [raw]")
        ->check(CLI::IsMember({"raw", "given"}))
        ->type_name("");
    detector_.add_to(app);
  }

  void add_detect() {
    CLI::App* app = command("detect", "Mark each pixel as background, shadow or object", [this] {
      job_.frames = FrameRange::parse(frames_);
      job_.options = detector_.resolved();
      job_.live = detector_.live;
      return run_detect(paths(), job_, plan_, quiet_);
    });
    app->add_option("INPUT", inputs_, "A video, an image, a folder of either, or - for standard input")
        ->required()
        ->type_name("");
    const auto path = [&](const char* name, auto& value, const char* help, const char* group) {
      app->add_option(name, value, help)->type_name("PATH")->group(group);
    };
    path("--masks", job_.outputs.masks, "0 background, 127 shadow, 255 object", "Outputs");
    path("--overlay", job_.outputs.overlay, "The video with shadows green and objects red", "Outputs");
    app->add_option("--overlay-height", job_.outputs.overlay_height, "The most lines of the overlay")
        ->type_name("N")
        ->check(CLI::Range(2, kMaxSidePx).description(""))
        ->group("Outputs");
    path("--shadow-free", job_.outputs.shadow_free, "The video with the background blended in over its shadows",
         "Outputs");
    path("--scores", job_.outputs.scores, "0..255 for the chance of an object", "Outputs");
    path("--blobs", job_.outputs.blobs, "JSON Lines with each frame's regions; - for standard output", "Outputs");
    path("--background", job_.background, "An image of the empty scene, to use in place of a learned one", "Options");
    path("--foreground", job_.foreground, "A mask for each frame; its pixels become object or shadow, and no others do",
         "Options");
    path("--roi", job_.roi, "An image whose zero pixels are always background", "Options");
    app->add_option("--frames", frames_, "Only these frames, counted from 1")->type_name("FIRST:LAST");
    app->add_flag("--join", plan_.join, "The inputs are consecutive parts of one recording");
    app->add_flag("--overwrite", plan_.overwrite, "Replace outputs that exist");
    app->add_flag("--skip-done", plan_.skip_done, "Leave outputs that are complete")->excludes("--overwrite");
    app->add_flag("--quiet", quiet_, "Show no progress");
    detector_.add_to(*app);
    app->footer(
        "An output that ends in / is a folder of PNGs, .mkv is lossless and .mp4 is H.264.\n"
        "{} in a path is the input's stem, and {dir} its folder's name.\n\nExamples:\n"
        "  shadowcut detect gate.mp4                  # writes gate.overlay.mp4\n"
        "  shadowcut detect gate.mp4 --masks masks/ --blobs gate.jsonl\n"
        "  shadowcut detect night/ --blobs 'out/{}.jsonl' --skip-done");
  }

  void add_train() {
    CLI::App* app = command("train", "Fit a model to labelled scenes",
                            [this] { return run_train(paths(), training(), out_, plan_.overwrite); });
    add_scene_flags(*app);
    const CLI::Validator whole_number = CLI::TypeValidator<std::int64_t>().description("");
    const CLI::Validator positive(
        [](const std::string& text) { return std::strtod(text.c_str(), nullptr) > 0 ? "" : text + " is not positive"; },
        "");
    app->add_option("--out", out_, "The model file to write")->required()->type_name("FILE");
    app->add_flag("--overwrite", plan_.overwrite, "Replace that file even if it is not a model");
    app->add_option("--method", training_.method, "paper, cascade, convnet or fcn [cascade]")->type_name("NAME");
    app->add_option("--hidden", training_.hidden,
                    "Draw this many random hidden units [paper: 256; cascade: keep --model's]")
        ->type_name("L")
        ->check(whole_number)
        ->check(positive);
    app->add_option("--samples", training_.samples, "Pixels to learn from; for convnet patches, and for fcn crops")
        ->type_name("N")
        ->check(whole_number)
        ->check(positive);
    app->add_option("--seed", training_.seed, "Makes the run repeatable [1]")->type_name("S");
    app->add_option("--rate", training_.learning_rate,
                    "The learning rate [convnet: 0.0001; fcn: 0.006, or 0.0003 on one camera]")
        ->type_name("X")
        ->check(positive)
        ->group("Networks");
    app->add_option("--patch", training_.patch_px, "convnet's patch size: 20, 32 or 48 [32]")
        ->type_name("N")
        ->group("Networks");
    app->add_option("--pool-stride", training_.pool_stride, "convnet's pooling stride: 1 or 2 [2]")
        ->type_name("N")
        ->group("Networks");
    app->add_flag("!--no-background", training_.patch_background, "Leave the background out of convnet's patches")
        ->group("Networks");
    CLI::Option* general =
        app->add_flag("--general", training_.general, "Train for cameras in general, as the built-in models are");
    app->add_option("--shadow-pairs", training_.shadow_pairs,
                    "Photographs in lit/ and shadow/ to add real shadows from")
        ->type_name("FOLDER")
        ->needs(general);
    app->footer(
        "Examples:\n  shadowcut train gate/ --out gate.model\n  shadowcut train busStation/ --method paper --protocol "
        "given --frames 300:774 --out bus.model");
  }

  void add_evaluate() {
    CLI::App* app = command("evaluate", "Score a model, or any tool's masks, on labelled scenes", [this] {
      evaluation_.frames = FrameRange::parse(frames_);
      evaluation_.protocol = protocol();
      evaluation_.detector = detector_.resolved();
      evaluation_.live = detector_.live;
      return run_evaluate(paths(), evaluation_, detector_.model, out_, report_);
    });
    add_scene_flags(*app);
    app->add_option("--masks", evaluation_.masks, "Score these masks; {} is the scene's name, and {dir} its category")
        ->type_name("PATH")
        ->excludes("--model", "--scale", "--live", "--hold", "--bias", "--min-area");
    app->add_option("--json", out_, "Also write the scores here; - for standard output")->type_name("FILE");
    app->add_option("--report", report_, "Also write a page with F over time and the worst frames")
        ->type_name("FILE.html");
    app->footer(
        "Examples:\n  shadowcut evaluate scenes/\n  shadowcut evaluate busStation/ --model bus.model --protocol given "
        "--frames 775:1250");
  }

  void add_rehearse() {
    CLI::App* app = command("rehearse", "Measure what training on a few labelled frames gains on a scene's others",
                            [this] { return run_rehearse(paths(), labelled_, training()); });
    add_scene_flags(*app);
    app->add_option("--labelled", labelled_, "The frames to train on [5]")->type_name("N");
    app->footer("Example:\n  shadowcut rehearse scenes/ --labelled 10");
  }

  void add_reproduce() {
    CLI::App* app = command("reproduce", "Run the papers' experiments on scenes with shadow labels", [this] {
      reproduction_.detector = detector_.resolved();
      return run_reproduce(paths(), reproduction_, out_);
    });
    add_scenes(*app);
    app->add_option("--out", out_, "Also write a page with the tables and the plots")->type_name("FILE.html");
    app->add_option("--methods", reproduction_.methods, "[" + CLI::detail::join(reproduction_.methods) + "]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("NAME,NAME");
    app->add_option("--seed", reproduction_.seed, "Makes the run repeatable [1]")->type_name("S");
    detector_.add_to(*app);
    app->remove_option(app->get_option("--live"));
    app->footer("Example:\n  shadowcut reproduce scenes/ --out papers.html");
  }

  CLI::App app_{"Marks each pixel of a fixed camera's video as background, cast shadow or moving object.", "shadowcut"};
  std::function<int()> chosen_;
  std::vector<std::string> inputs_;
  std::string frames_ = ":", protocol_ = "raw", out_, report_;
  int labelled_ = 5;
  bool quiet_ = false;
  DetectorFlags detector_;
  DetectJob job_;
  PlanOptions plan_;
  TrainOptions training_;
  EvaluateOptions evaluation_;
  ReproduceOptions reproduction_;
};

}  // namespace
}  // namespace shadowcut

int main(int argc, char** argv) {
  // A closed pipe and a file that grows past its limit are then errors that can be reported.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  cv::setNumThreads(0);         // each output already has a thread of its own
  openblas_set_num_threads(1);  // its threads only spin on products this small, and would change their rounding
  return shadowcut::Program().run(argc, argv);
}
