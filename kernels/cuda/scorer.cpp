// Inference by cuBLASLt, in single precision. Half precision changes a few labels, and the background, which learns
// from them, turns those into up to 5% of the moving pixels.
#include <cublasLt.h>

#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/libraries.hpp"
#include "kernels/memory.hpp"

namespace shadowcut::cuda {
namespace {

/// Pixels are scored in parts whose hidden values stay in the L2 cache.
constexpr int kHiddenValues = 5 << 20;
/// Columns and parts start on 256 bytes, the alignment that cuBLASLt assumes when it picks a kernel.
constexpr int kAlignPixels = 256;

/// Descriptions live on the host, and need no current GPU.
template <class Handle, auto Destroy>
using Description = std::unique_ptr<std::remove_pointer_t<Handle>, std::integral_constant<decltype(Destroy), Destroy>>;
using Layout = Description<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
using Operation = Description<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy>;
using Preference = Description<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>;

Layout layout(int rows, int columns, std::int64_t stride) {
  cublasLtMatrixLayout_t made = nullptr;
  check(cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, stride), "describing a matrix");
  return Layout(made);
}

class CublasScorer final : public Scorer {
 public:
  CublasScorer(Device& device, const Context& context, const Elm& elm)
      : device_(&device),
        context_(&context),
        inputs_(elm.inputs),
        hidden_(elm.hidden),
        part_(round_up(kHiddenValues / std::max(hidden_, 8), kAlignPixels)),
        weight_layout_(layout(inputs_, hidden_, inputs_)) {
    const Elm plain = on_raw_features(elm);
    weights_.assign(device, plain.weights);
    bias_.assign(device, plain.bias);
    output_.assign(device, plain.output);

    const Current current(context.ordinal());
    cublasLtHandle_t handle = nullptr;
    check(cublasLtCreate(&handle), "starting");
    handle_ = {handle, {context.ordinal()}};
    cublasLtMatmulDesc_t product = nullptr;
    check(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), "describing a product");
    product_.reset(product);
    choose_algorithm();
  }

  void score(const Features& features, float* scores) override {
    const int pixels = features.segment_count * kSegment;
    const std::ptrdiff_t stride = round_up(pixels, kAlignPixels);
    const std::ptrdiff_t part_stride = std::min<std::ptrdiff_t>(stride, part_);
    const Columns inputs{features_.reserve(*device_, stride * inputs_), stride};
    const Columns products{products_.reserve(*device_, part_stride * hidden_), part_stride};

    const Current current(context_->ordinal());
    launch_features(features, inputs, context_->stream());
    for (int first = 0; first < pixels; first += part_) {
      const int count = std::min(part_, pixels - first);
      const Layout result = layout(count, hidden_, products.stride);
      const float one = 1;
      const float zero = 0;
      check(cublasLtMatmul(handle_.get(), product_.get(), &one, inputs.values + first,
                           layout(count, inputs_, inputs.stride).get(), weights_.data(), weight_layout_.get(), &zero,
                           products.values, result.get(), products.values, result.get(), &algorithm_, nullptr, 0,
                           context_->stream()),
            "inference");
      launch_output({products, count, hidden_, bias_.data(), output_.data(), scores + first}, context_->stream());
    }
  }

 private:
  /// One for all sizes, so that a pixel's score does not depend on the rest of its batch.
  void choose_algorithm() {
    cublasLtMatmulPreference_t made = nullptr;
    check(cublasLtMatmulPreferenceCreate(&made), "choosing a kernel");
    const Preference preference(made);
    const Layout result = layout(part_, hidden_, part_);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle_.get(), product_.get(), layout(part_, inputs_, part_).get(),
                                         weight_layout_.get(), result.get(), result.get(), preference.get(), 1, &best,
                                         &found),
          "choosing a kernel");
    if (found == 0) throw DeviceError("cuBLAS has no kernel for this model");
    algorithm_ = best.algo;
  }

  Device* device_;
  const Context* context_;
  int inputs_, hidden_, part_;
  Layout weight_layout_;
  DeviceArray<float> weights_, bias_, output_, features_, products_;
  Owned<cublasLtHandle_t, cublasLtDestroy> handle_;
  Operation product_;
  cublasLtMatmulAlgo_t algorithm_{};
};

}  // namespace

std::unique_ptr<Scorer> make_scorer(Device& device, const Context& context, const Elm& elm) {
  return std::make_unique<CublasScorer>(device, context, elm);
}

}  // namespace shadowcut::cuda
