// Reading and writing video, through FFmpeg's libraries. The first use of this library silences FFmpeg's log for the
// whole process: some damage to a file is reported nowhere else, so the library has to listen to it.
#pragma once

#include <atomic>
#include <functional>
#include <limits>

#include "shadowcut/shadowcut.hpp"

namespace shadowcut {

/// Frames count from 1, and both ends are included.
struct FrameRange {
  std::int64_t first = 1;
  std::int64_t last = std::numeric_limits<std::int64_t>::max();

  /// Reads `FIRST:LAST`; either may be left out. Throws ArgumentError.
  SHADOWCUT_API static FrameRange parse(const std::string& text);
  [[nodiscard]] bool contains(std::int64_t number) const { return number >= first && number <= last; }
};

/// A decoded, upright frame. Copies share its pixels.
struct Frame {
  struct Data;
  ImageView view;
  std::int64_t number = 0;
  /// Since the first frame.
  double time_seconds = 0;
  std::shared_ptr<const Data> data;
};

enum class Content {
  picture,
  stencil,  ///< grey; zero where the picture is black
  labels,   ///< grey, with exactly the file's values; colours are refused
};

struct ReaderOptions {
  Content content = Content::picture;
  /// The rate of frames that carry no timestamp.
  double fps = 25;
  /// 0 is one for each core.
  int threads = 0;
  /// With a GPU here, NVDEC decodes what it can, and those frames stay in device memory.
  DeviceInfo device{};
  /// Frames whose number this refuses may hold an earlier frame's pixels, where that saves decoding.
  std::function<bool(std::int64_t)> needs_pixels{};
  /// Once this is true the input ends, even if it is a pipe that sends nothing.
  const std::atomic<bool>* stop = nullptr;
};

/// Reads a video, an image, a folder of images in natural order, or `-` for standard input.
/// It never opens a file or an address that the input names. Throws FileError.
class SHADOWCUT_API VideoReader {
 public:
  explicit VideoReader(const std::filesystem::path& input, const ReaderOptions& options = {});
  /// Consecutive parts of one recording.
  explicit VideoReader(const std::vector<std::filesystem::path>& parts, const ReaderOptions& options = {});
  VideoReader(VideoReader&& other) noexcept;
  VideoReader& operator=(VideoReader&& other) noexcept;
  ~VideoReader();

  /// Every frame has the first one's size. A frame that damage has destroyed is replaced by its neighbour, so that
  /// the later ones keep their numbers.
  std::optional<Frame> read();

  /// Where the first damage so far is; empty if there was none.
  [[nodiscard]] std::string damage() const;
  /// Such as `h264 (software)` or `hevc (NVDEC)`.
  [[nodiscard]] std::string decoder() const;
  /// An estimate of how much has been read, 0..1; nothing for a stream.
  [[nodiscard]] std::optional<double> share_read() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The frames of a folder in natural order, without stray files. Throws FileError.
SHADOWCUT_API std::vector<std::filesystem::path> list_images(const std::filesystem::path& folder);

/// Writes host images to a path of the kinds that `Outputs` describes. Throws FileError.
class SHADOWCUT_API VideoWriter {
 public:
  VideoWriter(const std::string& path, double fps);
  VideoWriter(VideoWriter&& other) noexcept;
  VideoWriter& operator=(VideoWriter&& other) noexcept;
  /// Without `finish`, what was written is removed.
  ~VideoWriter();

  void write(const ImageView& image);
  void finish();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// A path that ends in `/` is a folder of PNGs, and one like `dir/bin%06d.png` names them otherwise. `.mkv` is
/// lossless FFV1, and `.mp4` is H.264. An empty path is not written.
struct Outputs {
  std::string masks, overlay, shadow_free, scores;
  /// JSON Lines; `-` is standard output.
  std::string blobs;
  /// The most lines of the overlay; 0 keeps the input's.
  int overlay_height = 0;
};

struct Progress {
  std::int64_t frames = 0;
  std::optional<double> share;
  bool looking_ahead = false;
};

/// One recording, and all that is to be done with it.
struct DetectJob {
  std::vector<std::filesystem::path> parts;
  Outputs outputs;
  Options options;
  /// An image, a source with a mask for each frame, and an image; each may be empty.
  std::filesystem::path background, foreground, roi;
  FrameRange frames;
  /// Start from the first frames, with no look-ahead.
  bool live = false;

  /// Called in the frames' order, on the calling thread. The result's images are on the host.
  std::function<void(const Frame&, const Result&)> on_frame;
  /// Have those results hold their working images.
  bool working_images = false;
  std::function<void(const Progress&)> on_progress;
  /// Once this is true the job ends. Its files are finished, but keep `.part` in their names.
  const std::atomic<bool>* stop = nullptr;
};

struct DetectSummary {
  std::int64_t frames = 0;
  double seconds = 0;
  int scale = 1;
  DeviceInfo device;
  std::string decoder;
  std::vector<std::string> files;
  /// Where the input is damaged; empty if it is not. The outputs are complete all the same.
  std::string damage;
  bool stopped = false;
};

/// Decodes, detects and writes, all at once. Replaces existing outputs: `plan_jobs` is what guards them.
SHADOWCUT_API DetectSummary detect(const DetectJob& job);

struct PlanOptions {
  bool join = false;
  bool overwrite = false;
  bool skip_done = false;
};

struct Plan {
  std::vector<DetectJob> jobs;
  /// The recordings whose outputs are already complete.
  std::vector<std::filesystem::path> skipped;
};

/// A job for each recording among `inputs`, with `{}` and `{dir}` in the pattern's paths filled in. Throws
/// ArgumentError for outputs that make no sense or would be shared, and FileError for one that may not be replaced.
SHADOWCUT_API Plan plan_jobs(const std::vector<std::filesystem::path>& inputs, const DetectJob& pattern,
                             const PlanOptions& options = {});

/// The versions of FFmpeg's libraries, and the decoders and encoders that they have of those that matter here.
SHADOWCUT_API std::vector<std::string> describe_codecs();

}  // namespace shadowcut
