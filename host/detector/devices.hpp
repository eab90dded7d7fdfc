#pragma once

#include <string>

#include "kernels/cpu/workers.hpp"
#include "kernels/device.hpp"

namespace shadowcut {

/// Opens a device by the name that `Options::device` takes.
std::unique_ptr<Device> open_device(const std::string& name, const std::shared_ptr<Workers>& workers,
                                    void* cuda_stream = nullptr);

}  // namespace shadowcut
