#include <utility>

#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/libraries.hpp"
#include "kernels/cuda/module.hpp"
#include "kernels/memory.hpp"

namespace shadowcut::cuda {
namespace {

void copy_on(cudaStream_t stream, void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
             std::size_t row_bytes, std::size_t rows) {
  if (row_bytes == 0 || rows == 0) return;
  const bool in_one_piece = rows == 1 || (to_pitch == row_bytes && from_pitch == row_bytes);
  check(in_one_piece ? cudaMemcpyAsync(to, from, row_bytes * rows, cudaMemcpyDefault, stream)
                     : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, stream),
        "a copy");
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, cudaStream_t stream) : context_(std::make_shared<Context>(ordinal, stream)) {
    const Current current(ordinal);
    check(probe_kernels(), "loading the kernels");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "describing the GPU");
    if (properties.memoryPoolsSupported == 0) throw DeviceError("the GPU's driver has no stream-ordered memory");
    info_.name = "cuda:" + std::to_string(ordinal);
    info_.description = std::string(properties.name) + ", " + std::to_string(properties.totalGlobalMem >> 20) + " MB";
    info_.cuda_context = Current::context();
    info_.cuda_stream = context_->stream();
    side_stream_ = new_stream(ordinal);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    event_ = {event, {ordinal}};
  }

  ~CudaDevice() override { context_->leave_stream(); }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] bool shares_memory() const override { return false; }
  [[nodiscard]] std::int64_t batch_pixels() const override { return 17'000'000; }

  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override {
    return context_->allocate(bytes, memory);
  }

  void copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
            std::size_t rows) override {
    const Current current(context_->ordinal());
    copy_on(context_->stream(), to, to_pitch, from, from_pitch, row_bytes, rows);
  }

  void copy_beside(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                   std::size_t rows) override {
    const Current current(context_->ordinal());
    if (!std::exchange(copying_, true)) order(context_->stream(), side_stream_.get());
    copy_on(side_stream_.get(), to, to_pitch, from, from_pitch, row_bytes, rows);
  }

  void join_copies() override {
    if (!std::exchange(copying_, false)) return;
    const Current current(context_->ordinal());
    order(side_stream_.get(), context_->stream());
  }

  // By a kernel: each change between the copy engine and the processors costs more than such a copy.
  void pass(void* to, const void* from, std::size_t bytes) override {
    const Current current(context_->ordinal());
    launch_copy(to, from, bytes, context_->stream());
  }

  void clear(void* at, std::size_t pitch, std::size_t row_bytes, std::size_t rows) override {
    const Current current(context_->ordinal());
    check(cudaMemset2DAsync(at, pitch, 0, row_bytes, rows, context_->stream()), "clearing memory");
  }

  void run(const Launch& kernel, Extent extent) override {
    const Current current(context_->ordinal());
    launch(kernel, extent, context_->stream());
  }

  void features(const Features& features, float* matrix) override {
    const Current current(context_->ordinal());
    if (matrix != nullptr) return launch_features(features, matrix, context_->stream());
    const std::ptrdiff_t stride = static_cast<std::ptrdiff_t>(features.segment_count) * kSegment;
    launch_features(features, Columns{dropped_.reserve(*this, stride * feature_count(features.set)), stride},
                    context_->stream());
  }

  std::unique_ptr<Scorer> scorer(const Elm& elm) override { return make_scorer(*this, *context_, elm); }
  std::unique_ptr<Algebra> algebra() override { return make_algebra(*this, *context_); }

  void finish() override {
    const Current current(context_->ordinal());
    check(cudaStreamSynchronize(context_->stream()), "waiting for the GPU");
  }

 private:
  void order(cudaStream_t first, cudaStream_t then) {
    check(cudaEventRecord(event_.get(), first), "ordering two streams");
    check(cudaStreamWaitEvent(then, event_.get()), "ordering two streams");
  }

  std::shared_ptr<Context> context_;
  Stream side_stream_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
  bool copying_ = false;
  DeviceInfo info_;
  DeviceArray<float> dropped_;
};

}  // namespace
}  // namespace shadowcut::cuda

void shadowcut_open_cuda(int ordinal, void* stream, std::unique_ptr<shadowcut::Device>* device) {
  using shadowcut::cuda::check;
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for a GPU");
  // On a thread with no context the runtime would name the GPU that a detector last used there.
  if (ordinal < 0 && shadowcut::cuda::Current::context() == nullptr) ordinal = 0;
  if (ordinal < 0) check(cudaGetDevice(&ordinal), "looking for a GPU");
  if (ordinal >= count)
    throw shadowcut::DeviceError("there is no GPU " + std::to_string(ordinal) + "; this machine has " +
                                 std::to_string(count));
  *device = std::make_unique<shadowcut::cuda::CudaDevice>(ordinal, static_cast<cudaStream_t>(stream));
}
