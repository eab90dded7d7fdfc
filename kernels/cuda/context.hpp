// One GPU and one stream: error checks, the current device, and memory.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <memory>
#include <mutex>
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

/// For destructors. On a thread with no current GPU, the runtime would start a context on the first one.
template <class Work>
void tidy_up_on(int ordinal, Work work) noexcept {
  try {
    const Current current(ordinal);
    work();
    cudaGetLastError();  // so that the next launch does not report it
  } catch (const std::exception&) {
    return;  // the GPU has failed or the process is ending: everything goes with its context
  }
}

template <auto Destroy>
struct DestroyOnGpu {
  int ordinal = 0;
  void operator()(auto* handle) const {
    tidy_up_on(ordinal, [=] { Destroy(handle); });
  }
};

/// An owner for a handle that belongs to one GPU. It is made from the handle and `{ordinal}`.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyOnGpu<Destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
Stream new_stream(int ordinal);

/// Shared by the device and all its memory, so that a result may outlive its detector.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// With a null stream, work runs on one of the context's own.
  Context(int ordinal, cudaStream_t stream);

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory);
  /// Waits for the stream. The caller's may be destroyed afterwards.
  void leave_stream() noexcept;

 private:
  std::shared_ptr<void> allocate_pinned(std::size_t bytes, const char* what);

  int ordinal_;
  Stream own_stream_;
  /// Memory comes back on whichever thread drops a result.
  std::mutex mutex_;
  cudaStream_t stream_;
  /// By size. `cudaFreeHost` waits for the whole GPU, so pinned memory is reused, and freed only with the context.
  std::multimap<std::size_t, Owned<void*, cudaFreeHost>> idle_pinned_;
};

}  // namespace shadowcut::cuda
