// shadowcut in place of cv::createBackgroundSubtractorMOG2(). This header is all there is to the adapter, so it works
// with whichever OpenCV 4 the program itself uses.
#pragma once

#include <opencv2/core/cuda.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/opencv_modules.hpp>
#include <opencv2/video/background_segm.hpp>
#ifdef HAVE_OPENCV_CUDAIMGPROC
#include <opencv2/cudaimgproc.hpp>
#endif

#include "shadowcut/shadowcut.hpp"

namespace shadowcut {

/// Takes frames of 1, 3 (BGR) or 4 (BGRA) channels: 8-bit, or on the host also floats in 0..255.
/// Throws the library's own exceptions.
class BackgroundSubtractor : public cv::BackgroundSubtractorMOG2 {
 public:
  explicit BackgroundSubtractor(const Options& options = {}) : detector_(options) {}

  /// A negative `learningRate` is automatic, 0 freezes the background, and 1 starts it afresh.
  void apply(cv::InputArray image, cv::OutputArray mask, double learningRate = -1) override {
    if (image.isGpuMat()) {
#ifdef HAVE_OPENCV_CUDEV
      cv::cuda::Stream::Null().waitForCompletion();  // `upload` may return before its pixels have arrived
#endif
      // `getGpuMat` throws in an OpenCV without its CUDA modules.
      return apply_on_gpu(cv::cuda::GpuMat(*static_cast<const cv::cuda::GpuMat*>(image.getObj())), mask, learningRate);
    }
    cv::Mat frame = image.getMat();
    if (frame.depth() == CV_32F) frame.convertTo(frame, CV_8U);
    const ImageView view = view_of(frame, Memory::host);
    if (mask.isMat() && mask.getMat().datastart != frame.datastart) {
      mask.create(frame.size(), CV_8U);
      return process(view, mask.getMat(), learningRate);
    }
    host_mask_.create(frame.size(), CV_8U);
    process(view, host_mask_, learningRate);
    host_mask_.copyTo(mask);
  }

#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 413
  /// The pixels of `known` that are not zero are 255 in the mask. They change nothing else. Host images only.
  void apply(cv::InputArray image, cv::InputArray known, cv::OutputArray mask, double learningRate = -1) override {
    const cv::Mat kept = known.getMat().clone();  // it may be the last mask, in the same buffer
    if (!kept.empty() && (kept.size() != image.size() || kept.type() != CV_8U))
      throw ArgumentError("the known foreground must be CV_8UC1, of the frame's size");
    apply(image, mask, learningRate);
    if (!kept.empty()) mask.setTo(kObject, kept);
  }
#endif

#ifdef HAVE_OPENCV_CUDAIMGPROC
  /// Waits for the work that is queued on `stream`, and returns with the mask complete.
  void apply(const cv::cuda::GpuMat& image, cv::cuda::GpuMat& mask, double learningRate, cv::cuda::Stream& stream) {
    if (conversion_ >= 0) cv::cuda::cvtColor(image, converted_, conversion_, 0, stream);
    stream.waitForCompletion();
    apply_on_gpu(cv::cuda::GpuMat(conversion_ >= 0 ? converted_ : image), mask, learningRate);
  }

  /// A `cv::COLOR_*` code that turns the frames of that `apply` into grey, BGR or BGRA; -1 for none.
  void setColorConversion(int code) { conversion_ = code; }
#endif

  /// Grey if the frames are, and else BGR.
  void getBackgroundImage(cv::OutputArray image) const override {
    const Image background = detector_.background();
    if (background.empty()) return image.release();
    const cv::Mat bgr(background.height(), background.width(), CV_8UC3, const_cast<std::uint8_t*>(background.data()),
                      static_cast<std::size_t>(background.pitch_bytes()));
    cv::Mat result = bgr;
    if (is_grey_) cv::cvtColor(bgr, result, cv::COLOR_BGR2GRAY);
    result.copyTo(image);
  }

  /// The last frame's objects and shadows.
  [[nodiscard]] const std::vector<Blob>& objects() const { return objects_; }
  [[nodiscard]] const std::vector<Blob>& shadows() const { return shadows_; }
  /// For seeding, saving and the rest of the host API.
  Detector& detector() { return detector_; }

  /// Without shadows, their pixels are background: they never join the objects.
  [[nodiscard]] bool getDetectShadows() const override { return detect_shadows_; }
  void setDetectShadows(bool detect) override { detect_shadows_ = detect; }
  [[nodiscard]] int getShadowValue() const override { return shadow_value_; }
  void setShadowValue(int value) override { shadow_value_ = cv::saturate_cast<std::uint8_t>(value); }

  // MOG2's other settings describe its Gaussians. They are kept for their getters, and change nothing.
#define SHADOWCUT_IGNORED_SETTING(Type, Name, initial)              \
 public:                                                            \
  [[nodiscard]] Type get##Name() const override { return Name##_; } \
  void set##Name(Type value) override { Name##_ = value; }          \
                                                                    \
 private:                                                           \
  Type Name##_ = initial

  SHADOWCUT_IGNORED_SETTING(int, History, 500);
  SHADOWCUT_IGNORED_SETTING(int, NMixtures, 5);
  SHADOWCUT_IGNORED_SETTING(double, BackgroundRatio, 0.9);
  SHADOWCUT_IGNORED_SETTING(double, VarThreshold, 16);
  SHADOWCUT_IGNORED_SETTING(double, VarThresholdGen, 9);
  SHADOWCUT_IGNORED_SETTING(double, VarInit, 15);
  SHADOWCUT_IGNORED_SETTING(double, VarMin, 4);
  SHADOWCUT_IGNORED_SETTING(double, VarMax, 75);
  SHADOWCUT_IGNORED_SETTING(double, ComplexityReductionThreshold, 0.05);
  SHADOWCUT_IGNORED_SETTING(double, ShadowThreshold, 0.5);
#undef SHADOWCUT_IGNORED_SETTING

  template <class Matrix>
  static ImageView view_of(const Matrix& frame, Memory memory) {
    if (frame.type() != CV_8UC1 && frame.type() != CV_8UC3 && frame.type() != CV_8UC4) {
      throw ArgumentError("the frame is " + cv::typeToString(frame.type()) +
                          ", but must be CV_8UC1, CV_8UC3 or CV_8UC4");
    }
    const PixelFormat colour = frame.channels() == 3 ? PixelFormat::bgr : PixelFormat::bgra;
    const std::size_t pitch = frame.step;
    return ImageView::of(frame.data, frame.cols, frame.rows, static_cast<std::ptrdiff_t>(pitch),
                         frame.channels() == 1 ? PixelFormat::grey : colour, memory);
  }

  [[nodiscard]] int shadow_level() const { return detect_shadows_ ? shadow_value_ : kBackground; }

  void detect(const ImageView& frame, const ImageView& mask, double learning_rate) {
    const MaskBuffer buffer{const_cast<void*>(mask.planes[0]), mask.pitch_bytes[0], mask.memory};
    Result result = detector_.process(
        frame,
        {.learning_rate = learning_rate, .mask = buffer, .shadow_value = static_cast<std::uint8_t>(shadow_level())});
    is_grey_ = frame.format == PixelFormat::grey;
    objects_ = std::move(result.objects);
    shadows_ = std::move(result.shadows);
  }

  void process(const ImageView& frame, const cv::Mat& mask, double learning_rate) {
    detect(frame, view_of(mask, Memory::host), learning_rate);
  }

  /// `frame` must be a header of its own, not the one that `mask` refers to.
  void apply_on_gpu(const cv::cuda::GpuMat& frame, cv::OutputArray mask, double learning_rate) {
    const ImageView view = view_of(frame, Memory::device);
    if (!mask.isGpuMat()) {
      mask.create(frame.size(), CV_8U);
      return process(view, mask.getMat(), learning_rate);
    }
    // An OpenCV without its CUDA modules cannot allocate a GpuMat, but may be handed one of the right size.
    cv::cuda::GpuMat& target = mask.getGpuMatRef();
    if (target.datastart == frame.datastart)
      target = cv::cuda::GpuMat();  // the frame is read while the mask is painted
    if (target.size() != frame.size() || target.type() != CV_8U) target.create(frame.size(), CV_8U);
    detect(view, view_of(target, Memory::device), learning_rate);
  }

  mutable Detector detector_;
  std::vector<Blob> objects_, shadows_;
  cv::Mat host_mask_;
  bool detect_shadows_ = true, is_grey_ = false;
  int shadow_value_ = kShadow;
#ifdef HAVE_OPENCV_CUDAIMGPROC
  int conversion_ = -1;
  cv::cuda::GpuMat converted_;
#endif
};

inline cv::Ptr<BackgroundSubtractor> createBackgroundSubtractor(const Options& options) {
  return cv::makePtr<BackgroundSubtractor>(options);
}

/// Takes MOG2's arguments. Of them only `detectShadows` has an effect.
inline cv::Ptr<BackgroundSubtractor> createBackgroundSubtractor(int history = 500, double varThreshold = 16,
                                                                bool detectShadows = true) {
  cv::Ptr<BackgroundSubtractor> subtractor = createBackgroundSubtractor(Options{});
  subtractor->setHistory(history);
  subtractor->setVarThreshold(varThreshold);
  subtractor->setDetectShadows(detectShadows);
  return subtractor;
}

}  // namespace shadowcut
