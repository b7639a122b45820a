// The GPU's layout of a strip's small coefficients, for one direction: sliced ELL over the cells of
// plan.h.
//
//   piece  A cell, or part of a long one: the work of a few adjacent threads.
//   slice  32 pieces of like length from one band, padded with zeros to the longest and interleaved
//          a step at a time.
//
// A piece that is a whole cell stores its sum, which its line then looks up. Pieces of long cells,
// and of lines that have many staged cells, add theirs atomically to a tally that the line owns.
#ifndef PL_SPARSE_SLICES_CUH
#define PL_SPARSE_SLICES_CUH

#include "base/cuda.cuh"

extern "C" {
#include "sparse/large.h"
#include "sparse/plan.h"
}

namespace pl {

constexpr unsigned kSlicePieces = 32;

struct alignas(16) Slice {
  uint64_t first_step;
  uint32_t steps;
  uint32_t first_source;  // of its band; PL_NONE in the wide region
};

struct Slices {
  uint4 *steps;  // [step][piece in the slice]
  Slice *slice;
  uint32_t slices, offset_bits, warm_sources;
  uint32_t first_stored;  // no piece before this one stores its sum
  uint32_t *piece_tally;  // PL_NONE for a piece that stores its sum

  // The staged slices come first.
  uint32_t staged_slices, staged_sources, band_sources;
  bool mostly_staged;
  uint32_t shares;        // a multiprocessor takes one quad of one share
  uint32_t *source_at;    // as in the plan
  uint32_t *share_start;  // each share's first slice, and the end of the last
  uint32_t *band_end;     // the slice after each band's last

  // What a line adds up.
  uint32_t lines, tallies;
  uint32_t *line_start, *line_piece;  // its stored sums, in compressed rows
  uint32_t *line_tally;               // PL_NONE for a line that needs none
};

// `source_bytes` are gathered for each entry. Lines with one of the `runs` (in device memory) get
// a tally too.
Slices build_slices(pl_pool *pool, const pl_strip *strip, pl_direction direction,
                    size_t source_bytes, const pl_large_run *runs, size_t run_count);

template <typename T>
T *allocate(pl_pool *pool, size_t count) {
  return static_cast<T *>(pl_alloc(pool, PL_DEVICE, count, sizeof(T)));
}

// Points `array` at a copy of itself on the device. A null array stays null.
template <typename T>
void move_to_device(pl_pool *pool, T *&array, size_t count) {
  if (array) array = static_cast<T *>(pl_upload(pool, array, count, sizeof(T)));
}

}  // namespace pl

#endif
