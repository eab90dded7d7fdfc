// Phases on a GPU: strided loops over a tile in shared memory, each ending in a barrier.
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
  static constexpr int kTeam = 32;

  template <class Body>
  SHADOWCUT_KERNEL static void each(int count, Body body) {
    for (int i = threadIdx.x; i < count; i += kThreads) body(i);
    __syncthreads();
  }

  template <class Row>
  SHADOWCUT_KERNEL static void rows(int begin, int end, int columns, Row row) {
    if (columns < kThreads / 2)
      return each((end - begin) * columns, [&](int i) { row(begin + i / columns)(i % columns); });
    for (int y = begin; y < end; ++y) {
      const auto cell = row(y);
#pragma unroll 4
      for (int x = threadIdx.x; x < columns; x += kThreads) cell(x);
    }
    __syncthreads();
  }

  template <int Columns, class Row>
  SHADOWCUT_KERNEL static void rows(int begin, int end, Row row) {
    each((end - begin) * Columns, [&](unsigned i) { row(begin + i / Columns)(i % Columns); });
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

__global__ __launch_bounds__(kThreads) void segment_features(const __grid_constant__ Features features, float* matrix) {
  tile_features(GpuBlock{}, features, shared_tile<FeatureTile>(), blockIdx.x,
                rows_of_tile(features, blockIdx.x, matrix));
}

__global__ __launch_bounds__(kThreads) void column_features(const __grid_constant__ Features features, Columns out) {
  tile_features(GpuBlock{}, features, shared_tile<FeatureTile>(), blockIdx.x,
                [=](Spot spot, int k, float value) { out.values[k * out.stride + spot.packed] = value; });
}

__global__ __launch_bounds__(kThreads) void output_layer(const __grid_constant__ OutputLayer layer) {
  const int pixel = blockIdx.x * kThreads + threadIdx.x;
  if (pixel >= layer.pixels) return;
  float score = layer.output[layer.hidden];
#pragma unroll 32
  for (int unit = 0; unit < layer.hidden; ++unit) {
    const float product = layer.products.values[unit * layer.products.stride + pixel];
    score += layer.output[unit] * larger(product + layer.bias[unit], 0.0F);
  }
  layer.scores[pixel] = score;
}

__global__ __launch_bounds__(kThreads) void copy_words(uint4* to, const uint4* from, std::size_t bytes) {
  const std::size_t word = static_cast<std::size_t>(blockIdx.x) * kThreads + threadIdx.x;
  const std::size_t words = bytes / sizeof(uint4);
  if (word < words) to[word] = from[word];
  if (word < bytes % sizeof(uint4))
    reinterpret_cast<char*>(to + words)[word] = reinterpret_cast<const char*>(from + words)[word];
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
  start(Features::kName, segment_features, {features.tile_count}, stream, features, matrix);
}

void launch_features(const Features& features, Columns columns, cudaStream_t stream) {
  start(Features::kName, column_features, {features.tile_count}, stream, features, columns);
}

void launch_output(const OutputLayer& layer, cudaStream_t stream) {
  start("output layer", output_layer, {divide_up(layer.pixels, kThreads)}, stream, layer);
}

void launch_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  constexpr std::size_t kBlockBytes = kThreads * sizeof(uint4);
  start("copy", copy_words, {static_cast<int>((bytes + kBlockBytes - 1) / kBlockBytes)}, stream,
        static_cast<uint4*>(to), static_cast<const uint4*>(from), bytes);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, column_features);
}

}  // namespace shadowcut::cuda
