/* All that an attempt needs to go on from the start of an iteration, on the host. It holds plain
 * residues in the matrix's own order, so it is the same for every grid and device. */
#ifndef PL_LANCZOS_STATE_H
#define PL_LANCZOS_STATE_H

#include "field/block.h"
#include "planczos/planczos.h"

/* Checkpoints hold this struct as it is. */
typedef struct {
  uint64_t attempt, pass;          /* each from 0 */
  uint64_t iterations, dimensions; /* behind it in this pass */
  uint64_t width, lead, solutions; /* columns of V, of R in the first block, and of X */
  uint64_t earlier;                /* columns that earlier passes left; none in the first */
  uint64_t ever_selected[PL_MAX_BLOCK / 64];
} pl_place;

/* step.h says what these are. The first few are small; the others are a rank's shares. */
typedef enum {
  PL_FACTOR,
  PL_LEAD_V,
  PL_LEAD_Q,
  PL_V,
  PL_Q,
  PL_X,
  PL_EARLIER,
  PL_STATE_BLOCKS
} pl_state_block;

typedef struct {
  pl_place place; /* a width of 0 means that there is no state */
  pl_block block[PL_STATE_BLOCKS];
  pl_pool pool;
} pl_state;

/* The blocks' sizes, with no data, when a share has that many rows. */
pl_block pl_state_outline(pl_place place, pl_state_block which, size_t share, size_t words);

/* Moves to that place, with blocks of the right sizes and any content. Set `pool.device` first. */
pl_status pl_state_prepare(pl_state *state, pl_place place, const pl_field *f, size_t share);

void pl_state_drop(pl_state *state);

#endif
