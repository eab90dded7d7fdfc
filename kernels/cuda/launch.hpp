// The kernels, as plain C++ can call them. The GPU must be current.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/launches.hpp"

namespace shadowcut::cuda {

/// A column-major matrix with a row for each packed pixel.
struct Columns {
  float* values;
  std::ptrdiff_t stride;
};

/// What is left of an ELM after the product with its weights: bias, ReLU and the output unit.
struct OutputLayer {
  Columns products;
  int pixels, hidden;
  const float* bias;
  const float* output;  ///< a weight for each hidden unit, then the output's bias
  float* scores;
};

void launch(const Launch& launch, Extent extent, cudaStream_t stream);
void launch_features(const Features& features, float* matrix, cudaStream_t stream);
void launch_features(const Features& features, Columns columns, cudaStream_t stream);
void launch_output(const OutputLayer& layer, cudaStream_t stream);
/// Both addresses are aligned to 16 bytes, and either may be of pinned host memory.
void launch_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

/// Fails if the build holds no code for the current GPU.
cudaError_t probe_kernels();

}  // namespace shadowcut::cuda
