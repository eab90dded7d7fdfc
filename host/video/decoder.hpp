#pragma once

#include <set>

#include "host/video/demuxer.hpp"
#include "host/video/ledger.hpp"
#include "host/video/nvdec.hpp"

namespace shadowcut {

struct Decoded {
  /// Null at the end.
  Av<AVFrame> frame;
  std::int64_t timestamp = AV_NOPTS_VALUE;
  /// Packets since the last frame that gave none, because of damage or because their pixels are not needed.
  std::int64_t dropped = 0;
  /// The file has lost packets about here, which only a gap in the timestamps can show.
  bool at_hole = false;
};

/// The frames of one file, as they are coded. It goes on past damage.
class Decoder {
 public:
  /// The file follows `frames_before` others of its recording. Throws FileError.
  Decoder(const std::filesystem::path& path, const ReaderOptions& options, std::int64_t frames_before);

  Decoded read();

  [[nodiscard]] const Demuxer& demuxer() const { return demuxer_; }
  [[nodiscard]] const char* codec_name() const { return avcodec_get_name(codec_->codec_id); }
  /// The frame of this file, from 1, near which the first damage is; 0 for none.
  [[nodiscard]] std::int64_t first_damage() const { return first_damage_; }

 private:
  void note_damage(std::int64_t frame, bool is_hole);
  void note_broken_frame();
  [[nodiscard]] bool is_needed(std::int64_t packet) const;
  void take_packet();
  void feed();
  std::optional<Decoded> account_for(Av<AVFrame> frame);

  Demuxer demuxer_;
  std::function<bool(std::int64_t)> needs_pixels_;
  std::int64_t frames_before_;
  Nvdec nvdec_;
  std::atomic<bool> complained_ = false;
  Av<AVCodecContext> codec_;
  Av<AVPacket> packet_ = own(av_packet_alloc());
  bool packet_waits_ = false, draining_ = false;

  Ledger ledger_;
  /// Not so where each field has a packet, or where the timestamps are out of order.
  bool ledger_is_sound_ = true;
  int era_ = 0;
  std::int64_t last_dts_ = AV_NOPTS_VALUE;
  /// `position_` counts the frames that came out and those that were dropped.
  std::int64_t packets_ = 0, frames_ = 0, position_ = 0;
  /// Packets that are no frame of the recording: those that an edit cuts away, or that precede the first key frame.
  std::int64_t unnumbered_ = 0;
  std::int64_t first_damage_ = 0, frames_at_last_damage_ = 0;
  std::set<std::int64_t> holes_;
};

}  // namespace shadowcut
