// The flags that every program with a detector takes.
#pragma once

#include <CLI/CLI.hpp>

#include "shadowcut/shadowcut.hpp"

namespace shadowcut {

struct DetectorFlags {
  std::string model = "cascade";
  std::string scale = "auto";
  bool live = false;
  Options options;

  void add_to(CLI::App& app) {
    const auto add = [&](const char* name, auto& value, const char* help, const char* type) {
      return app.add_option(name, value, help)->type_name(type)->group("Detector");
    };
    const auto within = [](auto low, auto high) { return CLI::Range(low, high).description(""); };
    add("--model", model, "A built-in model (cascade, fcn, paper) or a model file [cascade]", "NAME|FILE");
    add("--device", options.device, "auto, cpu, cuda or cuda:N [auto]", "DEVICE");
    add("--threads", options.threads, "Host threads [one for each core]", "N")->check(within(1, kMaxThreads));
    add("--scale", scale, "Classify at 1/N of the size; auto brings the shorter side to 576 or less [auto]", "auto|N")
        ->check((CLI::IsMember({"auto"}) | CLI::Range(1, kMaxScale)).description(""));
    app.add_flag("--live", live, "Start from the first frames, with no look-ahead")->group("Detector");
    add("--hold", options.hold_seconds, "How long a stopped object keeps its label [120]", "SECONDS")
        ->check(within(0.0, 1e9));
    add("--fps", options.fps, "The rate of frames without timestamps [25]", "N")->check(within(1e-5, 1e6));
    add("--bias", options.bias, "Added to the object score, which runs from about -1 to 1 [0]", "X")
        ->check(within(-1000.0, 1000.0));
    add("--min-area", options.min_area_px, "Drop smaller regions [0]", "PIXELS")
        ->check(within(0, std::numeric_limits<int>::max()));
  }

  /// Throws FileError for a model that cannot be read.
  [[nodiscard]] Options resolved() const {
    Options all = options;
    all.model = Model::open(model);
    all.scale = scale == "auto" ? 0 : std::stoi(scale, nullptr, 0);
    return all;
  }
};

/// Parses the command line and runs `act`. Returns its status, 1 for a failure, or 2 for wrong usage.
template <class Act>
int run_program(CLI::App& app, int argc, char** argv, Act act) {
  const auto fail = [&](const std::string& message, int status) {
    std::cerr << app.get_name() << ": " << message << '\n';
    return status;
  };
  try {
    app.parse(argc, argv);
    return act();
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return fail(std::string(error.what()) + "; see --help", 2);
  } catch (const ArgumentError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace shadowcut
