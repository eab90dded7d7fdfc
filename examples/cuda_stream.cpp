// NV12 frames and their masks on the GPU, in the order of the program's own stream. Exits with 77 without a GPU.
//
//   ffmpeg -i VIDEO -f rawvideo -pix_fmt nv12 - | cuda_stream WIDTH HEIGHT
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <shadowcut/shadowcut.hpp>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  return {data, cudaFree};
}

void detect(int width, int height, cudaStream_t stream) {
  using shadowcut::Memory;
  std::vector<std::uint8_t> host_mask(static_cast<std::size_t>(width) * height);
  std::vector<std::uint8_t> host_frame(host_mask.size() * 3 / 2);
  const std::shared_ptr<void> pixels = device_memory(host_frame.size());
  const std::shared_ptr<void> mask = device_memory(host_mask.size());
  const auto frame =
      shadowcut::ImageView::of(pixels.get(), width, height, width, shadowcut::PixelFormat::nv12, Memory::device);
  const shadowcut::Request request{.mask = shadowcut::MaskBuffer{mask.get(), width, Memory::device}};

  shadowcut::Detector detector({.device = "cuda", .cuda_stream = stream});
  for (int number = 1; std::fread(host_frame.data(), host_frame.size(), 1, stdin) == 1; ++number) {
    // The two copies stand for the kernels that come before and after detection.
    check(cudaMemcpyAsync(pixels.get(), host_frame.data(), host_frame.size(), cudaMemcpyHostToDevice, stream));
    const shadowcut::Result result = detector.process(frame, request);
    check(cudaMemcpyAsync(host_mask.data(), mask.get(), host_mask.size(), cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    std::cout << "frame " << number << ": " << result.objects.size() << " objects, "
              << std::ranges::count(host_mask, shadowcut::kShadow) << " pixels of shadow\n";
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 || std::stoi(argv[1]) % 2 != 0 || std::stoi(argv[2]) % 2 != 0) {
    std::cerr << "usage: cuda_stream EVEN_WIDTH EVEN_HEIGHT < NV12_FRAMES\n";
    return 2;
  }
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess) {
    std::cerr << "cuda_stream: there is no GPU\n";
    return 77;
  }
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const std::shared_ptr<CUstream_st> owner(stream, cudaStreamDestroy);
  detect(std::stoi(argv[1]), std::stoi(argv[2]), stream);
} catch (const std::exception& error) {
  std::cerr << "cuda_stream: " << error.what() << '\n';
  return 1;
}
