#include "host/video/nvdec.hpp"

// FFmpeg's header needs only these two types of CUDA's, and leaves out cuda.h if its version is defined.
#define CUDA_VERSION 12000
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

#include <algorithm>

#include "host/video/picture.hpp"

namespace shadowcut {
namespace {

/// FFmpeg loses a row of NVDEC's chroma at odd sizes, and hands over grey and RGB video as if it were YUV.
bool nvdec_keeps_pixels(const AVCodecContext& codec, AVPixelFormat format) {
  return codec.width % 2 == 0 && codec.height % 2 == 0 &&
         (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P || format == AV_PIX_FMT_YUV420P10);
}

}  // namespace

AVPixelFormat choose_pixel_format(AVCodecContext& codec, const AVPixelFormat* offered) {
  if (codec.hw_device_ctx != nullptr && !nvdec_keeps_pixels(codec, codec.sw_pix_fmt)) return codec.sw_pix_fmt;
  return avcodec_default_get_format(&codec, offered);
}

void Nvdec::attach(AVCodecContext& codec, const DeviceInfo& device) {
  // The older codecs' standards leave room for NVDEC's pixels to differ from software's.
  const bool is_exact =
      codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC || codec.codec_id == AV_CODEC_ID_VP9;
  if (device.cuda_context == nullptr || !is_exact) return;
  if (codec.pix_fmt != AV_PIX_FMT_NONE && !nvdec_keeps_pixels(codec, codec.pix_fmt)) return;
  // `av_hwdevice_ctx_create` would refuse a primary context that is active, and work on the default stream.
  device_.reset(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
  if (!device_) return;
  auto* cuda = static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device_->data)->hwctx);
  cuda->cuda_ctx = static_cast<CUcontext>(device.cuda_context);
  cuda->stream = static_cast<CUstream>(device.cuda_stream);
  if (av_hwdevice_ctx_init(device_.get()) < 0) return;
  codec.hw_device_ctx = own(av_buffer_ref(device_.get())).release();
  codec.thread_count = std::min(codec.thread_count, 4);  // each thread takes one of NVDEC's 32 surfaces
}

Av<AVFrame> Nvdec::detach(const AVFrame& frame) {
  // FFmpeg crops a device frame only at the right and the bottom.
  if (frame.crop_left != 0 || frame.crop_top != 0) {
    Av<AVFrame> cropped = on_host(frame);
    check(av_frame_apply_cropping(cropped.get(), AV_FRAME_CROP_UNALIGNED), "cannot crop a frame");
    return cropped;
  }
  const auto pool_of = [](const AVBufferRef& reference) {
    return reinterpret_cast<AVHWFramesContext*>(reference.data);
  };
  const AVPixelFormat format = pool_of(*frame.hw_frames_ctx)->sw_format;
  const char* what = "cannot keep a frame on the GPU";
  if (!frames_ || pool_of(*frames_)->width != frame.width || pool_of(*frames_)->height != frame.height ||
      pool_of(*frames_)->sw_format != format) {
    Av<AVBufferRef> frames = own(av_hwframe_ctx_alloc(device_.get()));
    AVHWFramesContext* pool = pool_of(*frames);
    pool->format = AV_PIX_FMT_CUDA;
    pool->sw_format = format;
    pool->width = frame.width;
    pool->height = frame.height;
    check(av_hwframe_ctx_init(frames.get()), what);
    frames_ = std::move(frames);
  }
  Av<AVFrame> copy = own(av_frame_alloc());
  check(av_hwframe_get_buffer(frames_.get(), copy.get(), 0), what);
  check(av_hwframe_transfer_data(copy.get(), &frame, 0), what);
  check(av_frame_copy_props(copy.get(), &frame), what);
  return copy;
}

}  // namespace shadowcut
