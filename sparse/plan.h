/* Where each small coefficient of a strip goes in the GPU's layout, for one direction. The plan is
 * made on the host from the weights of the lines and sources, so their order does not matter.
 *
 * The entries fall into four regions. Each is a set of lines, with its sources cut into bands; the
 * entries of one line in one band are a cell.
 *
 *   staged  A band is copied into shared memory. Either it is the one band of the heaviest sources,
 *           for all lines; or all sources are cut into such bands, for the heaviest lines. A
 *           multiprocessor holds just one quad (16 bytes) of each source, and so more sources.
 *   near    A band fits in L2.
 *   far     Lines too light to pay for a cell in every near band. Their gathers go to memory.
 *           If most lines are far and the first sources are heavy, all are, and L2 keeps those.
 *   wide    Coefficients too large to share a word with their source. */
#ifndef PL_SPARSE_PLAN_H
#define PL_SPARSE_PLAN_H

#include "sparse/strip.h"

#define PL_NONE UINT32_MAX

typedef enum { PL_STAGED, PL_NEAR, PL_FAR, PL_WIDE, PL_REGIONS } pl_region_kind;

/* An entry is its source's offset in the band, under the coefficient: 16 bits in all when staged,
 * and otherwise 32. A wide entry has 32 bits for each. A step is 16 bytes of entries. */
enum { PL_STAGED_OFFSET_BITS = 13, PL_LONGEST_PIECE = 64 /* steps */ };

typedef struct {
  uint32_t first_rank, lines; /* a range of `line_at` */
  uint32_t bands, band_sources;
  uint32_t first_band; /* counted over all the regions */
  uint64_t first_cell; /* a band has a cell for each line, and one more for padding */
} pl_region;

typedef struct {
  bool forward;
  uint32_t lines, bands;
  uint64_t cells;
  pl_region region[PL_REGIONS];
  uint32_t offset_bits;  /* in the near and far regions */
  uint32_t warm_sources; /* if not 0, far gathers cache this many first sources and no others */
  uint32_t piece_steps;  /* a longer cell is cut into pieces */

  uint32_t *line_at, *rank_of; /* the lines: staged, near, then far, and in order within those */
  bool mostly_staged;          /* of the entries */
  uint32_t staged_sources;
  uint32_t *source_at, *slot_of; /* the staged sources and, or PL_NONE, the inverse; NULL for all */
} pl_plan;

/* For the pool's GPU, when `source_bytes` are gathered for an entry. The arrays are on the host. */
pl_status pl_plan_make(pl_plan *plan, pl_pool *pool, const pl_strip *strip, pl_direction direction,
                       size_t source_bytes);

#endif
