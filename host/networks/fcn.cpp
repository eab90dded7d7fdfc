// Runs `fcn` layer by layer, each only on the blocks that can reach a moving pixel.
#include "host/networks/network.hpp"
#include "kernels/memory.hpp"

namespace shadowcut {
namespace {

constexpr int kLayerCount = kFcnLayers.size();
/// A block's loads reach past the ends of the maps. What they find there is never used.
constexpr int kSlackFloats = 64;

struct Area {
  int left = INT32_MAX, top = INT32_MAX, right = INT32_MIN, bottom = INT32_MIN;

  void include(Area other) {
    *this = {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
             std::max(bottom, other.bottom)};
  }
};

/// What each layer must hold for the last to be right on a tile's moving segments.
std::array<Area, kLayerCount> areas_for(const ActiveTile& tile) {
  std::array<Area, kLayerCount> areas;
  for (const int segment : std::span(tile.segments).first(tile.segment_count)) {
    const int x = tile.x + segment % 2 * kSegment;
    areas.back().include({x, tile.y + segment / 2, x + kSegment, tile.y + segment / 2 + 1});
  }
  for (int i = kLayerCount - 1; i > 0; --i) {
    Area read{areas[i].left - 1, areas[i].top - 1, areas[i].right + 1, areas[i].bottom + 1};
    if (kFcnLayers[i].feed == Feed::pooled) read = {2 * read.left, 2 * read.top, 2 * read.right, 2 * read.bottom};
    if (kFcnLayers[i].feed == Feed::joined) {
      areas[kFcnLayers[i].skip].include(read);
      read = {read.left >> 1, read.top >> 1, (read.right + 1) >> 1, (read.bottom + 1) >> 1};
    }
    areas[i - 1].include(read);
  }
  return areas;
}

std::vector<float> grouped_weights(const LayerWeights& layer) {
  constexpr int kGroup = Convolve::kUnitGroup;
  std::vector<float> grouped(layer.weights.size());
  for (int i = 0; i < std::ssize(grouped); ++i) {
    const int unit = i / layer.fan_in();
    grouped[((unit / kGroup * layer.inputs + i % layer.inputs) * 9 + i / layer.inputs % 9) * kGroup + unit % kGroup] =
        layer.weights[i];
  }
  return grouped;
}

class SparseFcn final : public Network {
 public:
  SparseFcn(Device& device, const ModelData& model) : device_(&device), blocks_(device) {
    for (int i = 0; i < kLayerCount; ++i) {
      const LayerWeights& layer = model.layers[i];
      launches_[i] = {.feed = kFcnLayers[i].feed,
                      .inputs = layer.inputs,
                      .units = layer.units,
                      .weights = weights_[i].assign(device, grouped_weights(layer)),
                      .bias = biases_[i].assign(device, layer.bias)};
    }
    std::ranges::copy(model.layers.back().weights, head_.weights.begin());
    head_.bias = model.layers.back().bias[0];
  }

  void score(const Motion& motion, std::span<const ActiveTile> tiles, float* scores) override {
    lay_out(motion.host_jobs[tiles[0].job].grid);
    const std::array<int, kLayerCount> counts = list_blocks(tiles);
    const Convolve::Corner* blocks = blocks_.upload();
    for (int i = 0; i < kLayerCount; blocks += counts[i++]) {
      launches_[i].job = motion.jobs + tiles[0].job;
      launches_[i].blocks = blocks;
      device_->run(launches_[i], {counts[i]});
    }
    head_.jobs = motion.jobs;
    head_.tiles = motion.tiles + (tiles.data() - motion.host_tiles.data());
    head_.maps = launches_.back().output;
    head_.scores = scores;
    device_->run(head_, {static_cast<int>(tiles.size())});
  }

 private:
  void lay_out(Grid grid) {
    for (int i = 0; i < kLayerCount; ++i) {
      Convolve& launch = launches_[i];
      Maps& maps = launch.output;
      maps.width = round_up(grid.width, kFcnMultiple) >> kFcnLayers[i].level;
      maps.height = round_up(grid.height, kFcnMultiple) >> kFcnLayers[i].level;
      // Odd multiples keep the rows and the channels of a block out of one another's cache sets.
      maps.pitch = (divide_up(maps.width, Convolve::kColumns) | 1) * Convolve::kColumns;
      maps.rows = round_up(maps.height, Convolve::kRows) + 1;
      maps.values = maps_[i].reserve(*device_, static_cast<std::size_t>(launch.units) * maps.rows * maps.pitch +
                                                   kSlackFloats + kSlackFloats) +
                    kSlackFloats;
      launch.before = launches_[std::max(i - 1, 0)].output;
      launch.skip = launches_[kFcnLayers[i].skip].output;
    }
  }

  std::array<int, kLayerCount> list_blocks(std::span<const ActiveTile> tiles) {
    std::vector<std::array<Area, kLayerCount>> areas(tiles.size());
    std::ranges::transform(tiles, areas.begin(), areas_for);
    std::vector<Convolve::Corner> corners;
    std::array<int, kLayerCount> counts{};
    for (int i = 0; i < kLayerCount; ++i) {
      const Maps& maps = launches_[i].output;
      const int across = maps.pitch / Convolve::kColumns;
      std::vector<char> needed(static_cast<std::size_t>(across) * divide_up(maps.height, Convolve::kRows));
      for (const auto& of_tile : areas) {
        const Area& area = of_tile[i];
        const int left = std::max(area.left, 0) / Convolve::kColumns;
        const int right = divide_up(std::min(area.right, maps.width), Convolve::kColumns);
        for (int y = std::max(area.top, 0) / Convolve::kRows; y * Convolve::kRows < std::min(area.bottom, maps.height);
             ++y) {
          std::fill_n(&needed[y * across + left], right - left, 1);
        }
      }
      for (int k = 0; k < std::ssize(needed); ++k) {
        if (needed[k] != 0) corners.push_back({k % across * Convolve::kColumns, k / across * Convolve::kRows});
        counts[i] += needed[k];
      }
    }
    device_->finish();  // the last frame's list may still be on its way
    std::ranges::copy(corners, blocks_.resize(corners.size()).begin());
    return counts;
  }

  Device* device_;
  std::array<Convolve, kLayerCount> launches_{};
  ScoreMaps head_{};
  std::array<DeviceArray<float>, kLayerCount> weights_, biases_, maps_;
  Mirror<Convolve::Corner> blocks_;
};

}  // namespace

std::unique_ptr<Network> open_fcn(Device& device, const ModelData& model) {
  return std::make_unique<SparseFcn>(device, model);
}

}  // namespace shadowcut
