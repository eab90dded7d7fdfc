// Phases on a GPU: strided loops over a tile in shared memory, each ending in a barrier.
#include <cuda_fp16.h>
#include <nvtx3/nvToolsExt.h>

#include "kernels/all_kernels.hpp"
#include "kernels/cuda/context.hpp"
#include "kernels/cuda/launch.hpp"
#include "kernels/features/features.hpp"

namespace shadowcut::cuda {
namespace {

constexpr int kThreads = 256;

struct GpuBlock {
  using Lanes = float;

  template <class Body>
  SHADOWCUT_KERNEL static void each(int count, Body body) {
    for (int i = threadIdx.x; i < count; i += kThreads) body(i);
    __syncthreads();
  }

  template <class Row>
  SHADOWCUT_KERNEL static void rows(int begin, int end, int columns, Row row) {
    each((end - begin) * columns, [&](int i) { row(begin + i / columns)(i % columns); });
  }

  template <int Columns, class Row>
  SHADOWCUT_KERNEL static void rows(int begin, int end, Row row) {
    rows(begin, end, Columns, row);
  }

  SHADOWCUT_KERNEL static void add(unsigned long long* at, unsigned long long value) { atomicAdd(at, value); }
  SHADOWCUT_KERNEL static void lower(int* at, int value) { atomicMin(at, value); }
  SHADOWCUT_KERNEL static void raise(int* at, int value) { atomicMax(at, value); }
};

/// Shared memory takes no initialisers, and a tile needs none.
template <class Tile>
SHADOWCUT_KERNEL Tile* shared_tile() {
  static_assert(sizeof(Tile) <= kMaxTileBytes);
  __shared__ __align__(64) unsigned char memory[sizeof(Tile)];
  return reinterpret_cast<Tile*>(memory);
}

template <class Kernel>
__global__ __launch_bounds__(kThreads) void run_tiles(const __grid_constant__ Kernel kernel) {
  run_tile(GpuBlock{}, kernel, shared_tile<typename Kernel::Tile>(), blockIdx.x, blockIdx.y);
}

__global__ __launch_bounds__(kThreads) void float_features(const __grid_constant__ Features features, float* matrix) {
  tile_features(GpuBlock{}, features, shared_tile<FeatureTile>(), blockIdx.x,
                rows_of_tile(features, blockIdx.x, matrix));
}

/// Standardised before rounding: half precision could not tell an NCC of 0.9995 from 1.
__global__ __launch_bounds__(kThreads) void half_features(const __grid_constant__ Features features,
                                                          const __grid_constant__ HalfColumns columns) {
  tile_features(GpuBlock{}, features, shared_tile<FeatureTile>(), blockIdx.x,
                [out = &columns](Spot spot, int k, float value) {
                  const float standard = clamped((value - out->mean[k]) * out->inverse_deviation[k], -1000.0F, 1000.0F);
                  static_cast<__half*>(out->matrix)[k * out->stride + spot.packed] = __float2half(standard);
                });
}

template <class... Arguments>
void start(const char* name, void (*kernel)(Arguments...), Extent extent, cudaStream_t stream,
           const std::type_identity_t<Arguments>&... arguments) {
  if (extent.tiles == 0 || extent.jobs == 0) return;
  nvtxRangePushA(name);
  kernel<<<dim3(extent.tiles, extent.jobs), kThreads, 0, stream>>>(arguments...);
  nvtxRangePop();
  check(cudaGetLastError(), name);
}

}  // namespace

void launch(const Launch& launch, Extent extent, cudaStream_t stream) {
  std::visit(
      [&]<class Kernel>(const Kernel& kernel) { start(Kernel::kName, run_tiles<Kernel>, extent, stream, kernel); },
      launch);
}

void launch_features(const Features& features, float* matrix, cudaStream_t stream) {
  start(Features::kName, float_features, {features.tile_count}, stream, features, matrix);
}

void launch_features(const Features& features, const HalfColumns& columns, cudaStream_t stream) {
  start(Features::kName, half_features, {features.tile_count}, stream, features, columns);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, half_features);
}

}  // namespace shadowcut::cuda
