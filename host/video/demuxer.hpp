#pragma once

#include <cstdio>
#include <deque>

#include "host/video/picture.hpp"

namespace shadowcut {

/// The video packets of one file. FFmpeg gets the bytes and not the name, and may open nothing else.
class Demuxer {
 public:
  /// The file ends early once `stop`, if there is one, is true. Throws FileError.
  Demuxer(const std::filesystem::path& path, const std::atomic<bool>* stop);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// False at the end. On a sign of damage, sets `damage_ago` to how many packets before this one it lies.
  bool read(AVPacket& packet, std::optional<int>& damage_ago);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// Nothing for images and raw streams, which carry no timestamps.
  [[nodiscard]] std::optional<Timing> timing() const;
  [[nodiscard]] Orientation orientation() const;
  [[nodiscard]] std::optional<double> share_read() const;
  [[nodiscard]] bool holds_images() const;
  /// The number that the first frame had in the recording that this file was made from.
  [[nodiscard]] std::int64_t first_frame() const;
  /// Whether each packet says when it is shown.
  [[nodiscard]] bool stamps_packets() const { return stamps_packets_; }
  /// Whether packets can be lost with no sign in the container.
  [[nodiscard]] bool may_hide_holes() const { return is("mpegts") || is("mpeg"); }

 private:
  static int read_bytes(void* self, std::uint8_t* to, int size);
  static std::int64_t seek_to(void* self, std::int64_t offset, int whence);
  [[nodiscard]] bool is(std::string_view container) const { return container == format_->iformat->name; }
  void check_readable() const;
  void choose_stream();
  int next_packet(AVPacket& packet);
  [[nodiscard]] bool is_cut_short() const;
  bool restamp_by_index(AVPacket& packet);
  std::optional<int> corruption_ago(const AVPacket* packet);

  std::string name_;
  const std::atomic<bool>* stop_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Av<AVIOContext> io_;
  Av<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  bool stamps_packets_ = false;
  std::deque<std::int64_t> error_positions_;
  std::int64_t last_packet_end_ = 0, last_dts_ = AV_NOPTS_VALUE;
  int index_entry_ = 0;
  std::int64_t ticks_lost_ = 0;
  std::optional<int> suspect_ago_;
};

}  // namespace shadowcut
