// The GPU's layout of a strip's small coefficients, for one direction: banded, sliced ELL.
//
//   band   A range of sources that fits in L2. Bands are multiplied one after another.
//   cell   The entries of one line in one band.
//   piece  A cell, or part of a long one: the work of a few adjacent threads.
//   slice  32 pieces of like length, padded with zeros to the longest and interleaved by 16 bytes.
//
// An entry is one word, with the source's offset in its band below the coefficient. Coefficients
// too wide for that make up an extra band, whose entries are two words: source, coefficient.
//
// A piece that is a whole cell stores its sum, which the line finds through `cell_piece`. The
// pieces of a longer cell add theirs atomically to a tally that the line owns.
#ifndef PL_SPARSE_SLICES_CUH
#define PL_SPARSE_SLICES_CUH

#include "base/cuda.cuh"

extern "C" {
#include "sparse/large.h"
}

namespace pl {

constexpr uint32_t kNone = UINT32_MAX;
constexpr unsigned kSlicePieces = 32;
constexpr unsigned kStepWords = 4;  // a thread reads this many at a time

struct alignas(8) Piece {
  uint32_t first_source;  // of its band; kNone in the wide band
  uint32_t tally;         // kNone for a whole cell
};

struct Slices {
  uint32_t lines, bands, offset_bits;
  uint32_t pieces, tallies;  // `pieces` fills whole slices
  uint4 *steps;              // [step][piece in the slice]
  uint64_t *first_step;      // of each slice, and the end of the last
  Piece *piece;
  uint32_t *cell_piece;  // [band][line]; kNone for an empty or a long cell
  uint32_t *line_tally;  // kNone for a line that needs none
};

// `source_bytes` are gathered for each entry. Lines with one of the `runs` (in device memory) get
// a tally too.
Slices build_slices(pl_pool *pool, const pl_strip *strip, pl_direction direction,
                    size_t source_bytes, const pl_large_run *runs, size_t run_count);

template <typename T>
T *allocate(pl_pool *pool, size_t count) {
  return static_cast<T *>(pl_alloc(pool, PL_DEVICE, count, sizeof(T)));
}

}  // namespace pl

#endif
