#include "kernels/cpu/blas.hpp"

#include <cblas.h>
#include <lapacke.h>

namespace shadowcut {
namespace {

class Blas final : public Algebra {
 public:
  void gemm(bool transpose_a, bool transpose_b, int m, int n, int k, float alpha, const float* a, int lda,
            const float* b, int ldb, float beta, float* c, int ldc) override {
    const auto order = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    cblas_sgemm(CblasColMajor, order(transpose_a), order(transpose_b), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  }

  void syrk(int n, int k, const double* a, int lda, double* c, int ldc) override {
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, n, k, 1.0, a, lda, 1.0, c, ldc);
  }

  bool potrf(int n, double* a, int lda) override { return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', n, a, lda) == 0; }

  void potrs(int n, const double* a, int lda, double* b) override {
    if (LAPACKE_dpotrs(LAPACK_COL_MAJOR, 'L', n, 1, a, lda, b, n) != 0)
      throw Error("the least-squares problem holds values that are not numbers");
  }
};

}  // namespace

std::unique_ptr<Algebra> algebra_for(Device& device) {
  if (auto own = device.algebra()) return own;
  return std::make_unique<Blas>();
}

}  // namespace shadowcut
