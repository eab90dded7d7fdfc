// One GPU and one stream: error checks, the current device, and memory.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>

#include "shadowcut/error.hpp"
#include "shadowcut/image.hpp"

namespace shadowcut::cuda {

/// Throws DeviceError, naming `what`, unless `status` is success.
void check(cudaError_t status, const char* what);

/// Makes a GPU current, and puts back the context that the caller had, or none.
class Current {
 public:
  explicit Current(int ordinal);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

  /// This thread's `CUcontext`, or null.
  static void* context();

 private:
  void* before_;
};

/// An owner for a handle that the runtime or a library destroys with `Destroy`.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::integral_constant<decltype(Destroy), Destroy>>;

/// Shared by the device and all its memory, so that a result may outlive its detector.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// With a null stream, work runs on one of the context's own.
  Context(int ordinal, cudaStream_t stream);

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory);

 private:
  void release(void* data, Memory memory) const noexcept;

  int ordinal_;
  /// Memory is ordered on a stream of its own, as `cudaFree` would wait for the whole GPU.
  Owned<cudaStream_t, cudaStreamDestroy> memory_stream_, own_stream_;
  cudaStream_t stream_;
};

}  // namespace shadowcut::cuda
