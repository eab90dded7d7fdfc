// The kernels, as plain C++ can call them. The GPU must be current.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/launches.hpp"

namespace shadowcut::cuda {

/// Standardised features in half precision: for each feature, `stride` packed pixels.
struct HalfColumns {
  void* matrix;
  std::ptrdiff_t stride;
  std::array<float, kCascadeFeatures> mean, inverse_deviation;
};

void launch(const Launch& launch, Extent extent, cudaStream_t stream);
void launch_features(const Features& features, float* matrix, cudaStream_t stream);
void launch_features(const Features& features, const HalfColumns& columns, cudaStream_t stream);

/// Fails if the build holds no code for the current GPU.
cudaError_t probe_kernels();

}  // namespace shadowcut::cuda
