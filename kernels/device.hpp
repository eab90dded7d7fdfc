// The seam between the pipeline and the hardware.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/launches.hpp"
#include "shadowcut/shadowcut.hpp"

namespace shadowcut {

/// An extreme learning machine: `score = output . max(weights ((x - mean) / deviation) + bias, 0) + output_bias`.
struct Elm {
  int inputs = 0;
  int hidden = 0;
  std::vector<float> mean, deviation;
  std::vector<float> weights;  ///< a row of `inputs` for each hidden unit
  std::vector<float> bias;
  std::vector<float> output;  ///< a weight for each hidden unit, then the output's bias
};

/// The same machine with the standardisation folded into its weights and biases.
inline Elm on_raw_features(Elm elm) {
  for (int unit = 0; unit < elm.hidden; ++unit) {
    double bias = elm.bias[unit];
    for (int input = 0; input < elm.inputs; ++input) {
      float& weight = elm.weights[unit * elm.inputs + input];
      weight /= elm.deviation[input];
      bias -= static_cast<double>(weight) * elm.mean[input];
    }
    elm.bias[unit] = static_cast<float>(bias);
  }
  elm.mean.assign(elm.inputs, 0);
  elm.deviation.assign(elm.inputs, 1);
  return elm;
}

/// An ELM in the form in which one device runs it.
class Scorer {
 public:
  virtual ~Scorer() = default;
  /// Writes a score for each packed pixel.
  virtual void score(const Features& features, float* scores) = 0;
};

/// Products and solves on device memory, with the arguments of BLAS and LAPACK: matrices are column-major.
class Algebra {
 public:
  virtual ~Algebra() = default;
  virtual void gemm(bool transpose_a, bool transpose_b, int m, int n, int k, float alpha, const float* a, int lda,
                    const float* b, int ldb, float beta, float* c, int ldc) = 0;
  /// Adds `a a'` to the lower triangle of `c`.
  virtual void syrk(int n, int k, const double* a, int lda, double* c, int ldc) = 0;
  /// Factors the lower triangle in place. False if it is not positive definite.
  virtual bool potrf(int n, double* a, int lda) = 0;
  virtual void potrs(int n, const double* a, int lda, double* b) = 0;
};

/// Work is queued in order, and is complete only after `finish`.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// True if device memory is host memory.
  [[nodiscard]] virtual bool shares_memory() const = 0;
  /// How many working pixels are best sent through the pipeline at once.
  [[nodiscard]] virtual std::int64_t batch_pixels() const = 0;

  /// Zeroed, and aligned to 64 bytes. Host memory is of the kind that copies fastest. It may outlive the device.
  virtual std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) = 0;
  /// Between any two kinds of memory.
  virtual void copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                    std::size_t rows) = 0;
  /// Starts after the work queued so far, and may run beside later work, up to the next `join_copies`.
  virtual void copy_beside(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                           std::size_t row_bytes, std::size_t rows) {
    copy(to, to_pitch, from, from_pitch, row_bytes, rows);
  }
  virtual void join_copies() {}
  /// A short copy between the starts of two blocks from `allocate`, which does not wait behind long ones.
  virtual void pass(void* to, const void* from, std::size_t bytes) { copy_bytes(to, from, bytes); }
  virtual void clear(void* at, std::size_t pitch, std::size_t row_bytes, std::size_t rows) = 0;

  virtual void run(const Launch& launch, Extent extent) = 0;
  /// Writes the features as `SegmentRows` lays them out. With null they are computed and dropped, for timing.
  virtual void features(const Features& features, float* matrix) = 0;
  virtual std::unique_ptr<Scorer> scorer(const Elm& elm) = 0;
  /// Null on a CPU, whose algebra the training library supplies so that the detector needs no BLAS.
  virtual std::unique_ptr<Algebra> algebra() = 0;
  virtual void finish() = 0;

  void copy_bytes(void* to, const void* from, std::size_t bytes) { copy(to, bytes, from, bytes, bytes, 1); }
};

}  // namespace shadowcut
