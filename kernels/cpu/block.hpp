// Phases on a CPU: vectorised loops over a tile that stays in cache.
#pragma once

#include "kernels/portable.hpp"

#ifdef __clang__
#define SHADOWCUT_VECTORISE _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#else
#define SHADOWCUT_VECTORISE _Pragma("GCC ivdep")
#endif

namespace shadowcut {

#if defined(__AVX512F__)
using NativeLanes = float __attribute__((vector_size(64)));
#elif defined(__AVX2__)
using NativeLanes = float __attribute__((vector_size(32)));
#else
using NativeLanes = float __attribute__((vector_size(16)));
#endif

struct HostAtomics {
  template <class T>
  SHADOWCUT_KERNEL static void add(T* at, T value) {
    __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
  }

  template <class T>
  SHADOWCUT_KERNEL static void lower(T* at, T value) {
    T seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }

  template <class T>
  SHADOWCUT_KERNEL static void raise(T* at, T value) {
    T seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (value > seen && !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
};

/// `Level` makes each instruction set's copy of a kernel a function of its own, which the linker cannot mix up.
/// A phase is not inlined: in one large function the loops run at little more than half the speed.
template <class Level>
struct CpuBlock : HostAtomics {
  using Lanes = NativeLanes;
  static constexpr int kTeam = 1;

  template <int Columns, class Row>
  [[gnu::flatten, gnu::noinline]] static void rows(int begin, int end, const Row& shared_row) {
    const Row row = shared_row;
    for (int y = begin; y < end; ++y) {
      const auto cell = row(y);
      SHADOWCUT_VECTORISE
      for (int x = 0; x < Columns; ++x) cell(x);
    }
  }

  template <class Row>
  [[gnu::flatten, gnu::noinline]] static void rows(int begin, int end, int columns, const Row& shared_row) {
    const Row row = shared_row;
    for (int y = begin; y < end; ++y) {
      const auto cell = row(y);
      SHADOWCUT_VECTORISE
      for (int x = 0; x < columns; ++x) cell(x);
    }
  }

  template <class Body>
  [[gnu::flatten, gnu::noinline]] static void each(int count, const Body& shared_body) {
    const Body body = shared_body;
    for (int i = 0; i < count; ++i) body(i);
  }
};

}  // namespace shadowcut
