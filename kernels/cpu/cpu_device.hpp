#pragma once

#include <string>

#include "kernels/cpu/workers.hpp"
#include "kernels/device.hpp"

namespace shadowcut {

/// The instruction sets that this build and this processor both have, the fastest first.
std::vector<std::string> cpu_levels();

/// An empty level is the fastest. Throws DeviceError for one that is not in `cpu_levels`.
std::unique_ptr<Device> open_cpu(const std::string& level, std::shared_ptr<Workers> workers,
                                 std::string fallback_reason = {});

}  // namespace shadowcut
