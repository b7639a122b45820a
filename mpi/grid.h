/* The ranks as k groups of s, and the collective steps on host memory.
 *
 * Each group holds the whole matrix, cut into s strips of rows, and multiplies 1/k of a block's
 * columns. For dense work a block is cut the other way: each rank owns one share of its rows.
 *
 * Every function here is collective. A rank that has failed must go on making the same calls as the
 * others until the next pl_grid_agree or pl_grid_sum, where they all learn of it. */
#ifndef PL_MPI_GRID_H
#define PL_MPI_GRID_H

#include <mpi.h>

#include "field/block.h"

typedef struct {
  MPI_Comm all;    /* a private duplicate */
  MPI_Comm group;  /* the s ranks that multiply the same columns */
  MPI_Comm across; /* the k ranks that hold the same strip */
  size_t rank, ranks;
  size_t k, s;
  size_t group_index, strip_index; /* rank = strip_index·k + group_index */
  pl_error *err;
  bool staged;         /* exchanges copy a GPU's blocks through the host */
  size_t piece_bytes;  /* the most in one message */
  uint64_t sent_bytes; /* to other ranks, in exchanges */
} pl_grid;

/* Some of the ranks, and this one's place among them. */
typedef struct {
  MPI_Comm comm;
  size_t index, size;
} pl_ring;

static inline pl_ring pl_grid_group(const pl_grid *grid) {
  return (pl_ring){grid->group, grid->strip_index, grid->s};
}

static inline pl_ring pl_grid_across(const pl_grid *grid) {
  return (pl_ring){grid->across, grid->group_index, grid->k};
}

/* Whether MPI is running, and this rank is in the communicator. Not collective. */
bool pl_grid_can_open(MPI_Comm comm);

/* Opens the grid as 1 × ranks. */
void pl_grid_open(pl_grid *grid, MPI_Comm comm, pl_error *err);

/* Makes it k groups; k divides the number of ranks. */
void pl_grid_shape(pl_grid *grid, size_t k);

void pl_grid_close(pl_grid *grid);

/* If any rank has failed, gives every rank the lowest such rank's status and message. PL_WRONG
 * comes last, as one rank's failure makes the others' results wrong. */
pl_status pl_grid_agree(const pl_grid *grid);

/* Ors each flag over all ranks. */
void pl_grid_any(const pl_grid *grid, bool *flags, size_t count);

/* Adds each number up over the ranks of one of the grid's communicators, mod 2^64. */
void pl_grid_add(MPI_Comm comm, uint64_t *numbers, size_t count);

/* The sum of the counts of the ranks before this one. */
uint64_t pl_grid_before(const pl_grid *grid, uint64_t count);

/* Gives every rank the greatest of each number. */
void pl_grid_most(const pl_grid *grid, double *numbers, size_t count);

/* Gives every rank the bytes of rank 0, or of another. */
void pl_grid_broadcast(const pl_grid *grid, void *data, size_t bytes);
void pl_grid_broadcast_from(const pl_grid *grid, size_t root, void *data, size_t bytes);

/* Whether this rank has the same bytes as rank 0, of which there are at most 256. */
bool pl_grid_same(const pl_grid *grid, const void *data, size_t bytes);

/* The slots that pl_grid_sum needs for a block. */
size_t pl_grid_sum_slots(pl_block b);

/* Sums a host block mod p over all ranks. The same message agrees on failures and ors the low
 * PL_GRID_FLAGS bits of `*flags`, which may be NULL, so an iteration needs no other. Ranks that
 * read those differently would hang, so one damaged word of the message does not change them. */
enum { PL_GRID_FLAGS = 3 };
pl_status pl_grid_sum(const pl_grid *grid, const pl_field *f, pl_block b, unsigned *flags,
                      int64_t *slots);

/* The rows in every rank's share of n. Those past n are zeros, and may be all that it has. */
size_t pl_grid_share(const pl_grid *grid, size_t n);

/* How many rows of this rank's share are not padding. Not collective, like the last. */
size_t pl_grid_owned(const pl_grid *grid, size_t n);

/* Completes a host block of `ranks` shares, of which each rank has filled in its own. */
void pl_grid_gather(const pl_grid *grid, pl_block whole);

#endif
