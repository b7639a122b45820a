#include "mpi/grid.h"

#include <limits.h>
#include <string.h>

#include "base/util.h"
#include "field/integer.h"

static size_t rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return (size_t)rank;
}

static void split(pl_grid *grid, size_t k) {
  grid->k = k;
  grid->s = grid->ranks / k;
  grid->group_index = grid->rank % k;
  grid->strip_index = grid->rank / k;
  MPI_Comm_split(grid->all, (int)grid->group_index, 0, &grid->group);
  MPI_Comm_split(grid->all, (int)grid->strip_index, 0, &grid->across);
}

static void unsplit(pl_grid *grid) {
  MPI_Comm_free(&grid->group);
  MPI_Comm_free(&grid->across);
}

bool pl_grid_can_open(MPI_Comm comm) {
  int started, ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended && comm != MPI_COMM_NULL;
}

void pl_grid_open(pl_grid *grid, MPI_Comm comm, pl_error *err) {
  int ranks;
  MPI_Comm_size(comm, &ranks);
  *grid =
      (pl_grid){.rank = rank_in(comm), .ranks = (size_t)ranks, .err = err, .piece_bytes = 1 << 30};
  MPI_Comm_dup(comm, &grid->all);
  MPI_Comm_set_errhandler(grid->all, MPI_ERRORS_ARE_FATAL); /* no call here checks its result */
  split(grid, 1);
}

void pl_grid_shape(pl_grid *grid, size_t k) {
  if (k == grid->k) return;
  unsplit(grid);
  split(grid, k);
}

void pl_grid_close(pl_grid *grid) {
  unsplit(grid);
  MPI_Comm_free(&grid->all);
}

pl_status pl_grid_agree(const pl_grid *grid) {
  pl_status own = grid->err->status;
  int order = own ? (int)(grid->rank + (own == PL_WRONG ? grid->ranks : 0)) : INT_MAX;
  MPI_Allreduce(MPI_IN_PLACE, &order, 1, MPI_INT, MPI_MIN, grid->all);
  if (order == INT_MAX) return PL_OK;

  int first = order % (int)grid->ranks;
  pl_error theirs = *grid->err;
  MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, first, grid->all);
  pl_error_clear(grid->err);
  if (!first) return pl_fail(grid->err, theirs.status, "%s", theirs.message);
  return pl_fail(grid->err, theirs.status, "%s (on rank %d)", theirs.message, first);
}

void pl_grid_any(const pl_grid *grid, bool *flags, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, flags, (int)count, MPI_C_BOOL, MPI_LOR, grid->all);
}

void pl_grid_add(MPI_Comm comm, uint64_t *numbers, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_UINT64_T, MPI_SUM, comm);
}

uint64_t pl_grid_before(const pl_grid *grid, uint64_t count) {
  uint64_t through;
  MPI_Scan(&count, &through, 1, MPI_UINT64_T, MPI_SUM, grid->all);
  return through - count;
}

void pl_grid_most(const pl_grid *grid, double *numbers, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_DOUBLE, MPI_MAX, grid->all);
}

void pl_grid_broadcast_from(const pl_grid *grid, size_t root, void *data, size_t bytes) {
  for (size_t at = 0; at < bytes; at += grid->piece_bytes)
    MPI_Bcast((char *)data + at, (int)pl_min(grid->piece_bytes, bytes - at), MPI_BYTE, (int)root,
              grid->all);
}

void pl_grid_broadcast(const pl_grid *grid, void *data, size_t bytes) {
  pl_grid_broadcast_from(grid, 0, data, bytes);
}

bool pl_grid_same(const pl_grid *grid, const void *data, size_t bytes) {
  char first[256];
  memcpy(first, data, bytes);
  pl_grid_broadcast(grid, first, bytes);
  return !memcmp(first, data, bytes);
}

/* The caller's flags, then that of a failure, each three times. */
enum { FAILED = 1 << PL_GRID_FLAGS, COPIES = 3, FLAG_SLOTS = COPIES * (PL_GRID_FLAGS + 1) };

size_t pl_grid_sum_slots(pl_block b) { return FLAG_SLOTS + b.rows * b.cols * 2 * b.words; }

static unsigned read_flags(const int64_t *slots) {
  unsigned flags = 0;
  for (unsigned bit = 0; bit <= PL_GRID_FLAGS; bit++, slots += COPIES)
    flags |= (unsigned)(!!slots[0] + !!slots[1] + !!slots[2] >= 2) << bit;
  return flags;
}

/* MPI adds the limbs as plain integers, and the carries are settled afterwards. */
pl_status pl_grid_sum(const pl_grid *grid, const pl_field *f, pl_block b, unsigned *flags,
                      int64_t *slots) {
  size_t count = pl_grid_sum_slots(b), piece = grid->piece_bytes / sizeof *slots;
  int64_t *limbs = slots + FLAG_SLOTS;
  unsigned raised = (flags ? *flags : 0) | (grid->err->status ? FAILED : 0);
  for (size_t i = 0; i < FLAG_SLOTS; i++) slots[i] = raised >> i / COPIES & 1;
  for (size_t l = 0; l < count - FLAG_SLOTS; l++) limbs[l] = pl_limb(b.data, l);
  for (size_t done = 0; done < count; done += piece)
    MPI_Allreduce(MPI_IN_PLACE, slots + done, (int)pl_min(count - done, piece), MPI_INT64_T,
                  MPI_SUM, grid->all);
  raised = read_flags(slots);
  if (raised & FAILED) return pl_grid_agree(grid);

  if (flags) *flags = raised;
  for (size_t i = 0; i < b.rows * b.cols; i++)
    pl_field_settle(f, pl_at(b, 0, i), limbs + i * 2 * f->words);
  return PL_OK;
}

size_t pl_grid_share(const pl_grid *grid, size_t n) { return pl_ceil_div(n, grid->ranks); }

size_t pl_grid_owned(const pl_grid *grid, size_t n) {
  size_t share = pl_grid_share(grid, n);
  return pl_min(share, n - pl_min(n, grid->rank * share));
}

void pl_grid_gather(const pl_grid *grid, pl_block whole) {
  size_t bytes = pl_block_bytes(whole) / grid->ranks;
  for (size_t root = 0; root < grid->ranks; root++)
    pl_grid_broadcast_from(grid, root, (char *)whole.data + root * bytes, bytes);
}
