#include "tests/support/shuffled_device.hpp"

#include <cblas.h>

#include <cstring>
#include <numeric>
#include <random>

#include "kernels/all_kernels.hpp"
#include "kernels/cpu/block.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/features/features.hpp"

namespace shadowcut {
namespace {

struct ShuffledBlock : HostAtomics {
  using Lanes = float;
  static constexpr int kTeam = 3;

  std::minstd_rand* random;

  [[gnu::noinline]] void each(int count, const std::function<void(int)>& body) const {
    if (count <= 0) return;
    int stride = static_cast<int>((*random)() % count);
    while (std::gcd(stride, count) != 1) ++stride;
    for (int i = 0, at = static_cast<int>((*random)() % count); i < count; ++i, at = (at + stride) % count) body(at);
  }

  template <class Row>
  void rows(int begin, int end, int columns, const Row& row) const {
    each((end - begin) * columns, [&](int i) { row(begin + i / columns)(i % columns); });
  }

  template <int Columns, class Row>
  void rows(int begin, int end, const Row& row) const {
    rows(begin, end, Columns, row);
  }

  template <class Tile, class Run>
  void on_rubbish(Extent extent, Run run) const {
    const auto tile = std::make_unique<Tile>();
    each(extent.tiles * extent.jobs, [&](int i) {
      std::memset(static_cast<void*>(tile.get()), static_cast<int>((*random)() % 256), sizeof(Tile));
      run(tile.get(), i % extent.tiles, i / extent.tiles);
    });
  }
};

/// Inference as the GPU lays it out, features first and then products, here by BLAS.
class BlasScorer final : public Scorer {
 public:
  BlasScorer(Device& device, Elm elm) : device_(&device), elm_(std::move(elm)) {}

  void score(const Features& features, float* scores) override {
    std::vector<float> matrix(static_cast<std::size_t>(features.segment_count) * elm_.inputs * kSegment);
    std::vector<float> sums(static_cast<std::size_t>(elm_.hidden) * kSegment);
    device_->features(features, matrix.data());
    for (std::ptrdiff_t segment = 0; segment < features.segment_count; ++segment) {
      float* rows = &matrix[segment * elm_.inputs * kSegment];
      for (int i = 0; i < elm_.inputs * kSegment; ++i)
        rows[i] = (rows[i] - elm_.mean[i / kSegment]) / elm_.deviation[i / kSegment];
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, elm_.hidden, kSegment, elm_.inputs, 1, elm_.weights.data(),
                  elm_.inputs, rows, kSegment, 0, sums.data(), kSegment);
      for (int lane = 0; lane < kSegment; ++lane) {
        float& score = scores[segment * kSegment + lane] = elm_.output.back();
        for (int unit = 0; unit < elm_.hidden; ++unit)
          score += elm_.output[unit] * std::max(sums[unit * kSegment + lane] + elm_.bias[unit], 0.0F);
      }
    }
  }

 private:
  Device* device_;
  Elm elm_;
};

class ShuffledDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return host_->info(); }
  [[nodiscard]] bool shares_memory() const override { return false; }
  [[nodiscard]] std::int64_t batch_pixels() const override { return 1 << 24; }
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override { return host_->allocate(bytes, memory); }
  void copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
            std::size_t rows) override {
    host_->copy(to, to_pitch, from, from_pitch, row_bytes, rows);
  }
  void clear(void* at, std::size_t pitch, std::size_t row_bytes, std::size_t rows) override {
    host_->clear(at, pitch, row_bytes, rows);
  }

  void run(const Launch& launch, Extent extent) override {
    std::visit(
        [&]<class Kernel>(const Kernel& kernel) {
          block_.on_rubbish<typename Kernel::Tile>(
              extent, [&](auto* tile, auto... place) { run_tile(block_, kernel, tile, place...); });
        },
        launch);
  }

  void features(const Features& features, float* matrix) override {
    block_.on_rubbish<FeatureTile>({features.tile_count}, [&](FeatureTile* tile, int index, int /*job*/) {
      tile_features(block_, features, tile, index, rows_of_tile(features, index, matrix));
    });
  }

  std::unique_ptr<Scorer> scorer(const Elm& elm) override { return std::make_unique<BlasScorer>(*this, elm); }
  std::unique_ptr<Algebra> algebra() override { return nullptr; }
  void finish() override {}

 private:
  std::unique_ptr<Device> host_ = open_cpu("", std::make_shared<Workers>(1));
  std::minstd_rand random_;
  ShuffledBlock block_{{}, &random_};
};

}  // namespace

std::unique_ptr<Device> open_shuffled() { return std::make_unique<ShuffledDevice>(); }

}  // namespace shadowcut
