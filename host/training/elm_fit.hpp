// The closed-form part of training an extreme learning machine.
#pragma once

#include "host/training/sampler.hpp"

namespace shadowcut {

/// Adds up each feature's mean and deviation.
class Moments {
 public:
  void add(const Samples& samples);
  /// An ELM that standardises as measured, with hidden weights of deviation 1/sqrt(inputs), and no output yet.
  [[nodiscard]] Elm random_elm(int hidden, cv::RNG random) const;

 private:
  std::vector<double> sums_, squares_;
  double count_ = 0;
};

void standardise(Samples& samples, const Elm& elm);

/// The sums `[H 1 y]' [H 1 y]` of an ELM's least-squares problem. Its memory does not grow with the samples.
class NormalEquations {
 public:
  NormalEquations(Device& device, Algebra& algebra, const Elm& elm);

  /// Takes standardised samples.
  void add(const Samples& samples);

  /// Solves `(H'H + r I) b = H'y + r prior` by Cholesky. An empty prior is zero. Throws Error if that is singular.
  [[nodiscard]] std::vector<float> solve(double ridge, const std::vector<float>& prior = {}) const;
  /// The sum of squared errors that these output weights leave.
  [[nodiscard]] double squared_error(const std::vector<float>& output) const;
  [[nodiscard]] double count() const { return count_; }

 private:
  [[nodiscard]] std::vector<double> sums() const;

  Device* device_;
  Algebra* algebra_;
  int inputs_, hidden_, side_;
  double count_ = 0;
  DeviceArray<float> weights_, bias_, rows_, targets_, products_;
  DeviceArray<double> design_, gram_;
};

}  // namespace shadowcut
