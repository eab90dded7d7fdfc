// Product, bias, ReLU and the output layer in one pass over features that are still in cache. The hidden values never
// leave the registers.
#include "kernels/cpu/block.hpp"
#include "kernels/cpu/routines.hpp"

namespace shadowcut::SHADOWCUT_LEVEL {
namespace {

constexpr int kLanes = sizeof(NativeLanes) / sizeof(float);
constexpr int kUnits = kLanes == 16 ? 8 : 4;
/// With `kUnits` sums for each, this many vectors of pixels fill the registers.
constexpr int kVectors = 3;
constexpr int kVectorsPerSegment = kSegment / kLanes;

struct Vector {
  NativeLanes lanes;
};

template <int Count>
void score_vectors(const FoldedElm& elm, const float* rows, int first, float* scores) {
  constexpr NativeLanes kZero{};
  std::array<const float*, Count> inputs{};
  std::array<Vector, Count> totals{};
  for (int v = 0; v < Count; ++v) {
    const std::ptrdiff_t index = first + v;
    inputs[v] = rows + index / kVectorsPerSegment * elm.inputs * kSegment + index % kVectorsPerSegment * kLanes;
    totals[v].lanes = kZero + elm.output_bias;
  }
  for (int unit = 0; unit < elm.hidden; unit += kUnits) {
    const int in_group = unit % FoldedElm::kUnitGroup;
    const float* weights = elm.weights + static_cast<std::ptrdiff_t>(unit - in_group) * elm.inputs + in_group;
    std::array<std::array<Vector, Count>, kUnits> sums;
    SHADOWCUT_UNROLL
    for (int i = 0; i < kUnits * Count; ++i) sums[i / Count][i % Count].lanes = elm.bias[unit + i / Count] - kZero;
    for (std::ptrdiff_t input = 0; input < elm.inputs; ++input) {
      std::array<Vector, Count> x;
      SHADOWCUT_UNROLL
      for (int v = 0; v < Count; ++v) __builtin_memcpy(&x[v].lanes, inputs[v] + input * kSegment, sizeof(Vector));
      SHADOWCUT_UNROLL
      for (int i = 0; i < kUnits * Count; ++i) {
        sums[i / Count][i % Count].lanes += weights[input * FoldedElm::kUnitGroup + i / Count] * x[i % Count].lanes;
      }
    }
    SHADOWCUT_UNROLL
    for (int i = 0; i < kUnits * Count; ++i) {
      const auto sum = sums[i / Count][i % Count].lanes;
      totals[i % Count].lanes += elm.output[unit + i / Count] * (sum > kZero ? sum : kZero);
    }
  }
  __builtin_memcpy(scores + static_cast<std::ptrdiff_t>(first) * kLanes, totals.data(), sizeof(totals));
}

}  // namespace

void dense(const FoldedElm& elm, const float* rows, int segments, float* scores) {
  const int vectors = segments * kVectorsPerSegment;
  int first = 0;
  for (; first + kVectors <= vectors; first += kVectors) score_vectors<kVectors>(elm, rows, first, scores);
  if (vectors - first == 2) score_vectors<2>(elm, rows, first, scores);
  if (vectors - first == 1) score_vectors<1>(elm, rows, first, scores);
}

}  // namespace shadowcut::SHADOWCUT_LEVEL
