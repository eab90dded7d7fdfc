#include <fmt/core.h>

#include "host/cli/commands.hpp"

namespace shadowcut {
namespace {

/// Nothing if there is no such device.
std::optional<DeviceInfo> probe(const std::string& device) {
  Options options;
  options.device = device;
  try {
    return Detector(options).device();
  } catch (const DeviceError&) {
    return std::nullopt;
  }
}

}  // namespace

int run_doctor() {
  fmt::print("shadowcut {}\n", version());
  for (const auto& lines : {describe_libraries(), describe_codecs()}) {
    for (const std::string& line : lines) fmt::print("  {}\n", line);
  }
  fmt::print("cpu: {}\n", probe("cpu").value().description);
  if (const std::string reason = probe("auto").value().fallback_reason; !reason.empty())
    fmt::print("cuda: not checked, as {}\n", reason);

  bool all_passed = true;
  for (int ordinal = 0; const std::optional<DeviceInfo> gpu = probe(fmt::format("cuda:{}", ordinal)); ++ordinal) {
    fmt::print("{}: {}\n", gpu->name, gpu->description);
    for (const StageCheck& check : check_device(gpu->name)) {
      fmt::print("  {:<24}{:<10}differs from the CPU by {:.2g}, and may by {:.2g}\n", check.stage,
                 check.passed() ? "ok" : "MISMATCH", check.difference, check.limit);
      all_passed = all_passed && check.passed();
    }
  }
  if (!all_passed) throw DeviceError("a GPU's results differ from the CPU's; use --device cpu");
  return 0;
}

}  // namespace shadowcut
