// The one entry point of the CUDA module.
#pragma once

#include "kernels/device.hpp"

/// Opens the GPU `ordinal`, or with -1 the current one. `stream` may be null. Throws DeviceError.
extern "C" SHADOWCUT_API void shadowcut_open_cuda(int ordinal, void* stream,
                                                  std::unique_ptr<shadowcut::Device>* device);
