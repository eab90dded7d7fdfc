#pragma once

#include <cstdio>

#include "host/video/picture.hpp"

namespace shadowcut {

/// The video packets of one file. FFmpeg gets the bytes and not the name, and may open nothing else.
class Demuxer {
 public:
  /// Throws FileError.
  explicit Demuxer(const std::filesystem::path& path);

  /// False at the end. Sets `damaged` on any sign of damage.
  bool read(AVPacket& packet, bool& damaged);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  /// Nothing for images and raw streams, which carry no timestamps.
  [[nodiscard]] std::optional<Timing> timing() const;
  [[nodiscard]] Orientation orientation() const;
  [[nodiscard]] std::optional<double> share_read() const;
  [[nodiscard]] bool holds_images() const;

 private:
  void choose_stream();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Av<AVIOContext> io_;
  Av<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  bool damaged_at_start_ = false;
  std::int64_t last_packet_end_ = 0;
};

}  // namespace shadowcut
