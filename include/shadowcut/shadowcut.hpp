#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shadowcut/error.hpp"
#include "shadowcut/image.hpp"
#include "shadowcut/model.hpp"

namespace shadowcut {

inline constexpr int kMaxScale = 16;
inline constexpr int kMaxThreads = 1024;

struct Options {
  Model model{};
  /// `auto`, `cpu`, `cuda` (the current GPU) or `cuda:N`. `cpu:baseline`, `cpu:avx2` and `cpu:avx512` fix the
  /// instruction set.
  std::string device = "auto";
  /// Host threads; 0 is one for each core.
  int threads = 0;
  /// Frames are classified at 1/scale of their size. 0 brings the shorter side to 576 pixels or less.
  int scale = 0;
  /// How long a stopped object or shadow keeps its label, in video time.
  double hold_seconds = 120;
  /// The rate of frames that carry no timestamp.
  double fps = 25;
  /// Added to the object score, which runs from about -1 to 1, before its sign is taken.
  float bias = 0;
  /// Smaller regions are dropped. In pixels of the input.
  int min_area_px = 0;
  /// A `cudaStream_t` to work on, which must outlive the detector. Null gives the detector a stream of its own.
  void* cuda_stream = nullptr;
  /// Time each stage for `Detector::stage_times`. This slows detection down.
  bool profile = false;
};

/// Memory of the caller's that receives a mask, one byte a pixel.
struct MaskBuffer {
  void* data = nullptr;
  std::ptrdiff_t pitch_bytes = 0;
  Memory memory = Memory::host;
};

/// What goes with one frame, and what is wanted of it.
struct Request {
  /// Any number. Each has a background of its own.
  int camera = 0;
  /// A time that jumps or runs backwards counts as one frame.
  std::optional<double> time_seconds{};
  /// Negative: automatic. 0: this frame changes nothing. 1: the background starts again from this frame.
  /// In between: the share by which this frame moves the background.
  double learning_rate = -1;
  /// Classify against this image, in place of the camera's background. Such a frame changes no state.
  std::optional<ImageView> background{};
  /// A grey image: each pixel that is not zero becomes object or shadow, and no other does.
  std::optional<ImageView> foreground{};
  /// Where the mask goes. `Result::mask` is then a view of this buffer.
  std::optional<MaskBuffer> mask{};
  /// What the mask holds for a shadow.
  std::uint8_t shadow_value = kShadow;
  /// Bring the mask and the scores of a device frame to the host.
  bool to_host = false;
  bool scores = false;
  bool working_images = false;
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  bool operator==(const Box&) const = default;
};

/// One connected region of the mask, in pixels of the input.
struct Blob {
  Box box;
  int area_px = 0;
  double centroid_x = 0;
  double centroid_y = 0;
  /// The mean chance, 0..1, that its pixels have the right class.
  float score = 0;
  bool operator==(const Blob&) const = default;
};

struct Result {
  int camera = 0;
  /// kBackground, kShadow or kObject for each pixel of the input, in the memory that the input was in.
  Image mask;
  std::vector<Blob> objects;
  std::vector<Blob> shadows;
  /// On request: 0..255 for the chance of "object", of the mask's size and memory.
  Image scores;
  /// On request: the frame, and the background moved and lit to match it, as they were classified.
  /// RGBA on the host, reduced by `scale`; alpha is for the library's own use.
  Image working_frame;
  Image working_background;
  int scale = 1;
  /// The share of the pixels that went through the classifier.
  double moving_share = 0;
  /// The background started afresh from this frame: the first one, a cut, a moved camera or a new size.
  bool restarted = false;
  /// Set by `collect` for a frame that was refused. The result then holds only `camera`.
  std::exception_ptr error;
};

struct DeviceInfo {
  /// `cpu` or `cuda:N`.
  std::string name;
  std::string description;
  /// Why `auto` chose the CPU; empty otherwise.
  std::string fallback_reason;
  /// The `CUcontext` and `cudaStream_t` in use; null on the CPU.
  void* cuda_context = nullptr;
  void* cuda_stream = nullptr;
};

struct StageTime {
  std::string stage;
  double seconds = 0;
};

/// Marks each pixel of a fixed camera's frames as background, cast shadow or moving object.
///
/// Use a detector from one thread at a time; separate detectors share nothing that changes. Every method may throw
/// ArgumentError or DeviceError, those that take a path also FileError, and the detector stays usable afterwards.
class SHADOWCUT_API Detector {
 public:
  explicit Detector(const Options& options = {});
  Detector(Detector&& other) noexcept;
  Detector& operator=(Detector&& other) noexcept;
  ~Detector();

  /// Classifies the next frame and learns from it. The frame's memory is free again on return.
  Result process(const ImageView& frame, const Request& request = {});
  /// The papers' setting: splits a given foreground into object and shadow. Keeps no state.
  Result classify(const ImageView& frame, const ImageView& background, const ImageView& foreground);

  /// Queues a frame of any camera and size. Its memory must stay as it is until `collect` returns.
  void submit(const ImageView& frame, const Request& request = {});
  /// Processes the queue in shared launches. One result for each frame, in the order of submission.
  std::vector<Result> collect();

  /// Offers one frame for a robust first background, which replaces the camera's when it is next used.
  /// Offer any number, in order: an even spread of them is kept.
  void seed(const ImageView& frame, int camera = 0);
  void seed(const std::vector<ImageView>& frames, int camera = 0);
  /// Fixes the camera's background to this image. Noise, exposure and shake are still followed.
  void set_background(const ImageView& image, int camera = 0);
  /// A grey image of the frames' size, whose zero pixels are always background. `std::nullopt` removes it.
  void set_roi(const std::optional<ImageView>& roi, int camera = 0);
  /// A frozen background learns nothing, and never starts afresh by itself.
  void freeze(bool frozen = true, int camera = 0);
  /// Forgets all about the camera, and frees its memory.
  void reset(int camera = 0);
  /// BGR on the host, of the frames' size (enlarged from the working scale). Empty before the first frame.
  Image background(int camera = 0);

  /// Saves the camera's background. Replaces `file` in one step.
  void save_state(const std::filesystem::path& file, int camera = 0);
  /// Goes on from a saved state, whichever device saved it.
  void restore_state(const std::filesystem::path& file, int camera = 0);

  [[nodiscard]] const DeviceInfo& device() const;
  /// With `Options::profile`: the time spent in each stage so far.
  [[nodiscard]] std::vector<StageTime> stage_times() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

SHADOWCUT_API const char* version();

}  // namespace shadowcut
