#include "host/video/demuxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

namespace shadowcut {
namespace {

/// No playlists, concatenation scripts or other formats that name further inputs.
constexpr const char* kContainers =
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,nut,mxf,dhav,dv,ivf,obu,av1,h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,"
    "yuv4mpegpipe,gif,apng,png_pipe,jpeg_pipe,bmp_pipe,tiff_pipe,webp_pipe,pbm_pipe,pgm_pipe,ppm_pipe,pam_pipe";

int descriptor(void* file) { return fileno(static_cast<std::FILE*>(file)); }

/// Unbuffered, so that a pipe's frames are passed on as they come.
int read_bytes(void* file, std::uint8_t* to, int size) {
  const ssize_t got = ::read(descriptor(file), to, size);
  if (got < 0) return AVERROR(errno);
  return got == 0 ? AVERROR_EOF : static_cast<int>(got);
}

std::int64_t seek_to(void* file, std::int64_t offset, int whence) {
  struct stat status {};
  if (whence == AVSEEK_SIZE) return fstat(descriptor(file), &status) == 0 ? status.st_size : AVERROR(errno);
  const std::int64_t at = lseek(descriptor(file), offset, whence & ~AVSEEK_FORCE);
  return at < 0 ? AVERROR(errno) : at;
}

}  // namespace

Demuxer::Demuxer(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_) check(AVERROR(errno), "cannot open " + name_);
  const bool seekable = lseek(descriptor(file_.get()), 0, SEEK_CUR) == 0;
  io_ = make_io(file_.get(), read_bytes, nullptr, seekable ? seek_to : nullptr);
  AVFormatContext* format = own(avformat_alloc_context()).release();
  format->pb = io_.get();
  av_opt_set(format, "format_whitelist", kContainers, 0);
  av_opt_set(format, "protocol_whitelist", "none", 0);
  const int opened = avformat_open_input(&format, "", nullptr, nullptr);  // frees the context if it fails
  format_.reset(format);
  if (opened < 0) {
    const bool unreadable = io_->error < 0 && io_->error != AVERROR_EOF;
    throw FileError(unreadable ? fmt::format("cannot read {}: {}", name_, error_text(io_->error))
                               : name_ + " is not a video or an image in a supported format, or its header is damaged");
  }
  if (!holds_images()) {
    const LogWatch watch(format);
    avformat_find_stream_info(format, nullptr);  // what it cannot find out, decoding will
    damaged_at_start_ = watch.saw_error();
  }
  choose_stream();
}

/// The largest moving picture: not a cover, nor a camera's preview stream.
void Demuxer::choose_stream() {
  const auto pixels = [](const AVStream* stream) {
    return std::int64_t{stream->codecpar->width} * stream->codecpar->height;
  };
  const std::span streams(format_->streams, format_->nb_streams);
  for (AVStream* stream : streams) {
    const bool moves =
        stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
    if (moves && (stream_ == nullptr || pixels(stream) > pixels(stream_))) stream_ = stream;
  }
  if (stream_ == nullptr) throw FileError(name_ + " holds no video");
  for (AVStream* stream : streams) stream->discard = stream == stream_ ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
}

bool Demuxer::holds_images() const { return std::string_view(format_->iformat->name).ends_with("_pipe"); }

bool Demuxer::read(AVPacket& packet, bool& damaged) {
  const LogWatch watch(format_.get());
  int status = 0;
  do {
    av_packet_unref(&packet);
    status = av_read_frame(format_.get(), &packet);
  } while (status >= 0 && packet.stream_index != stream_->index);
  if (status >= 0) last_packet_end_ = packet.pos + packet.size;
  // The Y4M demuxer drops half a frame at the end without a word.
  const bool cut_short = status < 0 && std::string_view(format_->iformat->name) == "yuv4mpegpipe" &&
                         avio_tell(io_.get()) > last_packet_end_ + 6;
  damaged |= std::exchange(damaged_at_start_, false) || watch.saw_error() || cut_short ||
             (status < 0 ? status != AVERROR_EOF : (packet.flags & AV_PKT_FLAG_CORRUPT) != 0);
  return status >= 0;
}

std::optional<Timing> Demuxer::timing() const {
  const std::string_view container = format_->iformat->name;
  if (holds_images() || (format_->iformat->flags & AVFMT_NOTIMESTAMPS) != 0 || container == "mpjpeg")
    return std::nullopt;
  const AVRational rate = av_guess_frame_rate(format_.get(), stream_, nullptr);
  return Timing{stream_->time_base, rate.num > 0 && rate.den > 0 ? rate : Timing{}.frame_rate};
}

Orientation Demuxer::orientation() const {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 29, 100)
  return Orientation::of(av_stream_get_side_data(stream_, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#else
  const AVCodecParameters& codec = *stream_->codecpar;
  const AVPacketSideData* data =
      av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return Orientation::of(data == nullptr ? nullptr : data->data);
#endif
}

std::optional<double> Demuxer::share_read() const {
  const std::int64_t size = io_->seekable != 0 ? avio_size(io_.get()) : 0;
  if (size <= 0) return std::nullopt;
  return std::clamp(static_cast<double>(last_packet_end_) / static_cast<double>(size), 0.0, 1.0);
}

}  // namespace shadowcut
