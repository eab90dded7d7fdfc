#include "host/video/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "host/video/log.hpp"

namespace shadowcut {
namespace {

/// More than a decoder ever holds back, for its threads and for reordering.
constexpr int kDecoderDelayFrames = 48;
/// H.264 and HEVC show a frame at most this far from where it is stored.
constexpr int kMostReordering = 16;

}  // namespace

Decoder::Decoder(const std::filesystem::path& path, const ReaderOptions& options, std::int64_t frames_before)
    : demuxer_(path, options.stop), needs_pixels_(options.needs_pixels), frames_before_(frames_before) {
  const AVCodecParameters& parameters = *demuxer_.stream().codecpar;
  if (std::max(parameters.width, parameters.height) > kMaxSidePx ||
      std::int64_t{parameters.width} * parameters.height > kMaxPixels) {
    throw FileError(fmt::format("{} is {}x{}, past the limit of {} pixels a side and {} in all", demuxer_.name(),
                                parameters.width, parameters.height, kMaxSidePx, kMaxPixels));
  }
  const std::string failure =
      fmt::format("cannot decode the {} video in {}", avcodec_get_name(parameters.codec_id), demuxer_.name());
  const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
  if (codec == nullptr) check(AVERROR_DECODER_NOT_FOUND, failure);
  codec_ = own(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(codec_.get(), &parameters), failure);
  codec_->pkt_timebase = demuxer_.stream().time_base;
  codec_->max_pixels = kMaxPixels;
  const int threads = options.threads > 0 ? options.threads : static_cast<int>(std::thread::hardware_concurrency());
  // Threads that each take a frame hold as many back, which a stream that is still being recorded would notice.
  codec_->thread_count = demuxer_.holds_images() ? 1 : std::clamp(threads, 1, 16);
  if (!demuxer_.share_read()) codec_->thread_type = FF_THREAD_SLICE;
  if (options.content == Content::picture && demuxer_.orientation().is_upright())
    nvdec_.attach(*codec_, options.device);
  watch_decoder(*codec_, complained_);
  check(avcodec_open2(codec_.get(), codec, nullptr), failure);
}

void Decoder::note_damage(std::int64_t frame, bool is_hole) {
  first_damage_ = first_damage_ == 0 ? frame : std::min(first_damage_, frame);
  frames_at_last_damage_ = frames_;
  if (is_hole) holes_.insert(frame);
}

void Decoder::note_broken_frame() { note_damage(position_ + 1, demuxer_.may_hide_holes()); }

/// Whether the frame of this packet, counted from 1, could be a needed one if nothing refers to it.
bool Decoder::is_needed(std::int64_t packet) const {
  if (!needs_pixels_ || packet == 1) return true;
  // Such a frame is shown as soon as it is decoded: at its own place, less those that were stored early.
  const int early = codec_->codec_id == AV_CODEC_ID_MJPEG ? 0 : std::max(2, demuxer_.stream().codecpar->video_delay);
  for (std::int64_t place = std::max<std::int64_t>(1, packet - early); place <= packet; ++place) {
    if (needs_pixels_(frames_before_ + place - unnumbered_)) return true;
  }
  return false;
}

void Decoder::take_packet() {
  do {
    std::optional<int> damage_ago;
    draining_ = !demuxer_.read(*packet_, damage_ago);
    ++packets_;
    if (damage_ago) note_damage(std::max<std::int64_t>(1, packets_ - *damage_ago), true);
    if (draining_) return;
    if (!demuxer_.stamps_packets()) packet_->pts = packets_;
    if (packet_->dts != AV_NOPTS_VALUE && packet_->dts < std::exchange(last_dts_, packet_->dts)) ++era_;
    if ((packet_->flags & AV_PKT_FLAG_DISCARD) != 0) {
      ++unnumbered_;
    } else if (packet_->pts != AV_NOPTS_VALUE) {
      ledger_.enter(packet_->pts, era_);
    }
  } while (codec_->codec_id == AV_CODEC_ID_MJPEG && !is_needed(packets_));
  if (codec_->codec_id == AV_CODEC_ID_H264 && demuxer_.stamps_packets())
    codec_->skip_frame = is_needed(packets_) ? AVDISCARD_DEFAULT : AVDISCARD_NONREF;
}

void Decoder::feed() {
  if (!packet_waits_) take_packet();
  const int status = avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get());
  packet_waits_ = status == AVERROR(EAGAIN);
  if (status < 0 && !packet_waits_) note_broken_frame();
}

/// Nothing for a frame that damage has delayed until after its place was given away.
std::optional<Decoded> Decoder::account_for(Av<AVFrame> frame) {
  const bool stamped = demuxer_.stamps_packets();
  const bool in_order = stamped || codec_->has_b_frames == 0 || frame->pict_type == AV_PICTURE_TYPE_I;
  const std::optional<std::int64_t> dropped = ledger_.settle(frame->pts, in_order);
  const bool drops_expected =
      (needs_pixels_ && frames_ > 0) || (first_damage_ != 0 && frames_ - frames_at_last_damage_ <= kDecoderDelayFrames);
  if (!drops_expected && frames_ > 0 && dropped != 0) ledger_is_sound_ = false;
  const bool counts = drops_expected && ledger_is_sound_;
  if (counts && !dropped && frame->pts != AV_NOPTS_VALUE) return std::nullopt;
  if (!counts) unnumbered_ += dropped.value_or(0);

  Decoded decoded{nullptr, stamped ? frame->best_effort_timestamp : frame->pkt_dts, counts ? dropped.value_or(0) : 0};
  holes_.erase(holes_.begin(), holes_.lower_bound(position_ - kMostReordering));
  decoded.at_hole = !holes_.empty() && *holes_.begin() <= position_ + decoded.dropped + codec_->has_b_frames + 2;
  ++frames_;
  position_ += decoded.dropped + 1;
  frame->sample_aspect_ratio =
      av_guess_sample_aspect_ratio(nullptr, const_cast<AVStream*>(&demuxer_.stream()), frame.get());
  decoded.frame = frame->hw_frames_ctx != nullptr ? nvdec_.detach(*frame) : std::move(frame);
  return decoded;
}

Decoded Decoder::read() {
  for (int errors_in_drain = 0; errors_in_drain < kDecoderDelayFrames;) {
    Av<AVFrame> frame = own(av_frame_alloc());
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    const bool failed = status < 0 && status != AVERROR(EAGAIN) && status != AVERROR_EOF;
    if (complained_.exchange(false) || failed || frame->decode_error_flags != 0 ||
        (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0)
      note_broken_frame();
    if (status == AVERROR_EOF) break;
    if (status >= 0) {
      if (std::optional<Decoded> decoded = account_for(std::move(frame))) return std::move(*decoded);
    } else if (draining_ && !packet_waits_) {
      ++errors_in_drain;
    } else {
      feed();
    }
  }
  return {.dropped = ledger_is_sound_ && (needs_pixels_ || first_damage_ != 0) ? ledger_.size() : 0};
}

}  // namespace shadowcut
