#pragma once

#include "kernels/memory.hpp"

namespace shadowcut {

/// The per-pixel model of one camera, on the device.
class Background {
 public:
  Background(Device& device, Grid grid) : storage_(device, grid, BackgroundPlanes::kCount) {}

  [[nodiscard]] Grid grid() const { return storage_.grid(); }
  [[nodiscard]] Pixel* plane(int index) const { return storage_[index]; }
  [[nodiscard]] BackgroundPlanes planes() const {
    const auto floats = [this](int index) { return reinterpret_cast<float*>(plane(index)); };
    return {plane(0), plane(1), floats(2), floats(3), floats(4), floats(5), floats(6), floats(7), floats(8)};
  }

  /// How the last epoch's frames were lit.
  Tone tone;
  /// The image is the user's, and stays.
  bool fixed = false;

 private:
  Planes<Pixel> storage_;
};

/// How the background learns from one frame. See `LearnJob`.
struct Lesson {
  float colour_rate = 0, noise_rate = 0;
  float hold_step = 0, ghost_step = 0;
  /// The frame ends an epoch.
  bool publishes = false;
  bool may_rebase = true;
};

}  // namespace shadowcut
