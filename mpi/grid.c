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

void pl_grid_open(pl_grid *grid, MPI_Comm comm, pl_error *err) {
  int ranks;
  MPI_Comm_size(comm, &ranks);
  *grid = (pl_grid){.rank = rank_in(comm), .ranks = (size_t)ranks, .err = err};
  MPI_Comm_dup(comm, &grid->all);
  MPI_Comm_set_errhandler(grid->all, MPI_ERRORS_ARE_FATAL); /* no call here checks its result */
  split(grid, 1);
}

void pl_grid_shape(pl_grid *grid, size_t k) {
  unsplit(grid);
  split(grid, k);
}

void pl_grid_close(pl_grid *grid) {
  unsplit(grid);
  MPI_Comm_free(&grid->all);
}

pl_status pl_grid_agree(const pl_grid *grid) {
  int first = grid->err->status ? (int)grid->rank : INT_MAX;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, grid->all);
  if (first == INT_MAX) return PL_OK;

  pl_error theirs = *grid->err;
  MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, first, grid->all);
  pl_error_clear(grid->err);
  if (!first) return pl_fail(grid->err, theirs.status, "%s", theirs.message);
  return pl_fail(grid->err, theirs.status, "%s (on rank %d)", theirs.message, first);
}

void pl_grid_any(const pl_grid *grid, bool *flags, size_t count) {
  MPI_Allreduce(MPI_IN_PLACE, flags, (int)count, MPI_C_BOOL, MPI_LOR, grid->all);
}

void pl_grid_broadcast(const pl_grid *grid, void *data, size_t bytes) {
  MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, grid->all);
}

bool pl_grid_same(const pl_grid *grid, const void *data, size_t bytes) {
  char first[256];
  memcpy(first, data, bytes);
  pl_grid_broadcast(grid, first, bytes);
  return !memcmp(first, data, bytes);
}

enum { SLOT_FAILED, SLOT_STOP, FLAG_SLOTS };

size_t pl_grid_sum_slots(pl_block b) { return FLAG_SLOTS + b.rows * b.cols * 2 * b.words; }

/* MPI adds the limbs as plain integers, and the carries are settled afterwards. */
pl_status pl_grid_sum(const pl_grid *grid, const pl_field *f, pl_block b, bool *stop,
                      int64_t *slots) {
  size_t count = pl_grid_sum_slots(b);
  int64_t *limbs = slots + FLAG_SLOTS;
  slots[SLOT_FAILED] = grid->err->status != PL_OK;
  slots[SLOT_STOP] = stop && *stop;
  for (size_t l = 0; l < count - FLAG_SLOTS; l++) limbs[l] = pl_limb(b.data, l);
  for (size_t done = 0; done < count; done += INT_MAX)
    MPI_Allreduce(MPI_IN_PLACE, slots + done, (int)pl_min(count - done, INT_MAX), MPI_INT64_T,
                  MPI_SUM, grid->all);
  if (slots[SLOT_FAILED]) return pl_grid_agree(grid);

  if (stop) *stop = slots[SLOT_STOP];
  for (size_t i = 0; i < b.rows * b.cols; i++)
    pl_field_settle(f, pl_at(b, 0, i), limbs + i * 2 * f->words);
  return PL_OK;
}

size_t pl_grid_share(const pl_grid *grid, size_t n) { return pl_ceil_div(n, grid->ranks); }

size_t pl_grid_owned(const pl_grid *grid, size_t n) {
  size_t share = pl_grid_share(grid, n);
  return pl_min(share, n - pl_min(n, grid->rank * share));
}

MPI_Datatype pl_grid_row_type(size_t words) {
  MPI_Datatype row;
  MPI_Type_contiguous((int)words, MPI_UINT64_T, &row);
  MPI_Type_commit(&row);
  return row;
}

void pl_grid_gather(const pl_grid *grid, pl_block whole) {
  if (grid->ranks == 1) return;
  MPI_Datatype row = pl_grid_row_type(whole.cols * whole.words);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, whole.data, (int)(whole.rows / grid->ranks),
                row, grid->all);
  MPI_Type_free(&row);
}
