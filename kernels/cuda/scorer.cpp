// Inference by cuBLASLt: half-precision inputs, float sums, and bias and ReLU in the product's epilogue.
#include <cublasLt.h>
#include <cuda_fp16.h>

#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/libraries.hpp"
#include "kernels/memory.hpp"

namespace shadowcut::cuda {
namespace {

constexpr std::size_t kWorkspaceBytes = std::size_t{4} << 20;
/// Pixels are scored in parts whose hidden values stay in the L2 cache.
constexpr int kHiddenBytes = 16 << 20;
/// Tensor cores want every dimension in multiples of this.
constexpr int kAlign = 8;

/// Descriptions live on the host, and need no current GPU.
template <class Handle, auto Destroy>
using Description = std::unique_ptr<std::remove_pointer_t<Handle>, std::integral_constant<decltype(Destroy), Destroy>>;
using Layout = Description<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
using Operation = Description<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy>;

Layout layout(cudaDataType type, int rows, int columns, std::int64_t stride) {
  cublasLtMatrixLayout_t made = nullptr;
  check(cublasLtMatrixLayoutCreate(&made, type, rows, columns, stride), "describing a matrix");
  return Layout(made);
}

template <class T>
void set(const Operation& operation, cublasLtMatmulDescAttributes_t attribute, T value) {
  check(cublasLtMatmulDescSetAttribute(operation.get(), attribute, &value, sizeof(T)), "describing a product");
}

Operation product(cublasLtMatmulDescAttributes_t transposed) {
  cublasLtMatmulDesc_t made = nullptr;
  check(cublasLtMatmulDescCreate(&made, CUBLAS_COMPUTE_32F, CUDA_R_32F), "describing a product");
  Operation operation(made);
  set(operation, transposed, static_cast<std::int32_t>(CUBLAS_OP_T));
  return operation;
}

class CublasScorer final : public Scorer {
 public:
  // One more hidden unit, with no weights and a bias of 1, carries the output's bias.
  CublasScorer(Device& device, const Context& context, const Elm& elm)
      : device_(&device), context_(&context), inputs_(elm.inputs), hidden_(round_up(elm.hidden + 1, kAlign)) {
    std::vector<__half> weights(static_cast<std::size_t>(hidden_) * inputs_, __float2half(0));
    std::vector<__half> bias(hidden_, __float2half(0));
    std::vector<__half> output = bias;
    for (int unit = 0; unit <= elm.hidden; ++unit) {
      output[unit] = __float2half(elm.output[unit]);
      bias[unit] = __float2half(unit < elm.hidden ? elm.bias[unit] : 1.0F);
      for (int input = 0; input < inputs_ && unit < elm.hidden; ++input) {
        weights[input * hidden_ + unit] = __float2half(elm.weights[unit * inputs_ + input]);
      }
    }
    for (int input = 0; input < inputs_; ++input) {
      columns_.mean[input] = elm.mean[input];
      columns_.inverse_deviation[input] = 1 / elm.deviation[input];
    }
    weights_.assign(device, weights);
    output_.assign(device, output);
    workspace_.reserve(device, kWorkspaceBytes);

    const Current current(context.ordinal());
    cublasLtHandle_t handle = nullptr;
    check(cublasLtCreate(&handle), "starting");
    handle_ = {handle, {context.ordinal()}};
    hidden_layer_ = product(CUBLASLT_MATMUL_DESC_TRANSB);
    set(hidden_layer_, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_BIAS);
    set(hidden_layer_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, static_cast<const void*>(bias_.assign(device, bias)));
    output_layer_ = product(CUBLASLT_MATMUL_DESC_TRANSA);
  }

  void score(const Features& features, float* scores) override {
    const int pixels = features.segment_count * kSegment;
    // Parts start on 256 bytes, the alignment that cuBLASLt assumes when it picks a kernel.
    const int part = kHiddenBytes / static_cast<int>(sizeof(__half)) / hidden_ / 128 * 128;
    columns_.stride = round_up(pixels, 128);
    __half* matrix = features_.reserve(*device_, columns_.stride * inputs_);
    __half* hidden = activations_.reserve(*device_, static_cast<std::size_t>(std::min(pixels, part)) * hidden_);
    columns_.matrix = matrix;

    const Current current(context_->ordinal());
    launch_features(features, columns_, context_->stream());
    const Layout weights = layout(CUDA_R_16F, hidden_, inputs_, hidden_);
    const Layout output = layout(CUDA_R_16F, hidden_, 1, hidden_);
    for (int first = 0; first < pixels; first += part) {
      const int count = std::min(part, pixels - first);
      const Layout hidden_values = layout(CUDA_R_16F, hidden_, count, hidden_);
      multiply(hidden_layer_, weights_.data(), weights, matrix + first,
               layout(CUDA_R_16F, count, inputs_, columns_.stride), hidden, hidden_values);
      multiply(output_layer_, hidden, hidden_values, output_.data(), output, scores + first,
               layout(CUDA_R_32F, count, 1, count));
    }
  }

 private:
  void multiply(const Operation& operation, const void* a, const Layout& a_layout, const void* b,
                const Layout& b_layout, void* c, const Layout& c_layout) {
    const float one = 1;
    const float zero = 0;
    check(cublasLtMatmul(handle_.get(), operation.get(), &one, a, a_layout.get(), b, b_layout.get(), &zero, c,
                         c_layout.get(), c, c_layout.get(), nullptr, workspace_.data(), kWorkspaceBytes,
                         context_->stream()),
          "inference");
  }

  Device* device_;
  const Context* context_;
  int inputs_, hidden_;
  HalfColumns columns_{};
  DeviceArray<__half> weights_, bias_, output_, features_, activations_;
  DeviceArray<char> workspace_;
  Owned<cublasLtHandle_t, cublasLtDestroy> handle_;
  Operation hidden_layer_, output_layer_;
};

}  // namespace

std::unique_ptr<Scorer> make_scorer(Device& device, const Context& context, const Elm& elm) {
  return std::make_unique<CublasScorer>(device, context, elm);
}

}  // namespace shadowcut::cuda
