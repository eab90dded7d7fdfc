#pragma once

#include <span>

#include "host/models/model_data.hpp"

namespace shadowcut {

/// The moving tiles of a batch, in device memory and on the host.
struct Motion {
  const FrameJob* jobs = nullptr;
  const ActiveTile* tiles = nullptr;
  int tile_count = 0;
  int segment_count = 0;
  std::span<const FrameJob> host_jobs{};
  std::span<const ActiveTile> host_tiles{};

  [[nodiscard]] std::size_t packed_pixels() const { return static_cast<std::size_t>(segment_count) * kSegment; }
};

/// A network, loaded on a device. It takes one frame at a time.
class Network {
 public:
  virtual ~Network() = default;
  /// Writes a score for each packed pixel of `tiles`, which are those of one frame among `motion.host_tiles`.
  virtual void score(const Motion& motion, std::span<const ActiveTile> tiles, float* scores) = 0;
};

std::unique_ptr<Network> open_fcn(Device& device, const ModelData& model);

}  // namespace shadowcut

/// In the convnet module, which keeps OpenCV and BLAS out of programs that do not use this model.
extern "C" SHADOWCUT_API void shadowcut_open_convnet(shadowcut::Device* device, const shadowcut::ModelData* model,
                                                     std::unique_ptr<shadowcut::Network>* network);
