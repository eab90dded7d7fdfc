#pragma once

#include "kernels/device.hpp"

namespace shadowcut {

/// Runs the kernels on the host as a GPU might: tiles and cells in any order, tile memory full of rubbish, and every
/// array copied between host and "device". A race or an unset read then shows as a wrong result.
std::unique_ptr<Device> open_shuffled();

}  // namespace shadowcut
