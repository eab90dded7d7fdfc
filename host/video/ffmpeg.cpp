#include "host/video/ffmpeg.hpp"

#include <fmt/core.h>

#include "host/video/log.hpp"

namespace shadowcut {

std::string error_text(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

void check(int code, const std::string& what) {
  if (code < 0) throw FileError(what + ": " + error_text(code));
}

Av<AVIOContext> make_io(void* opaque, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenBytes, int),
                        std::int64_t (*seek)(void*, std::int64_t, int)) {
  constexpr int kBufferBytes = 1 << 16;
  take_over_log();
  std::unique_ptr<void, void (*)(void*)> buffer(av_malloc(kBufferBytes), av_free);
  if (!buffer) throw std::bad_alloc();
  Av<AVIOContext> io = own(avio_alloc_context(static_cast<std::uint8_t*>(buffer.get()), kBufferBytes,
                                              write != nullptr ? 1 : 0, opaque, read, write, seek));
  std::ignore = buffer.release();
  return io;
}

Timing Timing::at_rate(double fps) {
  const AVRational rate = av_d2q(fps, 1'000'000);
  return {av_inv_q(rate), rate};
}

std::vector<std::string> describe_codecs() {
  const auto listed = [](std::string line, std::initializer_list<AVCodecID> ids, auto has) {
    for (const AVCodecID id : ids) line += has(id) ? std::string(" ") + avcodec_get_name(id) : "";
    return line;
  };
  const auto has_nvdec = [](AVCodecID id) {
    const AVCodec* codec = avcodec_find_decoder(id);
    for (int i = 0; codec != nullptr && avcodec_get_hw_config(codec, i) != nullptr; ++i) {
      if (avcodec_get_hw_config(codec, i)->device_type == AV_HWDEVICE_TYPE_CUDA) return true;
    }
    return false;
  };
  const auto decoded = {AV_CODEC_ID_H264,  AV_CODEC_ID_HEVC,  AV_CODEC_ID_VP9,  AV_CODEC_ID_AV1,
                        AV_CODEC_ID_MPEG4, AV_CODEC_ID_MJPEG, AV_CODEC_ID_FFV1, AV_CODEC_ID_PNG};
  return {fmt::format("FFmpeg {}", av_version_info()),
          listed("decoders:", decoded, [](AVCodecID id) { return avcodec_find_decoder(id) != nullptr; }),
          listed("built with NVDEC for:", {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9}, has_nvdec),
          listed("encoders:", {AV_CODEC_ID_H264, AV_CODEC_ID_FFV1, AV_CODEC_ID_PNG},
                 [](AVCodecID id) { return avcodec_find_encoder(id) != nullptr; })};
}

}  // namespace shadowcut
