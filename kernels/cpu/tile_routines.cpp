#include "kernels/all_kernels.hpp"
#include "kernels/cpu/block.hpp"
#include "kernels/cpu/routines.hpp"

namespace shadowcut::SHADOWCUT_LEVEL {
namespace {

struct Level;

template <class Kernel>
void run_tiles(const void* launch, int tiles_per_job, int begin, int end) {
  typename Kernel::Tile tile;
  static_assert(sizeof(tile) <= kMaxTileBytes);
  for (int i = begin; i < end; ++i) {
    run_tile(CpuBlock<Level>{}, *static_cast<const Kernel*>(launch), &tile, i % tiles_per_job, i / tiles_per_job);
  }
}

template <class... Kernels>
constexpr TileRoutines routines_of(const std::variant<Kernels...>* /*launch*/) {
  return {&run_tiles<Kernels>...};
}

}  // namespace

constinit const TileRoutines kTileRoutines = routines_of(static_cast<const Launch*>(nullptr));

}  // namespace shadowcut::SHADOWCUT_LEVEL
