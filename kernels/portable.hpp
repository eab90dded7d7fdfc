// What lets one source compile as a CUDA kernel and as vectorised CPU loops.
//
// A kernel is a routine over a tile, made of phases. A phase visits its cells in any order and ends in a barrier.
// The `Block` that a device passes in supplies them:
//
//   block.rows<Columns>(begin, end, row)    row(y) returns the function that is called for each x of that row
//   block.rows(begin, end, columns, row)    the same, for a width that is known only at run time
//   block.each(count, body)                 body(i), for work that does not vectorise
//   block.add / lower / raise(at, value)    atomic, on global memory
//   Block::Lanes                            the floats of neighbouring cells that one instruction takes
//   Block::kTeam                            how many cells should share a loop that a CPU is best left to run whole
//
// Lambdas capture by value, so that the compiler can keep what they use in registers. Code between phases runs on
// every GPU thread: it must not write to the tile, nor read what the next phase writes.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define SHADOWCUT_KERNEL __device__ __forceinline__
#define SHADOWCUT_UNROLL _Pragma("unroll")
#else
#define SHADOWCUT_KERNEL [[gnu::always_inline]] inline
#define SHADOWCUT_UNROLL _Pragma("GCC unroll 64")
#endif

namespace shadowcut {

/// The most shared memory that every GPU from compute capability 7.5 gives a block unasked.
inline constexpr std::size_t kMaxTileBytes = std::size_t{48} * 1024;

// The standard library's fmaxf, log2f and their like stop a loop from vectorising.
template <class T>
SHADOWCUT_KERNEL constexpr T larger(T a, T b) {
  return a > b ? a : b;
}

template <class T>
SHADOWCUT_KERNEL constexpr T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
SHADOWCUT_KERNEL constexpr T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}

/// A choice between values that are both computed first: a branch would stop the loop from vectorising.
template <class T>
SHADOWCUT_KERNEL T either(bool first, T a, T b) {
  return first ? a : b;
}

template <class T>
SHADOWCUT_KERNEL constexpr T squared(T value) {
  return value * value;
}

SHADOWCUT_KERNEL constexpr int absolute(int value) { return value < 0 ? -value : value; }
SHADOWCUT_KERNEL float absolute(float value) { return __builtin_fabsf(value); }
SHADOWCUT_KERNEL float root(float value) { return __builtin_sqrtf(value); }
SHADOWCUT_KERNEL constexpr int divide_up(int value, int by) { return (value + by - 1) / by; }
SHADOWCUT_KERNEL constexpr int round_up(int value, int to) { return divide_up(value, to) * to; }

/// The nearest integer to a value that is not negative.
SHADOWCUT_KERNEL int nearest(float value) {
  const float raised = value + 0.5F;
  return static_cast<int>(raised);
}

/// Through `int`, which every instruction set converts in one step.
SHADOWCUT_KERNEL float real(int value) { return static_cast<float>(value); }
SHADOWCUT_KERNEL float real(std::uint32_t value) { return static_cast<float>(static_cast<int>(value)); }

// The standard library's are not for a GPU. The first two need a bit that is set.
#ifdef __CUDA_ARCH__
SHADOWCUT_KERNEL int lowest_bit(std::uint32_t bits) { return __ffs(bits) - 1; }
SHADOWCUT_KERNEL int highest_bit(std::uint32_t bits) { return 31 - __clz(bits); }
SHADOWCUT_KERNEL int count_bits(std::uint32_t bits) { return __popc(bits); }
#else
SHADOWCUT_KERNEL int lowest_bit(std::uint32_t bits) { return __builtin_ctz(bits); }
SHADOWCUT_KERNEL int highest_bit(std::uint32_t bits) { return 31 - __builtin_clz(bits); }
SHADOWCUT_KERNEL int count_bits(std::uint32_t bits) { return __builtin_popcount(bits); }
#endif

/// Says that an address is not in a tile, so that a GPU may start many loads from it before it stores to one.
template <class T>
SHADOWCUT_KERNEL const T* outside_tile(const T* at) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(at));
#endif
  return at;
}

/// Natural logarithm of a positive number, to within 0.0002.
SHADOWCUT_KERNEL float logarithm(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  const float m = std::bit_cast<float>((bits & 0x007fffff) | 0x3f800000) - 1.0F;
  return 0.69314718F * real((bits >> 23) - 127) +
         m * (0.9974442F + m * (-0.4712839F + m * (0.2256685F - m * 0.0587527F)));
}

// A GPU would copy a lone float byte by byte.
template <class Lanes>
SHADOWCUT_KERNEL Lanes load_lanes(const float* from) {
  Lanes lanes;
  if constexpr (std::is_same_v<Lanes, float>) {
    lanes = *from;
  } else {
    __builtin_memcpy(&lanes, from, sizeof(lanes));
  }
  return lanes;
}

template <class Lanes>
SHADOWCUT_KERNEL void store_lanes(float* to, Lanes lanes) {
  if constexpr (std::is_same_v<Lanes, float>) {
    *to = lanes;
  } else {
    __builtin_memcpy(to, &lanes, sizeof(lanes));
  }
}

/// The place of the first of the largest values, unless none is larger than that at `best`.
template <int Count, class T>
SHADOWCUT_KERNEL int first_largest(const T* values, int best) {
  T largest = values[best];
  for (int i = 0; i < Count; ++i) {
    best = values[i] > largest ? i : best;
    largest = larger(values[i], largest);
  }
  return best;
}

/// A phase over `Columns` cells of the rows `begin` to `end`.
template <int Columns, class Block, class Body>
SHADOWCUT_KERNEL void cells(Block block, int begin, int end, Body body) {
  block.template rows<Columns>(begin, end, [=](int y) { return [=](int x) { body(y, x); }; });
}

/// A phase of one cell.
template <class Block, class Body>
SHADOWCUT_KERNEL void once(Block block, Body body) {
  block.each(1, [=](int) { body(); });
}

/// Calls `body` with a run-time flag as a compile-time one, so that each case gets its own loop.
template <class Body>
SHADOWCUT_KERNEL void with_flag(bool flag, Body body) {
  if (flag) {
    body(std::true_type{});
  } else {
    body(std::false_type{});
  }
}

/// The tile of a kernel that needs no memory of its own.
struct NoTile {};

/// A rectangle of tile memory.
template <class T, int Rows, int Columns>
struct alignas(64) Sheet {
  std::array<T, static_cast<std::size_t>(Rows) * Columns> values;
  SHADOWCUT_KERNEL T& operator()(int y, int x) { return values[y * Columns + x]; }
};

}  // namespace shadowcut
