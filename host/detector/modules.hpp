#pragma once

namespace shadowcut {

/// A function of `libshadowcut_NAME-VERSION.so`, which is found beside this library and never unloaded.
/// Throws DeviceError.
void* module_function(const char* module, const char* name);

#define SHADOWCUT_MODULE_FUNCTION(module, name) reinterpret_cast<decltype(&(name))>(module_function(module, #name))

}  // namespace shadowcut
