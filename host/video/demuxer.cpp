#include "host/video/demuxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "host/video/log.hpp"

namespace shadowcut {
namespace {

/// No playlists, concatenation scripts or other formats that name further inputs.
constexpr const char* kContainers =
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,nut,mxf,dhav,dv,ivf,obu,av1,h264,hevc,m4v,mpegvideo,mjpeg,mpjpeg,"
    "yuv4mpegpipe,gif,apng,png_pipe,jpeg_pipe,bmp_pipe,tiff_pipe,webp_pipe,pbm_pipe,pgm_pipe,ppm_pipe,pam_pipe";

}  // namespace

/// Unbuffered, so that a pipe's frames are passed on as they come.
int Demuxer::read_bytes(void* self, std::uint8_t* to, int size) {
  const auto* demuxer = static_cast<const Demuxer*>(self);
  constexpr int kPatienceMs = 100;
  pollfd input{fileno(demuxer->file_.get()), POLLIN, 0};
  do {
    if (demuxer->stop_ != nullptr && *demuxer->stop_) return AVERROR_EOF;
  } while (poll(&input, 1, kPatienceMs) <= 0);
  const ssize_t got = ::read(input.fd, to, size);
  if (got < 0) return AVERROR(errno);
  return got == 0 ? AVERROR_EOF : static_cast<int>(got);
}

std::int64_t Demuxer::seek_to(void* self, std::int64_t offset, int whence) {
  const int file = fileno(static_cast<const Demuxer*>(self)->file_.get());
  struct stat status {};
  if (whence == AVSEEK_SIZE) return fstat(file, &status) == 0 ? status.st_size : AVERROR(errno);
  const std::int64_t at = lseek(file, offset, whence & ~AVSEEK_FORCE);
  return at < 0 ? AVERROR(errno) : at;
}

Demuxer::Demuxer(const std::filesystem::path& path, const std::atomic<bool>* stop)
    : name_(path == "-" ? "standard input" : path.string()),
      stop_(stop),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_) check(AVERROR(errno), "cannot open " + name_);
  const bool seekable = lseek(fileno(file_.get()), 0, SEEK_CUR) == 0;
  io_ = make_io(this, read_bytes, nullptr, seekable ? seek_to : nullptr);
  AVFormatContext* format = own(avformat_alloc_context()).release();
  format->pb = io_.get();
  av_opt_set(format, "format_whitelist", kContainers, 0);
  av_opt_set(format, "protocol_whitelist", "none", 0);
  const int opened = avformat_open_input(&format, "", nullptr, nullptr);  // frees the context if it fails
  format_.reset(format);
  if (opened < 0) {
    check_readable();
    throw FileError(name_ + " is not a video or an image in a supported format, or its header is damaged");
  }
  if (!holds_images()) {
    const DemuxerWatch watch(format, error_positions_);
    avformat_find_stream_info(format, nullptr);  // what it cannot find out, decoding will
  }
  choose_stream();
  stamps_packets_ = !is("avi") && timing();
}

/// A failing disk or network is no damage to the file: another run may read all of it.
void Demuxer::check_readable() const {
  if (io_->error != AVERROR_EOF) check(io_->error, "cannot read " + name_);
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

std::int64_t Demuxer::first_frame() const {
  const AVDictionaryEntry* comment = av_dict_get(format_->metadata, "comment", nullptr, 0);
  const std::string_view text = comment != nullptr ? comment->value : "";
  int number = 1;
  if (text.starts_with(kFirstFrameNote)) std::from_chars(text.begin() + kFirstFrameNote.size(), text.end(), number);
  return std::max(number, 1);
}

bool Demuxer::holds_images() const { return std::string_view(format_->iformat->name).ends_with("_pipe"); }

int Demuxer::next_packet(AVPacket& packet) {
  const DemuxerWatch watch(format_.get(), error_positions_);
  while (true) {
    av_packet_unref(&packet);
    const std::int64_t from = avio_tell(io_.get());
    const int status = av_read_frame(format_.get(), &packet);
    // An empty packet stands for a frame that was never recorded, and a decoder would take it for the end.
    if (status >= 0 && packet.stream_index == stream_->index && packet.size > 0) return status;
    if (status >= 0) continue;
    check_readable();
    if (status != AVERROR_EOF) error_positions_.push_back(from);
    // A demuxer gives up on a long stretch of rubbish, but goes on if it is asked again.
    if (status == AVERROR_EOF || avio_tell(io_.get()) <= from) return status;
  }
}

/// Some ends draw no word from a demuxer: half a Y4M frame, half a transport packet, an MP4 cut between two frames.
bool Demuxer::is_cut_short() const {
  const std::int64_t end = avio_tell(io_.get());
  const AVIndexEntry* last = avformat_index_get_entry(stream_, avformat_index_get_entries_count(stream_) - 1);
  if (last != nullptr && io_->seekable != 0 && last->pos + last->size > avio_size(io_.get())) return true;
  std::int64_t unit = 0;
  if (is("mpegts")) av_opt_get_int(format_.get(), "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &unit);
  return (unit > 0 && end % unit != 0) || (is("yuv4mpegpipe") && end > last_packet_end_ + 6);
}

/// The AVI demuxer stamps packets by counting them, so only the file's index shows that it has passed some over.
/// Returns whether it just has.
bool Demuxer::restamp_by_index(AVPacket& packet) {
  constexpr int kChunkHeaderBytes = 8;
  const AVIndexEntry* entry = nullptr;
  while ((entry = avformat_index_get_entry(stream_, index_entry_)) != nullptr &&
         entry->pos + kChunkHeaderBytes < packet.pos)
    ++index_entry_;
  if (packet.dts == AV_NOPTS_VALUE) return false;
  const bool passed_over =
      entry != nullptr && entry->pos + kChunkHeaderBytes == packet.pos && entry->timestamp > packet.dts + ticks_lost_;
  if (passed_over) ticks_lost_ = entry->timestamp - packet.dts;
  packet.dts += ticks_lost_;
  return passed_over;
}

/// Where two whole transport streams were joined, a packet just before the seam is wrongly marked as corrupt.
/// So the mark counts only once no key frame has followed it in good time. `packet` is null at the end.
std::optional<int> Demuxer::corruption_ago(const AVPacket* packet) {
  constexpr int kMostBeforeSeam = 2;
  if (packet == nullptr) return std::exchange(suspect_ago_, std::nullopt);
  const bool is_marked = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
  if (!is("mpegts")) return is_marked ? std::optional(0) : std::nullopt;
  const std::int64_t last_dts = std::exchange(last_dts_, packet->dts);
  if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && packet->dts <= last_dts + packet->duration * 3 / 2)
    suspect_ago_.reset();
  if (suspect_ago_ && ++*suspect_ago_ >= kMostBeforeSeam) return std::exchange(suspect_ago_, std::nullopt);
  if (is_marked && !suspect_ago_) suspect_ago_ = 0;
  return std::nullopt;
}

bool Demuxer::read(AVPacket& packet, std::optional<int>& damage_ago) {
  const bool got = next_packet(packet) >= 0;
  if (got && packet.pos >= 0) last_packet_end_ = packet.pos + packet.size;
  damage_ago = corruption_ago(got ? &packet : nullptr);
  // The demuxer reads ahead, most of all at the start, so its errors wait for the packet at which they lie.
  const bool past_error =
      std::erase_if(error_positions_, [&](std::int64_t at) { return !got || at < last_packet_end_; }) > 0;
  const bool lacks_bytes = got ? is("avi") && restamp_by_index(packet) : is_cut_short();
  if (!damage_ago && (past_error || lacks_bytes)) damage_ago = 0;
  return got;
}

std::optional<Timing> Demuxer::timing() const {
  constexpr std::array kRawStreams{"h264", "hevc", "obu", "av1", "mjpeg", "mpjpeg"};
  if (holds_images() || std::ranges::any_of(kRawStreams, [&](const char* raw) { return is(raw); })) return std::nullopt;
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
