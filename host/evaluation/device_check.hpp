#pragma once

#include "kernels/device.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {

std::vector<StageCheck> compare_with_cpu(std::unique_ptr<Device> device);

}  // namespace shadowcut
