#include "host/detector/devices.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <charconv>

#include "host/detector/modules.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/module.hpp"

namespace shadowcut {
namespace {

/// The module, and with it cuBLAS and cuSOLVER, is loaded only where a driver is present.
std::unique_ptr<Device> open_cuda(int ordinal, void* stream) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) throw DeviceError("no NVIDIA driver is installed");
  std::unique_ptr<Device> device;
  SHADOWCUT_MODULE_FUNCTION("cuda", shadowcut_open_cuda)(ordinal, stream, &device);
  return device;
}

int gpu_ordinal(const std::string& name) {
  if (name == "cuda") return -1;
  int ordinal = -1;
  const char* end = name.data() + name.size();
  if (!name.starts_with("cuda:") || std::from_chars(&name[5], end, ordinal).ptr != end || ordinal < 0) {
    throw ArgumentError(fmt::format("there is no device '{}'; use auto, cpu, cuda or cuda:N", name));
  }
  return ordinal;
}

}  // namespace

std::unique_ptr<Device> open_device(const std::string& name, const std::shared_ptr<Workers>& workers,
                                    void* cuda_stream) {
  if (name == "cpu") return open_cpu("", workers);
  if (name.starts_with("cpu:")) return open_cpu(name.substr(4), workers);
  const int ordinal = name == "auto" ? -1 : gpu_ordinal(name);
  try {
    return open_cuda(ordinal, cuda_stream);
  } catch (const DeviceError& error) {
    if (name == "auto" && cuda_stream == nullptr) return open_cpu("", workers, error.what());
    throw DeviceError(fmt::format("cannot use the device '{}': {}; the device 'cpu' needs no GPU", name, error.what()));
  }
}

}  // namespace shadowcut
