#include "host/video/log.hpp"

#include <algorithm>
#include <mutex>

#include "host/video/nvdec.hpp"

namespace shadowcut {
namespace {

/// Named one by one, as sound files from many cameras also draw errors, over their makers' own metadata.
constexpr std::array<std::string_view, 9> kSignsOfDamage{"error y=",
                                                         "overread %d",
                                                         "slice CRC mismatch",
                                                         "concealing",
                                                         "decode_slice_header error",
                                                         "Could not find ref",
                                                         "Error parsing NAL",
                                                         "Skipping invalid undecodable",
                                                         "The cu_qp_delta"};

thread_local const AVFormatContext* watched_demuxer = nullptr;
thread_local std::deque<std::int64_t>* error_positions = nullptr;

/// Its address tells a watched decoder, and its threads' copies, from those of other code in the process.
AVPixelFormat format_for_watched(AVCodecContext* decoder, const AVPixelFormat* formats) {
  return choose_pixel_format(*decoder, formats);
}

void on_log(void* context, int level, const char* format, va_list /*arguments*/) {
  if (context == nullptr || level > AV_LOG_INFO) return;
  if (context == watched_demuxer && level <= AV_LOG_ERROR) error_positions->push_back(avio_tell(watched_demuxer->pb));
  if (*static_cast<const AVClass**>(context) != avcodec_get_class()) return;
  const auto* decoder = static_cast<const AVCodecContext*>(context);
  const auto is_logged = [&](std::string_view sign) { return std::string_view(format).starts_with(sign); };
  if (decoder->get_format == format_for_watched && std::ranges::any_of(kSignsOfDamage, is_logged))
    *static_cast<std::atomic<bool>*>(decoder->opaque) = true;
}

}  // namespace

void take_over_log() {
  static std::once_flag once;
  std::call_once(once, av_log_set_callback, on_log);
}

DemuxerWatch::DemuxerWatch(const AVFormatContext* demuxer, std::deque<std::int64_t>& positions) {
  watched_demuxer = demuxer;
  error_positions = &positions;
}

DemuxerWatch::~DemuxerWatch() { watched_demuxer = nullptr; }

void watch_decoder(AVCodecContext& decoder, std::atomic<bool>& complained) {
  decoder.opaque = &complained;
  decoder.get_format = format_for_watched;
}

}  // namespace shadowcut
