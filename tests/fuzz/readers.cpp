// libFuzzer targets for the readers that this project wrote. SHADOWCUT_FUZZ names one; scripts/fuzz runs them all.
#include <fuzzer/FuzzedDataProvider.h>
#include <zlib.h>

#include <fstream>
#include <map>

#include "host/cli/detector_flags.hpp"
#include "host/detector/devices.hpp"
#include "host/detector/engine.hpp"
#include "host/files/scratch_folder.hpp"
#include "shadowcut/training.hpp"

namespace shadowcut {
namespace {

/// With its checksum made right, so that a mutation reaches the parser.
std::string resealed(FuzzedDataProvider& input) {
  std::string bytes = input.ConsumeRemainingBytesAsString();
  if (bytes.size() < 4) return bytes;
  const auto sum =
      static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - 4));
  return bytes.replace(bytes.size() - 4, 4, reinterpret_cast<const char*>(&sum), 4);
}

void detect_twice(Engine& engine, int width, int height) {
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(width) * height, 90);
  for (int i = 0; i < 2; ++i) {
    engine.process(std::array{Submission{ImageView::of(pixels.data(), width, height, width, PixelFormat::grey), {}}});
    std::fill_n(pixels.begin(), pixels.size() / 3, 200);
  }
}

Engine engine_with(const Options& options) {
  const auto workers = std::make_shared<Workers>(1);
  return {open_device("cpu", workers), workers, checked(options)};
}

void fuzz_model(FuzzedDataProvider& input) {
  Engine engine = engine_with({.model = Model(std::make_shared<const ModelData>(decode_model(resealed(input), "m")))});
  detect_twice(engine, 16, 12);
}

void fuzz_state(FuzzedDataProvider& input) {
  static Engine engine = engine_with({});
  engine.restore(decode_state(engine.pipeline().device(), resealed(input), "s"), 0);
  detect_twice(engine, engine.camera(0).width, engine.camera(0).height);
}

/// The input is a `temporalROI.txt`, and then the names and values of tiny frames and masks.
void fuzz_scene(FuzzedDataProvider& input) {
  const ScratchFolder scene;
  if (input.ConsumeBool()) std::ofstream(scene / "temporalROI.txt") << input.ConsumeRandomLengthString(64);
  for (int i = 0; i < 8; ++i) {
    const std::filesystem::path folder = scene / (i % 2 == 0 ? "input" : "groundtruth");
    std::string name = input.ConsumeRandomLengthString(30);
    std::erase_if(name, [](char c) { return c == '/' || c == '\0'; });
    std::filesystem::create_directory(folder);
    std::ofstream(folder / (name + ".pgm")) << "P5 2 1 255\n" << input.ConsumeBytesAsString(2);
  }
  EvaluateOptions options;
  options.masks = scene / "groundtruth";
  score_json({evaluate(find_scenes(scene.path()).front(), options)}, options, "m");
}

void fuzz_options(FuzzedDataProvider& input) {
  const auto text = [&] { return input.ConsumeRandomLengthString(80); };
  const int kind = input.ConsumeIntegralInRange(0, 2);
  if (kind == 0) FrameRange::parse(text());
  if (kind == 1) {
    DetectJob job;
    job.outputs = {.masks = "absent/" + text(), .blobs = "absent/" + text()};
    plan_jobs({"absent/" + text()}, job);
  }
  if (kind != 2) return;
  CLI::App app;
  DetectorFlags flags;
  flags.add_to(app);
  app.parse({text(),
             input.PickValueInArray({"--device", "--threads", "--scale", "--hold", "--fps", "--bias", "--min-area"})});
  const Detector detector(flags.resolved());
}

}  // namespace
}  // namespace shadowcut

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace shadowcut;
  static const std::map<std::string, void (*)(FuzzedDataProvider&)> targets{
      {"model", fuzz_model}, {"state", fuzz_state}, {"scene", fuzz_scene}, {"options", fuzz_options}};
  static const char* name = std::getenv("SHADOWCUT_FUZZ");
  FuzzedDataProvider input(data, size);
  try {
    targets.at(name == nullptr ? "model" : name)(input);
  } catch (const Error&) {
    return 0;
  } catch (const CLI::ParseError&) {
    return 0;
  }
  return 0;
}
