#include "host/video/sink.hpp"

extern "C" {
#include <libavutil/opt.h>
}
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "host/files/part_file.hpp"
#include "host/video/encoder.hpp"
#include "host/video/log.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

class PngSink final : public Sink {
 public:
  PngSink(Destination destination, FrameRange range, int threads)
      : destination_(std::move(destination)),
        range_(range),
        threads_(threads),
        made_folder_(!is_there(destination_.marker().parent_path())),
        was_unfinished_(destination_.is_unfinished()),
        marker_(std::in_place, destination_.marker()) {}
  PngSink(const PngSink&) = delete;
  PngSink& operator=(const PngSink&) = delete;

  ~PngSink() override {
    if (kept_) return;
    std::error_code ignored;
    for (std::int64_t i = 0; i < written_; ++i) fs::remove(destination_.file(range_.first + i), ignored);
    // What is left of an older set must not pass for a whole one.
    if ((was_unfinished_ || written_ > 0) && !destination_.existing(range_).empty()) marker_->keep_partial();
    marker_.reset();
    if (made_folder_) fs::remove(destination_.marker().parent_path(), ignored);
  }

  void write(AVFrame& frame, const Stamp& stamp) override {
    if (!encoder_) encoder_.emplace(AV_CODEC_ID_PNG, frame, stamp.timing, threads_, destination_.name());
    frame.pts = stamp.number;
    encode(&frame);
  }

  void flush() override {
    if (encoder_) encode(nullptr);
  }

  std::string finish() override {
    kept_ = true;
    for (const auto& [number, file] : destination_.existing({range_.first + written_, range_.last})) fs::remove(file);
    marker_.reset();
    return fmt::format("{} ({} PNGs)", destination_.name(), written_);
  }

  std::string keep_partial() override {
    kept_ = true;
    marker_->keep_partial();
    return fmt::format("{} ({} PNGs, unfinished)", destination_.name(), written_);
  }

 private:
  void encode(const AVFrame* frame) {
    encoder_->encode(frame, [&](const AVPacket& packet) {
      PartFile file(destination_.file(range_.first + written_));
      file.write({reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)});
      file.commit(false);
      ++written_;
    });
  }

  Destination destination_;
  FrameRange range_;
  int threads_;
  std::optional<Encoder> encoder_;
  std::int64_t written_ = 0;
  bool made_folder_, was_unfinished_, kept_ = false;
  std::optional<PartFile> marker_;
};

class VideoSink final : public Sink {
 public:
  VideoSink(const Destination& destination, std::int64_t first_frame, int threads)
      : name_(destination.name()),
        first_frame_(first_frame),
        is_mp4_(destination.kind() == Destination::Kind::mp4),
        threads_(threads),
        file_(destination.file()) {}

  void write(AVFrame& frame, const Stamp& stamp) override {
    if (!encoder_) start(frame, stamp.timing);
    last_pts_ =
        std::max<std::int64_t>(std::llround(stamp.time_seconds / av_q2d(encoder_->context().time_base)), last_pts_ + 1);
    frame.pts = last_pts_;
    encode(&frame);
  }

  void flush() override {
    if (!encoder_) return;
    encode(nullptr);
    check_written(av_write_trailer(format_.get()));
  }

  std::string finish() override {
    file_.commit();
    return name_;
  }

  std::string keep_partial() override { return file_.keep_partial(); }

 private:
  /// Exceptions cannot pass through FFmpeg, so the file's own error waits here.
  template <class Act>
  static std::int64_t guarded(void* self, Act act) {
    auto* sink = static_cast<VideoSink*>(self);
    try {
      return act(sink->file_);
    } catch (const std::exception&) {
      sink->error_ = std::current_exception();
      return AVERROR(EIO);
    }
  }

  static int write_bytes(void* self, WrittenBytes bytes, int size) {
    return static_cast<int>(guarded(self, [=](PartFile& file) {
      file.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
      return size;
    }));
  }

  static std::int64_t seek_to(void* self, std::int64_t offset, int whence) {
    return whence == AVSEEK_SIZE ? -1 : guarded(self, [=](PartFile& file) { return file.seek(offset, whence); });
  }

  void check_written(int status) const {
    if (error_) std::rethrow_exception(error_);
    check(status, "cannot write " + name_);
  }

  void start(const AVFrame& first, Timing timing) {
    // Later parts of a recording may count time more finely than the first.
    constexpr int kLeastTicksPerSecond = 1000;
    while (timing.time_base.den < std::int64_t{kLeastTicksPerSecond} * timing.time_base.num &&
           timing.time_base.den < (1 << 24))
      timing.time_base.den *= 10;
    encoder_.emplace(is_mp4_ ? AV_CODEC_ID_H264 : AV_CODEC_ID_FFV1, first, timing, threads_, name_);
    const bool seekable = !PartFile::is_stream(name_);
    io_ = make_io(this, nullptr, write_bytes, seekable ? seek_to : nullptr);
    AVFormatContext* format = nullptr;
    check_written(avformat_alloc_output_context2(&format, nullptr, is_mp4_ ? "mp4" : "matroska", nullptr));
    format_.reset(format);
    format->pb = io_.get();
    AVStream* stream = avformat_new_stream(format, nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    check_written(avcodec_parameters_from_context(stream->codecpar, &encoder_->context()));
    stream->time_base = timing.time_base;
    stream->avg_frame_rate = timing.frame_rate;
    stream->sample_aspect_ratio = first.sample_aspect_ratio;
    if (is_mp4_ && !seekable) av_opt_set(format, "movflags", "frag_keyframe+empty_moov", AV_OPT_SEARCH_CHILDREN);
    if (first_frame_ > 1)
      check_written(
          av_dict_set(&format->metadata, "comment", fmt::format("{}{}", kFirstFrameNote, first_frame_).c_str(), 0));
    check_written(avformat_write_header(format, nullptr));
  }

  void encode(const AVFrame* frame) {
    const AVCodecContext& codec = encoder_->context();
    encoder_->encode(frame, [&](AVPacket& packet) {
      packet.duration = av_rescale_q(1, av_inv_q(codec.framerate), codec.time_base);
      av_packet_rescale_ts(&packet, codec.time_base, format_->streams[0]->time_base);
      check_written(av_write_frame(format_.get(), &packet));
    });
  }

  std::string name_;
  std::int64_t first_frame_;
  bool is_mp4_;
  int threads_;
  PartFile file_;
  std::exception_ptr error_;
  std::optional<Encoder> encoder_;
  Av<AVIOContext> io_;
  std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_{nullptr, avformat_free_context};
  std::int64_t last_pts_ = -1;
};

}  // namespace

std::unique_ptr<Sink> open_sink(const Destination& destination, FrameRange range, int threads) {
  take_over_log();
  if (destination.kind() == Destination::Kind::pngs) return std::make_unique<PngSink>(destination, range, threads);
  return std::make_unique<VideoSink>(destination, range.first, threads);
}

}  // namespace shadowcut
