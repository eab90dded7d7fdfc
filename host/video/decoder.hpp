#pragma once

#include "host/video/demuxer.hpp"
#include "host/video/nvdec.hpp"

namespace shadowcut {

/// The frames of one file, as they are coded. It goes on past damage.
class Decoder {
 public:
  /// Throws FileError.
  Decoder(const std::filesystem::path& path, const ReaderOptions& options);

  /// Null at the end.
  Av<AVFrame> read();

  [[nodiscard]] const Demuxer& demuxer() const { return demuxer_; }
  [[nodiscard]] const char* codec_name() const { return avcodec_get_name(codec_->codec_id); }
  /// The frame of this file, from 1, near which the first damage is; 0 for none.
  [[nodiscard]] std::int64_t first_damage() const { return first_damage_; }
  /// Whether frames may be missing just before the last one read.
  [[nodiscard]] bool is_near_damage() const;

 private:
  void note_damage(std::int64_t frame);
  void feed();

  Demuxer demuxer_;
  Nvdec nvdec_;
  Av<AVCodecContext> codec_;
  Av<AVPacket> packet_ = own(av_packet_alloc());
  bool packet_waits_ = false, draining_ = false;
  std::int64_t packets_ = 0, frames_ = 0;
  std::int64_t first_damage_ = 0, frames_at_last_damage_ = 0;
};

}  // namespace shadowcut
