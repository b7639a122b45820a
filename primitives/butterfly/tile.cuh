// How a butterfly network is cut into passes over global memory.
//
// In a pass each thread block takes a tile: the entries whose indices differ only in some set of
// bits. It can do the stages of those bits with no help from other blocks. A tile always includes
// the lowest bits, so that it is read and written in runs.
#ifndef PL_PRIMITIVES_BUTTERFLY_TILE_CUH
#define PL_PRIMITIVES_BUTTERFLY_TILE_CUH

#include <algorithm>
#include <type_traits>

#include "field/ptx.cuh"
#include "primitives/butterfly/threads.cuh"

extern "C" {
#include "primitives/butterfly/kernels.h"
}

namespace pl::butterfly {

constexpr unsigned kLaneBits = 5;
constexpr unsigned kPrefetchBytes = 64;  // what one prefetch brings, at least

PL_INLINE constexpr unsigned low_bits(unsigned count) { return (1U << count) - 1; }

constexpr unsigned floor_log(size_t x) { return x > 1 ? 1 + floor_log(x / 2) : 0; }

// The index bits below `low`, and `high` more from `shift` on. Together, in that order, they make
// an entry's position in its tile.
struct Tile {
  unsigned low, shift, high;

  static Tile contiguous(unsigned bits) { return {bits, bits, 0}; }

  // For `stages` stages from `first` on; the rest of the bits lengthen its runs.
  static Tile strided(unsigned bits, unsigned first, unsigned stages) {
    return {bits - stages, first, stages};
  }

  PL_INLINE unsigned bits() const { return low + high; }
  PL_INLINE unsigned size() const { return 1U << bits(); }

  // The index of the first entry in tile `number`.
  PL_INLINE size_t origin(unsigned number) const {
    const unsigned gap = shift - low;
    return size_t{number & low_bits(gap)} << low | size_t{number >> gap} << (shift + high);
  }

  // From there to the entry at `position`. For positions with no bit in common, offsets add up.
  PL_INLINE unsigned offset(unsigned position) const {
    return (position & low_bits(low)) | position >> low << shift;
  }
};

// The fewest passes for that many stages, with at most `most` in each.
inline unsigned count_passes(unsigned stages, unsigned most) { return (stages + most - 1) / most; }

// The stages of the next of those passes, if they are shared out evenly.
inline unsigned next_pass(unsigned stages, unsigned most) {
  return count_passes(stages, count_passes(stages, most));
}

// For kernels that give a thread to each of `count` entries.
constexpr unsigned kEntryThreads = 256;

inline Grid grid_of_entries(size_t count) {
  return {pl_ceil_div(count, kEntryThreads), kEntryThreads, 0};
}

__device__ inline size_t entry_index() { return size_t{blockIdx.x} * kEntryThreads + threadIdx.x; }

}  // namespace pl::butterfly

#endif
