// The parts of the device that cuBLAS and cuSOLVER supply.
#pragma once

#include <cublas_v2.h>

#include "kernels/cuda/context.hpp"
#include "kernels/device.hpp"

namespace shadowcut::cuda {

inline void check(cublasStatus_t status, const char* what) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw DeviceError(std::string("cuBLAS failed in ") + what + ": " + cublasGetStatusString(status));
}

/// Both keep a reference to the device.
std::unique_ptr<Scorer> make_scorer(Device& device, const Context& context, const Elm& elm);
std::unique_ptr<Algebra> make_algebra(Device& device, const Context& context);

}  // namespace shadowcut::cuda
