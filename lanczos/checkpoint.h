/* One checkpoint file. docs/checkpoints.md gives the format. */
#ifndef PL_LANCZOS_CHECKPOINT_H
#define PL_LANCZOS_CHECKPOINT_H

#include "lanczos/state.h"
#include "mpi/grid.h"

/* What a state belongs to. */
typedef struct {
  uint64_t prime[PL_MAX_WORDS];
  uint64_t equations, unknowns, left;
  uint64_t count, rhs_hash; /* of the vectors wanted; the hash is 0 for a kernel */
  uint64_t matrix_hash;
  uint64_t seed, first_width;
} pl_identity;

typedef struct {
  /* Every version starts with these. */
  char magic[8];
  uint64_t checksum; /* of the rest of the header */
  uint64_t version, header_bytes;

  pl_identity identity;
  pl_place place;
  uint64_t body_checksum;
} pl_header;

/* In these, PL_FAILED means a file that is damaged or cannot be reached. Each takes its own error
 * with its grid, as that need not end a run. */

/* By one rank. PL_BAD_INPUT for a later version's file. */
pl_status pl_checkpoint_read_header(pl_header *header, const char *path, pl_error *err);

/* Collective. The state has been prepared for the header's place. */
pl_status pl_checkpoint_read(pl_state *state, const pl_grid *grid, const pl_field *f,
                             const char *path, const pl_header *header);

/* Collective. After a failure there may be part of a file. */
pl_status pl_checkpoint_write(const pl_grid *grid, const char *path, const pl_identity *identity,
                              const pl_state *state);

#endif
