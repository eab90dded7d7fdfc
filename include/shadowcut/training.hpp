// Labelled scenes: scoring a detector on them, and training a model from them.
#pragma once

#include "shadowcut/video.hpp"

namespace shadowcut {

/// Label values, as CDnet has them. Masks in other conventions are read into these.
inline constexpr std::uint8_t kLabelStatic = 0;
inline constexpr std::uint8_t kLabelShadow = 50;
inline constexpr std::uint8_t kLabelOutside = 85;
inline constexpr std::uint8_t kLabelUnknown = 170;
inline constexpr std::uint8_t kLabelObject = 255;

inline constexpr std::int64_t kMaxSamples = 1'000'000'000;

enum class Protocol {
  raw,    ///< only the frames go in
  given,  ///< the papers' setting: the foreground and the background come from the labels
};

/// A folder with `input` and `groundtruth`, each a video or a folder of images, and perhaps `temporalROI.txt` and
/// `ROI.bmp`.
struct Scene {
  std::string name;
  /// The folder between the one that was searched and the scene, as in CDnet's tree; else empty.
  std::string category;
  std::filesystem::path input, labels, roi;
  FrameRange scored;
  /// If there are any, the labels of all other frames are ignored.
  std::vector<std::int64_t> only_frames{};
};

/// The scene in a folder, or else the scenes up to two levels below it. Throws FileError.
SHADOWCUT_API std::vector<Scene> find_scenes(const std::filesystem::path& folder);

/// Sums over the scored pixels. A ratio is empty where the labels cannot say.
struct SHADOWCUT_API Counts {
  /// Output 255 is positive; so is label 255, and labels 0 and 50 are negative.
  std::int64_t true_positives = 0, false_positives = 0, false_negatives = 0, true_negatives = 0;
  /// Of label 50: all, those called shadow, and those called object.
  std::int64_t shadows = 0, shadows_found = 0, shadows_as_objects = 0;
  /// Object regions of 50 pixels or more, matched where their boxes overlap by half (IoU).
  std::int64_t boxes_matched = 0, boxes_false = 0, boxes_missed = 0;

  /// Adds a grey mask on the host, against labels of its size.
  void add(const ImageView& mask, const ImageView& labels);
  Counts& operator+=(const Counts& other);

  [[nodiscard]] std::optional<double> eta() const;
  /// The same as recall.
  [[nodiscard]] std::optional<double> xi() const;
  [[nodiscard]] std::optional<double> average() const;
  [[nodiscard]] std::optional<double> precision() const;
  [[nodiscard]] std::optional<double> f_measure() const;
  [[nodiscard]] std::optional<double> box_f_measure() const;
  /// The share of the labelled shadow that stays out of the object mask.
  [[nodiscard]] std::optional<double> shadow_kept_out() const;
};

struct EvaluateOptions {
  Options detector;
  Protocol protocol = Protocol::raw;
  /// Detection starts at frame 1; only these frames' labels are used.
  FrameRange frames;
  bool live = false;
  /// Score these masks, a video or a folder of numbered images, and run no detector.
  std::filesystem::path masks;
  /// Called in place of the detector with every frame in turn, as RGBA. Returns a grey mask.
  std::function<ImageView(const ImageView&)> subtractor;
  /// Gather the timeline and the snapshots that `score_report` shows. Their size does not grow with the video's length.
  bool details = false;
  /// Receives each scored frame's number and counts, in order.
  std::function<void(std::int64_t, const Counts&)> on_frame;
};

/// Consecutive scored frames.
struct Stretch {
  FrameRange frames;
  Counts counts;
};

/// A scored frame, with pictures of at most 640 pixels a side as `data:` URLs.
struct Snapshot {
  std::int64_t number = 0;
  Counts counts;
  std::string frame, overlay, error_map;
};

struct SceneScore {
  Scene scene;
  Counts counts;
  std::int64_t frames = 0;
  int scale = 1;
  bool trained_on = false;
  std::vector<Stretch> timeline;
  /// The frames with the most wrong pixels, and those with a median number.
  std::vector<Snapshot> worst, typical;
};

/// Throws FileError.
SHADOWCUT_API SceneScore evaluate(const Scene& scene, const EvaluateOptions& options = {});
/// A table for people, the same as JSON, and one self-contained HTML page with whatever details the scores hold.
SHADOWCUT_API std::string score_table(const std::vector<SceneScore>& scores);
SHADOWCUT_API std::string score_json(const std::vector<SceneScore>& scores, const EvaluateOptions& options,
                                     const std::string& model_name);
SHADOWCUT_API std::string score_report(const std::vector<SceneScore>& scores, const EvaluateOptions& options,
                                       const std::string& model_name);

struct TrainOptions {
  /// `paper`, `cascade`, `convnet` or `fcn`.
  std::string method = "cascade";
  Protocol protocol = Protocol::raw;
  FrameRange frames;
  /// Random hidden units for each stage. With 0, `cascade` keeps those of `detector.model`, and `paper` draws 256.
  int hidden = 0;
  /// Pixels for each stage of an ELM, patches for `convnet`, crops for `fcn`; 0 is the method's own number.
  std::int64_t samples = 0;
  std::uint64_t seed = 1;
  /// The device, and the detector that finds the motion in raw video.
  Options detector;
  /// Find that motion with no look-ahead, as a live detector will.
  bool live = false;

  /// Train for cameras in general, as the built-in models are: from examples that are generated out of the scenes,
  /// and for `cascade` with `hidden` (32) units tuned by gradient descent. `protocol` and `detector.model` are unused.
  bool general = false;
  /// For `general`: a folder with the same photographs in `lit/` and in `shadow/`. May be empty.
  std::filesystem::path shadow_pairs;

  /// For `convnet`: the side of a patch (20, 32 or 48), the pooling's stride (1 or 2), and whether patches hold the
  /// background beside the frame.
  int patch_px = 32;
  int pool_stride = 2;
  bool patch_background = true;
  /// For the networks; 0 is the method's own.
  float learning_rate = 0;
  /// Asked before each of a network's steps. Once it says yes, the result has the best weights so far; if none has done
  /// better than the starting ones, `train` throws Error.
  std::function<bool()> should_stop;

  /// Receives lines that say what training has found and is doing.
  std::function<void(const std::string&)> log;
};

/// Throws ArgumentError for bad options, and FileError for a scene that cannot be read or learned from.
SHADOWCUT_API Model train(const std::vector<Scene>& scenes, const TrainOptions& options = {});

/// What training on a few labelled frames does for a scene's other frames.
struct Rehearsal {
  std::string name;
  /// The frames that were trained on.
  std::vector<std::int64_t> frames;
  Counts before, after;
  double training_seconds = 0;
  /// The starting model had already learned from the scene.
  bool trained_on = false;
};

/// Trains on `count` frames that are evenly spread over those with an object. Throws as `train` does.
SHADOWCUT_API Rehearsal rehearse(const Scene& scene, int count, const TrainOptions& options = {});
SHADOWCUT_API std::string rehearsal_table(const std::vector<Rehearsal>& rehearsals);

struct ReproduceOptions {
  std::vector<std::string> methods{"paper", "cascade", "convnet", "fcn"};
  std::uint64_t seed = 1;
  /// The device, and the model that `cascade` starts from.
  Options detector;
  std::function<void(const std::string&)> log;
};

struct Reproduction {
  /// The tables for a terminal, and one self-contained HTML page with the tables and the plots.
  std::string text, html;
};

/// The papers' experiments, on those of the scenes that have shadow labels: trained on the first half of the labelled
/// frames and scored on the second, with the foreground given. Throws as `train` does.
SHADOWCUT_API Reproduction reproduce(const std::vector<Scene>& scenes, const ReproduceOptions& options = {});

struct StageCheck {
  std::string stage;
  double difference = 0;
  double limit = 0;
  [[nodiscard]] bool passed() const { return difference <= limit; }
};

/// Runs every stage of detection and training on a device and on the CPU, and says how far they differ.
SHADOWCUT_API std::vector<StageCheck> check_device(const std::string& device);

/// The versions of the libraries that training and detection use.
SHADOWCUT_API std::vector<std::string> describe_libraries();

}  // namespace shadowcut
