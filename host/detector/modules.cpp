#include "host/detector/modules.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "shadowcut/error.hpp"

namespace shadowcut {

void* module_function(const char* module, const char* name) {
  void* library = dlopen(fmt::format("libshadowcut_{}-{}.so", module, SHADOWCUT_VERSION).c_str(), RTLD_NOW);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr)
    throw DeviceError(fmt::format("the {} module was not built, or lacks a library ({})", module, dlerror()));
  return function;
}

}  // namespace shadowcut
