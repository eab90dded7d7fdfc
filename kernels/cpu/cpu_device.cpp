#include "kernels/cpu/cpu_device.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "kernels/cpu/routines.hpp"

namespace shadowcut {
namespace {

struct Level {
  const char* name;
  const TileRoutines* tiles;
  FeatureRoutine features;
  DenseRoutine dense;
};

std::vector<Level> usable_levels() {
  std::vector<Level> levels;
#ifdef SHADOWCUT_HAS_avx512
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    levels.push_back({"avx512", &avx512::kTileRoutines, avx512::features, avx512::dense});
  }
#endif
#ifdef SHADOWCUT_HAS_avx2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    levels.push_back({"avx2", &avx2::kTileRoutines, avx2::features, avx2::dense});
  }
#endif
#ifdef SHADOWCUT_HAS_baseline
  levels.push_back({"baseline", &baseline::kTileRoutines, baseline::features, baseline::dense});
#endif
  return levels;
}

constexpr std::align_val_t kAlignment{64};

std::shared_ptr<void> aligned_memory(std::size_t bytes) {
  return {::operator new(bytes, kAlignment), [](void* memory) { ::operator delete(memory, kAlignment); }};
}

/// Calls `use(tile, rows)` with each tile's features, while they are in cache.
template <class Use>
void for_tile_features(const Level& level, Workers& workers, const Features& features, Use use) {
  workers.for_ranges(features.tile_count, [&](int begin, int end) {
    const auto memory = aligned_memory(sizeof(float) * kTile * kTile * feature_count(features.set));
    auto* rows = static_cast<float*>(memory.get());
    for (int tile = begin; tile < end; ++tile) {
      level.features(features, tile, rows);
      use(features.tiles[tile], rows);
    }
  });
}

class CpuScorer final : public Scorer {
 public:
  CpuScorer(const Elm& elm, Level level, std::shared_ptr<Workers> workers)
      : level_(level), workers_(std::move(workers)) {
    constexpr int kGroup = FoldedElm::kUnitGroup;
    const int padded = round_up(elm.hidden, kGroup);
    weights_.resize(static_cast<std::size_t>(padded) * elm.inputs);
    bias_.resize(padded);
    output_.resize(padded);
    for (int unit = 0; unit < elm.hidden; ++unit) {
      for (int input = 0; input < elm.inputs; ++input)
        weights_[(unit / kGroup * elm.inputs + input) * kGroup + unit % kGroup] =
            elm.weights[unit * elm.inputs + input];
      bias_[unit] = elm.bias[unit];
      output_[unit] = elm.output[unit];
    }
    folded_ = {elm.inputs, padded, weights_.data(), bias_.data(), output_.data(), elm.output.back()};
  }

  void score(const Features& features, float* scores) override {
    for_tile_features(level_, *workers_, features, [&](const ActiveTile& tile, const float* rows) {
      level_.dense(folded_, rows, tile.segment_count,
                   scores + static_cast<std::ptrdiff_t>(tile.first_segment) * kSegment);
    });
  }

 private:
  Level level_;
  std::shared_ptr<Workers> workers_;
  std::vector<float> weights_, bias_, output_;
  FoldedElm folded_{};
};

class CpuDevice final : public Device {
 public:
  CpuDevice(Level level, std::shared_ptr<Workers> workers, std::string fallback_reason)
      : level_(level), workers_(std::move(workers)) {
    const int threads = workers_->threads();
    info_.name = "cpu";
    info_.description =
        std::string(level.name) + ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    info_.fallback_reason = std::move(fallback_reason);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] bool shares_memory() const override { return true; }
  /// Enough to keep the threads busy, and little enough to stay in their caches.
  [[nodiscard]] std::int64_t batch_pixels() const override { return std::int64_t{160'000} * workers_->threads(); }

  std::shared_ptr<void> allocate(std::size_t bytes, Memory /*memory*/) override {
    auto memory = aligned_memory(bytes);
    std::memset(memory.get(), 0, bytes);
    return memory;
  }

  void copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
            std::size_t rows) override {
    for (std::size_t y = 0; y < rows && row_bytes > 0; ++y) {
      std::memcpy(static_cast<char*>(to) + y * to_pitch, static_cast<const char*>(from) + y * from_pitch, row_bytes);
    }
  }

  void clear(void* at, std::size_t pitch, std::size_t row_bytes, std::size_t rows) override {
    const auto clear_rows = [&](int begin, int end) {
      for (int y = begin; y < end; ++y) std::memset(static_cast<char*>(at) + y * pitch, 0, row_bytes);
    };
    constexpr std::size_t kWorthSharing = 1 << 20;
    if (rows * row_bytes < kWorthSharing) return clear_rows(0, static_cast<int>(rows));
    workers_->for_ranges(static_cast<int>(rows), clear_rows);
  }

  void run(const Launch& launch, Extent extent) override {
    const TileRoutine routine = (*level_.tiles)[launch.index()];
    const void* arguments = std::visit([](const auto& kernel) -> const void* { return &kernel; }, launch);
    workers_->for_ranges(extent.tiles * extent.jobs,
                         [&](int begin, int end) { routine(arguments, extent.tiles, begin, end); });
  }

  void features(const Features& features, float* matrix) override {
    const std::size_t segment_floats = static_cast<std::size_t>(feature_count(features.set)) * kSegment;
    for_tile_features(level_, *workers_, features, [&](const ActiveTile& tile, const float* rows) {
      if (matrix != nullptr)
        std::copy_n(rows, tile.segment_count * segment_floats, matrix + tile.first_segment * segment_floats);
    });
  }

  std::unique_ptr<Scorer> scorer(const Elm& elm) override {
    return std::make_unique<CpuScorer>(on_raw_features(elm), level_, workers_);
  }
  std::unique_ptr<Algebra> algebra() override { return nullptr; }
  void finish() override {}

 private:
  Level level_;
  std::shared_ptr<Workers> workers_;
  DeviceInfo info_;
};

}  // namespace

std::vector<std::string> cpu_levels() {
  std::vector<std::string> names;
  for (const Level& level : usable_levels()) names.emplace_back(level.name);
  return names;
}

std::unique_ptr<Device> open_cpu(const std::string& level, std::shared_ptr<Workers> workers,
                                 std::string fallback_reason) {
  for (const Level& usable : usable_levels()) {
    if (level.empty() || level == usable.name)
      return std::make_unique<CpuDevice>(usable, std::move(workers), std::move(fallback_reason));
  }
  throw DeviceError("this processor or build has no instruction set '" + level + "'; use the device 'cpu'");
}

}  // namespace shadowcut
