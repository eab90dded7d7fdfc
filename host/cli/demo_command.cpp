#include <fmt/core.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/demo/demo_scene.hpp"
#include "host/opencv/mats.hpp"

namespace shadowcut {

int run_demo(const std::filesystem::path& folder) {
  constexpr int kFrames = 250;
  constexpr double kFps = 25;
  const std::array files{folder / "input.mp4", folder / "groundtruth.mkv"};
  for (const std::filesystem::path& file : files) {
    if (std::filesystem::exists(file)) throw FileError(file.string() + " exists; name another folder");
  }
  const DemoScene scene({640, 360});
  VideoWriter input(files[0], kFps);
  VideoWriter labels(files[1], kFps);
  for (int i = 0; i < kFrames; ++i) {
    const DemoScene::Shot shot = scene.shot(i);
    input.write(view_of(shot.frame, PixelFormat::bgr));
    labels.write(view_of(shot.labels, PixelFormat::grey));
  }
  input.finish();
  labels.finish();
  std::cout << fmt::format("wrote {} and {}\n", files[0].string(), files[1].string());
  return 0;
}

}  // namespace shadowcut
