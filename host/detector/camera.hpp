#pragma once

#include <filesystem>

#include "host/detector/schedule.hpp"
#include "host/detector/seeder.hpp"

namespace shadowcut {

/// What a state file holds.
struct CameraState {
  /// The size of the input frames, and the factor by which they are reduced.
  int width = 0, height = 0, scale = 1;
  std::unique_ptr<Background> background;
  Schedule schedule;
  /// How many frames in a row have shown another scene.
  int lost_frames = 0;
};

struct Camera : CameraState {
  std::unique_ptr<Seeder> seeder;
  /// On the device; empty if there is none.
  Image roi;
  bool frozen = false;
};

std::string encode_state(Device& device, const CameraState& state);
/// Throws FileError, naming `name`.
CameraState decode_state(Device& device, std::string_view bytes, const std::string& name);
CameraState load_state(Device& device, const std::filesystem::path& file);

}  // namespace shadowcut
