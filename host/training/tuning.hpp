// Training an ELM for the squared hinge loss. Plain least squares spends units on holding the sure scores at exactly 1.
#pragma once

#include "host/networks/layers.hpp"
#include "host/training/elm_fit.hpp"

namespace shadowcut {

/// An ELM as two layers. It takes standardised samples.
class ElmNetwork {
 public:
  ElmNetwork(Device& device, Algebra& algebra, const Elm& elm);

  /// AdamW on all weights. Shuffles the samples, and returns the mean of each one's last loss. Throws Error if it
  /// diverges.
  double tune(Samples& samples, int epochs, float rate, cv::RNG random);
  /// Those that the loss still depends on: least squares on them is one Newton step.
  Samples within_margin(const Samples& samples);
  [[nodiscard]] Elm elm() const;

 private:
  const float* forward(float* rows, int count);

  Device* device_;
  Elm elm_;
  Convolution hidden_, output_;
  DeviceArray<float> rows_;
};

}  // namespace shadowcut
