#include "mpi/exchange.h"

#include <limits.h>

void pl_exchange_init(pl_exchange *ex, pl_pool *pool, const pl_grid *grid, const pl_field *f,
                      pl_sum_fn *sum, size_t n, size_t width) {
  *ex = (pl_exchange){.grid = grid, .device = pool->device, .f = f, .sum = sum};
  if (grid->ranks == 1) return;
  size_t share = pl_grid_share(grid, n), cols = width / grid->k;
  size_t segment = share * grid->k, rows = share * grid->ranks;
  if (segment > INT_MAX && grid->s > 1)
    pl_fail(grid->err, PL_FAILED, "%zu unknowns need a grid with more strips", n);

  ex->whole = pl_block_alloc(pool, PL_DEVICE, f, rows, cols);
  if (grid->k > 1) ex->packed = pl_block_alloc(pool, PL_DEVICE, f, segment, cols);
  if (grid->s > 1) ex->parts = pl_block_alloc(pool, PL_DEVICE, f, rows, cols);
  if (ex->device->is_gpu) {
    ex->send = pl_block_alloc(pool, PL_PINNED, f, rows, cols);
    ex->receive = pl_block_alloc(pool, PL_PINNED, f, rows, cols);
  }
  if (ex->whole.data) ex->segment = pl_block_rows(ex->whole, grid->strip_index * segment, segment);
}

pl_block pl_exchange_whole(const pl_exchange *ex, pl_block own) {
  return ex->grid->ranks == 1 ? own : ex->whole;
}

/* Where MPI can read `from`, once the device has finished with it and with the staging memory. */
static const void *stage_out(const pl_exchange *ex, pl_block from) {
  if (!ex->device->is_gpu) return from.data;
  pl_block_copy(ex->device, ex->send, from);
  pl_device_wait(ex->device);
  return ex->send.data;
}

static void *landing(const pl_exchange *ex, pl_block to) {
  return ex->device->is_gpu ? ex->receive.data : to.data;
}

static void stage_in(const pl_exchange *ex, pl_block to) {
  if (ex->device->is_gpu) pl_block_copy(ex->device, to, pl_block_rows(ex->receive, 0, to.rows));
}

static void all_to_all(const pl_exchange *ex, pl_block to, pl_block from, MPI_Comm comm,
                       size_t ranks) {
  MPI_Datatype row = pl_grid_row_type(from.cols * from.words);
  int count = (int)(from.rows / ranks);
  MPI_Alltoall(stage_out(ex, from), count, row, landing(ex, to), count, row, comm);
  MPI_Type_free(&row);
  stage_in(ex, to);
}

static void gather_segments(const pl_exchange *ex) {
  MPI_Datatype row = pl_grid_row_type(ex->whole.cols * ex->whole.words);
  const void *from = ex->device->is_gpu ? stage_out(ex, ex->segment) : MPI_IN_PLACE;
  int count = (int)ex->segment.rows;
  MPI_Allgather(from, count, row, landing(ex, ex->whole), count, row, ex->grid->group);
  MPI_Type_free(&row);
  stage_in(ex, ex->whole);
}

void pl_exchange_spread(const pl_exchange *ex, pl_block own) {
  const pl_grid *grid = ex->grid;
  size_t cols = own.cols / grid->k;
  if (grid->k > 1) {
    for (size_t g = 0; g < grid->k; g++)
      pl_block_copy_cols(ex->device, pl_block_rows(ex->packed, g * own.rows, own.rows), 0, own,
                         g * cols, cols);
    all_to_all(ex, ex->segment, ex->packed, grid->across, grid->k);
  } else if (grid->s > 1) {
    pl_block_copy(ex->device, ex->segment, own);
  }
  if (grid->s > 1) gather_segments(ex);
}

void pl_exchange_collect(const pl_exchange *ex, pl_block own) {
  const pl_grid *grid = ex->grid;
  size_t cols = own.cols / grid->k;
  if (grid->s > 1) {
    all_to_all(ex, ex->parts, ex->whole, grid->group, grid->s);
    ex->sum(ex->device, ex->f, grid->k > 1 ? ex->segment : own, ex->parts);
  }
  if (grid->k > 1) {
    all_to_all(ex, ex->packed, ex->segment, grid->across, grid->k);
    for (size_t g = 0; g < grid->k; g++)
      pl_block_copy_cols(ex->device, own, g * cols,
                         pl_block_rows(ex->packed, g * own.rows, own.rows), 0, cols);
  }
}
