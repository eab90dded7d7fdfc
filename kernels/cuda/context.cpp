#include "kernels/cuda/context.hpp"

#include <cuda.h>

#include <cstring>

namespace shadowcut::cuda {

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

Stream new_stream(int ordinal) {
  const Current current(ordinal);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, {ordinal}};
}

Context::Context(int ordinal, cudaStream_t stream) : ordinal_(ordinal), stream_(stream) {
  if (stream == cudaStreamPerThread)
    throw DeviceError("cudaStreamPerThread is another stream on each thread; pass one that you created");
  own_stream_ = new_stream(ordinal);
  if (stream_ == nullptr) stream_ = own_stream_.get();
}

void Context::leave_stream() noexcept {
  const std::scoped_lock lock(mutex_);
  tidy_up_on(ordinal_, [&] { cudaStreamSynchronize(stream_); });
  stream_ = own_stream_.get();
}

// Device memory is freed in the stream's order: after the work that uses it, and with no wait for the whole GPU.
std::shared_ptr<void> Context::allocate(std::size_t bytes, Memory memory) {
  const Current current(ordinal_);
  const std::string what = "allocating " + std::to_string((bytes >> 20) + 1) + " MB";
  if (memory == Memory::host) return allocate_pinned(bytes, what.c_str());
  void* data = nullptr;
  check(cudaMallocAsync(&data, bytes, stream_), what.c_str());
  std::shared_ptr<void> owner(data, [self = shared_from_this()](void* at) {
    const std::scoped_lock lock(self->mutex_);
    tidy_up_on(self->ordinal_, [&] { cudaFreeAsync(at, self->stream_); });
  });
  check(cudaMemsetAsync(data, 0, bytes, stream_), what.c_str());
  check(cudaStreamSynchronize(stream_), what.c_str());
  return owner;
}

std::shared_ptr<void> Context::allocate_pinned(std::size_t bytes, const char* what) {
  using Block = decltype(idle_pinned_)::node_type;
  const auto block = std::make_shared<Block>();
  {
    const std::scoped_lock lock(mutex_);
    auto found = idle_pinned_.lower_bound(bytes);
    if (found == idle_pinned_.end() || found->first > 2 * bytes) {
      void* data = nullptr;
      check(cudaMallocHost(&data, bytes), what);
      found = idle_pinned_.emplace(bytes, Block::mapped_type(data, {ordinal_}));
    }
    *block = idle_pinned_.extract(found);
  }
  check(cudaStreamSynchronize(stream_), what);  // a copy of its last owner's may still be queued
  std::memset(block->mapped().get(), 0, bytes);
  return {block->mapped().get(), [self = shared_from_this(), block](void* /*data*/) {
            const std::scoped_lock lock(self->mutex_);
            self->idle_pinned_.insert(std::move(*block));
          }};
}

}  // namespace shadowcut::cuda
