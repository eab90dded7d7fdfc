#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "host/video/decoder.hpp"
#include "host/video/normaliser.hpp"

namespace shadowcut {

namespace fs = std::filesystem;

class VideoReader::Impl {
 public:
  Impl(const std::vector<fs::path>& parts, const ReaderOptions& options)
      : options_(options), normaliser_(options.content) {
    if (!(options.fps >= 1e-5 && options.fps <= 1e6))
      throw ArgumentError(fmt::format("{} is no frame rate", options.fps));
    for (const fs::path& part : parts) {
      std::error_code error;
      const bool is_folder = fs::is_directory(part, error);
      if (error && part != "-") throw FileError(fmt::format("cannot open {}: {}", part.string(), error.message()));
      const std::vector<fs::path> files = is_folder ? list_images(part) : std::vector{part};
      if (files.empty()) throw FileError(part.string() + " holds no images");
      for (const fs::path& file : files) files_.push_back({file, is_folder});
    }
    if (files_.empty()) throw ArgumentError("there is no input to read");
    fetch();
    if (!next_) throw FileError(first_failure_.empty() ? "reading was stopped" : first_failure_);
  }

  std::optional<Frame> read() {
    if (!next_ && stand_ins_ == 0) fetch();
    if (stand_ins_ > 0) {
      const double step =
          next_ ? (next_->time_seconds - last_time()) / static_cast<double>(stand_ins_ + 1) : frame_seconds_;
      --stand_ins_;
      return numbered(*(last_ ? last_ : next_), last_ ? last_time() + step : 0);
    }
    if (!next_) return std::nullopt;
    const Frame frame = *std::exchange(next_, std::nullopt);
    return numbered(frame, frame.time_seconds);
  }

  [[nodiscard]] std::optional<double> share_read() const {
    const std::optional<double> of_file = decoder_ ? decoder_->demuxer().share_read() : 1.0;
    if (!of_file) return std::nullopt;
    return (static_cast<double>(opened_) - 1 + *of_file) / static_cast<double>(files_.size());
  }

  std::string damage, decoder_name;

 private:
  struct File {
    fs::path path;
    bool is_one_frame;
  };

  Frame numbered(Frame frame, double time_seconds) {
    frame.number = first_number_ + count_++;
    frame.time_seconds = time_seconds;
    last_ = frame;
    return frame;
  }

  /// A file that gives no frame is damage, as long as another does.
  void lose_file(const std::string& why) {
    if (first_failure_.empty()) first_failure_ = why;
    if (damage.empty()) damage = fmt::format("{} (at frame {})", why, count_ + stand_ins_ + 1);
    if (files_[opened_ - 1].is_one_frame) ++stand_ins_;
  }

  [[nodiscard]] double last_time() const { return last_ ? last_->time_seconds : -frame_seconds_; }

  void open_next_file() {
    const File& file = files_[opened_++];
    frames_before_file_ = count_ + stand_ins_;
    frames_in_file_ = 0;
    time_origin_.reset();
    if (file.is_one_frame && last_ && options_.needs_pixels && !options_.needs_pixels(frames_before_file_ + 1)) {
      ++stand_ins_;
      return;
    }
    try {
      decoder_ = std::make_unique<Decoder>(file.path, options_, frames_before_file_);
      if (opened_ == 1 && options_.content != Content::picture) first_number_ = decoder_->demuxer().first_frame();
    } catch (const FileError& error) {
      lose_file(error.what());
    }
  }

  Decoded decode() {
    while ((decoder_ || opened_ < files_.size()) && !(options_.stop != nullptr && *options_.stop)) {
      if (!decoder_) {
        open_next_file();
        continue;
      }
      Decoded decoded = decoder_->read();
      const std::string& name = decoder_->demuxer().name();
      const bool is_one_frame = files_[opened_ - 1].is_one_frame;
      if (!decoded.frame && frames_in_file_ == 0) {
        const bool size_is_unknown = decoder_->demuxer().stream().codecpar->width == 0;
        lose_file(name + " holds no frame that can be decoded" +
                  (size_is_unknown ? fmt::format(", or is past the limit of {} pixels", kMaxPixels) : ""));
      }
      if (decoder_->first_damage() != 0 && damage.empty()) {
        damage = fmt::format("{} is damaged or cut short near frame {}", name,
                             frames_before_file_ + (is_one_frame ? 1 : decoder_->first_damage()));
      }
      if (decoded.frame && (frames_in_file_++ == 0 || !is_one_frame)) return decoded;
      // What a part has lost at its end needs making up for only if another part follows.
      if (!is_one_frame && (opened_ < files_.size() || options_.needs_pixels)) stand_ins_ += decoded.dropped;
      decoder_.reset();
    }
    return {};
  }

  /// How many frames a gap in time before a frame stands for. A pause such as the camera has made before is none.
  std::int64_t frames_in_gap(double seconds, const Decoded& decoded) {
    constexpr double kMostStandIns = 10'000;
    if (!decoded.at_hole && decoded.dropped == 0) longest_step_ = std::max(longest_step_, seconds);
    if (!decoded.at_hole || seconds < longest_step_ + frame_seconds_ / 2) return 0;
    const double mean_step = count_ > 1 ? last_time() / static_cast<double>(count_ - 1) : frame_seconds_;
    const double missing = std::round(seconds / (mean_step > 1.1 * frame_seconds_ ? mean_step : frame_seconds_)) - 1;
    return missing > 0 && missing <= kMostStandIns ? static_cast<std::int64_t>(missing) : 0;
  }

  /// Also makes up for the frames that are missing before this one. A timestamp that is missing or runs backwards
  /// puts the frame one step after those.
  double time_of(const Decoded& decoded, std::optional<AVRational> time_base) {
    const double expected = last_time() + static_cast<double>(stand_ins_ + decoded.dropped + 1) * frame_seconds_;
    double time = expected;
    std::int64_t missing = decoded.dropped;
    if (time_base && decoded.timestamp != AV_NOPTS_VALUE) {
      const double stamp = static_cast<double>(decoded.timestamp) * av_q2d(*time_base);
      if (!time_origin_ || stamp - *time_origin_ <= last_time()) {
        time_origin_ = stamp - expected;
      } else {
        time = stamp - *time_origin_;
        missing = std::max(missing, frames_in_gap(time - last_time(), decoded));
      }
    }
    stand_ins_ += missing;
    return time;
  }

  void fetch() {
    Decoded decoded = decode();
    Av<AVFrame> frame = std::move(decoded.frame);
    if (!frame) return;
    const Demuxer& demuxer = decoder_->demuxer();
    const std::optional<Timing> timing = files_[opened_ - 1].is_one_frame ? std::nullopt : demuxer.timing();
    const Timing used = timing.value_or(Timing::at_rate(options_.fps));
    frame_seconds_ = av_q2d(av_inv_q(used.frame_rate));
    decoder_name =
        fmt::format("{} ({})", decoder_->codec_name(), frame->hw_frames_ctx != nullptr ? "NVDEC" : "software");
    const double time = time_of(decoded, timing ? std::optional(used.time_base) : std::nullopt);
    frame = normaliser_.normalise(std::move(frame), demuxer.orientation(), demuxer.name(),
                                  !files_[opened_ - 1].is_one_frame);
    const ImageView view = view_of(*frame).value();
    next_ = Frame{view, 0, time, std::make_shared<const Frame::Data>(Frame::Data{std::move(frame), used})};
  }

  ReaderOptions options_;
  Normaliser normaliser_;
  std::vector<File> files_;
  std::int64_t first_number_ = 1;
  std::size_t opened_ = 0;
  std::unique_ptr<Decoder> decoder_;
  std::optional<Frame> last_, next_;
  /// Destroyed or skipped frames that are still to be made up for, before `next_`.
  std::int64_t stand_ins_ = 0;
  std::int64_t count_ = 0, frames_before_file_ = 0, frames_in_file_ = 0;
  double frame_seconds_ = 0, longest_step_ = 0;
  std::optional<double> time_origin_;
  std::string first_failure_;
};

VideoReader::VideoReader(const fs::path& input, const ReaderOptions& options)
    : VideoReader(std::vector{input}, options) {}
VideoReader::VideoReader(const std::vector<fs::path>& parts, const ReaderOptions& options)
    : impl_(std::make_unique<Impl>(parts, options)) {}
VideoReader::VideoReader(VideoReader&& other) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&& other) noexcept = default;
VideoReader::~VideoReader() = default;

std::optional<Frame> VideoReader::read() { return impl_->read(); }
std::string VideoReader::damage() const { return impl_->damage; }
std::string VideoReader::decoder() const { return impl_->decoder_name; }
std::optional<double> VideoReader::share_read() const { return impl_->share_read(); }

FrameRange FrameRange::parse(const std::string& text) {
  FrameRange range;
  const std::size_t colon = text.find(':');
  const auto read = [](std::string_view digits, std::int64_t& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return digits.empty() || (error == std::errc() && end == digits.end());
  };
  if (colon == std::string::npos || !read(text.substr(0, colon), range.first) ||
      !read(text.substr(colon + 1), range.last) || range.first < 1 || range.last < range.first) {
    throw ArgumentError(
        fmt::format("'{}' is no range of frames; write FIRST:LAST, counted from 1, such as 300:774", text));
  }
  return range;
}

}  // namespace shadowcut
