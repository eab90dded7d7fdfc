#include "kernels/cuda/context.hpp"

#include <cuda.h>

#include <cstring>

namespace shadowcut::cuda {
namespace {

Owned<cudaStream_t, cudaStreamDestroy> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

}  // namespace

void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that the next launch does not report it again
  throw DeviceError(std::string("CUDA failed in ") + what + ": " + cudaGetErrorString(status));
}

// Through the driver, since restoring with `cudaSetDevice` would start a context on a GPU that nobody uses.
Current::Current(int ordinal) : before_(context()) { check(cudaSetDevice(ordinal), "choosing the GPU"); }

Current::~Current() { cuCtxSetCurrent(static_cast<CUcontext>(before_)); }

void* Current::context() {
  CUcontext context = nullptr;
  return cuCtxGetCurrent(&context) == CUDA_SUCCESS ? context : nullptr;
}

Context::Context(int ordinal, cudaStream_t stream) : ordinal_(ordinal), stream_(stream) {
  const Current current(ordinal);
  memory_stream_ = make_stream();
  if (stream_ == nullptr) {
    own_stream_ = make_stream();
    stream_ = own_stream_.get();
  }
}

std::shared_ptr<void> Context::allocate(std::size_t bytes, Memory memory) {
  const Current current(ordinal_);
  const std::string what = "allocating " + std::to_string((bytes >> 20) + 1) + " MB";
  void* data = nullptr;
  if (memory == Memory::host) {
    check(cudaMallocHost(&data, bytes), what.c_str());
    std::memset(data, 0, bytes);
    return {data, [keep = shared_from_this()](void* pinned) { keep->release(pinned, Memory::host); }};
  }
  check(cudaMallocAsync(&data, bytes, memory_stream_.get()), what.c_str());
  std::shared_ptr<void> owner(data, [keep = shared_from_this()](void* at) { keep->release(at, Memory::device); });
  check(cudaMemsetAsync(data, 0, bytes, memory_stream_.get()), what.c_str());
  check(cudaStreamSynchronize(memory_stream_.get()), what.c_str());
  return owner;
}

void Context::release(void* data, Memory memory) const noexcept {
  try {
    const Current current(ordinal_);
    check(memory == Memory::host ? cudaFreeHost(data) : cudaFreeAsync(data, memory_stream_.get()), "freeing memory");
  } catch (const std::exception&) {
    return;  // the GPU has failed or the process is ending: the memory goes with its context
  }
}

}  // namespace shadowcut::cuda
