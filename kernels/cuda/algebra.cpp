// Training's products by cuBLAS, and its Cholesky solve by cuSOLVER.
#include <cusolverDn.h>

#include "kernels/cuda/libraries.hpp"
#include "kernels/memory.hpp"

namespace shadowcut::cuda {
namespace {

void check_solver(cusolverStatus_t status, const char* what) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw DeviceError(std::string("cuSOLVER failed in ") + what + " with status " + std::to_string(status));
}

class CudaAlgebra final : public Algebra {
 public:
  CudaAlgebra(Device& device, const Context& context) : device_(&device), ordinal_(context.ordinal()) {
    const Current current(ordinal_);
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas), "starting");
    blas_ = {blas, {ordinal_}};
    check(cublasSetStream(blas, context.stream()), "starting");
    cusolverDnHandle_t solver = nullptr;
    check_solver(cusolverDnCreate(&solver), "starting");
    solver_ = {solver, {ordinal_}};
    check_solver(cusolverDnSetStream(solver, context.stream()), "starting");
    status_.reserve(device, 1);
  }

  void gemm(bool transpose_a, bool transpose_b, int m, int n, int k, float alpha, const float* a, int lda,
            const float* b, int ldb, float beta, float* c, int ldc) override {
    const Current current(ordinal_);
    const auto order = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    check(cublasSgemm(blas_.get(), order(transpose_a), order(transpose_b), m, n, k, &alpha, a, lda, b, ldb, &beta, c,
                      ldc),
          "a product");
  }

  // cuBLAS's own `syrk` does not split a long sum among the processors, and leaves most of them idle.
  void syrk(int n, int k, const double* a, int lda, double* c, int ldc) override {
    const Current current(ordinal_);
    const double one = 1;
    check(cublasDgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_T, n, n, k, &one, a, lda, a, lda, &one, c, ldc),
          "the Gram matrix");
  }

  bool potrf(int n, double* a, int lda) override {
    const Current current(ordinal_);
    int size = 0;
    check_solver(cusolverDnDpotrf_bufferSize(solver_.get(), CUBLAS_FILL_MODE_LOWER, n, a, lda, &size), "factoring");
    check_solver(cusolverDnDpotrf(solver_.get(), CUBLAS_FILL_MODE_LOWER, n, a, lda, workspace_.reserve(*device_, size),
                                  size, status_.data()),
                 "factoring");
    return succeeded();
  }

  void potrs(int n, const double* a, int lda, double* b) override {
    const Current current(ordinal_);
    check_solver(cusolverDnDpotrs(solver_.get(), CUBLAS_FILL_MODE_LOWER, n, 1, a, lda, b, n, status_.data()),
                 "solving");
    if (!succeeded()) throw DeviceError("cuSOLVER refused the least-squares problem");
  }

 private:
  bool succeeded() { return download(*device_, status_.data(), 1)[0] == 0; }

  Device* device_;
  int ordinal_;
  DeviceArray<double> workspace_;
  DeviceArray<int> status_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;
};

}  // namespace

std::unique_ptr<Algebra> make_algebra(Device& device, const Context& context) {
  return std::make_unique<CudaAlgebra>(device, context);
}

}  // namespace shadowcut::cuda
