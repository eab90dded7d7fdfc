#pragma once

#include "kernels/device.hpp"

namespace shadowcut {

/// The device's own algebra, or OpenBLAS and LAPACK. Call it from one thread at a time, and outside oneTBB tasks.
std::unique_ptr<Algebra> algebra_for(Device& device);

}  // namespace shadowcut
