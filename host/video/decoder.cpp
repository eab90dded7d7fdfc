#include "host/video/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace shadowcut {
namespace {

/// More than a decoder ever holds back, for its threads and for reordering.
constexpr int kDecoderDelayFrames = 48;

}  // namespace

Decoder::Decoder(const std::filesystem::path& path, const ReaderOptions& options) : demuxer_(path) {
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
  check(avcodec_open2(codec_.get(), codec, nullptr), failure);
}

void Decoder::note_damage(std::int64_t frame) {
  first_damage_ = first_damage_ == 0 ? frame : std::min(first_damage_, frame);
  frames_at_last_damage_ = frames_;
}

bool Decoder::is_near_damage() const {
  return first_damage_ != 0 && frames_ - frames_at_last_damage_ <= kDecoderDelayFrames;
}

void Decoder::feed() {
  if (!packet_waits_) {
    bool damaged = false;
    // An empty packet stands for a frame that was never recorded, and would be taken for the end.
    do {
      draining_ = !demuxer_.read(*packet_, damaged);
    } while (!draining_ && packet_->size == 0);
    ++packets_;
    if (damaged) note_damage(packets_);
  }
  const int status = avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get());
  packet_waits_ = status == AVERROR(EAGAIN);
  if (status < 0 && !packet_waits_) note_damage(frames_ + 1);
}

Av<AVFrame> Decoder::read() {
  Av<AVFrame> frame = own(av_frame_alloc());
  for (int errors_in_drain = 0; errors_in_drain < kDecoderDelayFrames;) {
    const int status = avcodec_receive_frame(codec_.get(), frame.get());
    if (status == AVERROR_EOF) break;
    if (status >= 0) {
      ++frames_;
      if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) note_damage(frames_);
      frame->sample_aspect_ratio =
          av_guess_sample_aspect_ratio(nullptr, const_cast<AVStream*>(&demuxer_.stream()), frame.get());
      return frame->hw_frames_ctx != nullptr ? nvdec_.detach(*frame) : std::move(frame);
    }
    if (status != AVERROR(EAGAIN)) note_damage(frames_ + 1);
    if (draining_ && !packet_waits_) {
      ++errors_in_drain;
    } else {
      feed();
    }
  }
  return nullptr;
}

}  // namespace shadowcut
