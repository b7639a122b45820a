/* The messages go point to point: Open MPI 4's nonblocking collectives take no device memory. */
#include "mpi/exchange.h"

#include "base/util.h"

/* Open MPI has this whether or not it was built with CUDA; other libraries may not. */
extern int MPIX_Query_cuda_support(void) __attribute__((weak));

bool pl_exchange_is_direct(pl_exchange_choice choice) {
  if (choice != PL_EXCHANGE_AUTO) return choice == PL_EXCHANGE_DEVICE;
  return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
}

static pl_mirror mirror_alloc(const pl_exchange *ex, pl_pool *pool, size_t rows, size_t cols) {
  pl_block b = pl_block_alloc(pool, PL_DEVICE, ex->f, rows, cols);
  return (pl_mirror){b, ex->grid->staged ? pl_block_alloc(pool, PL_PINNED, ex->f, rows, cols) : b};
}

static pl_block nth_part(pl_block b, size_t index, size_t count) {
  return pl_block_rows(b, index * (b.rows / count), b.rows / count);
}

void pl_exchange_init(pl_exchange *ex, pl_pool *pool, pl_grid *grid, const pl_field *f,
                      pl_sum_fn *sum, size_t n, size_t first_col, size_t cols) {
  *ex = (pl_exchange){grid, pool->device, f, sum, .first_col = first_col};
  if (grid->ranks == 1) return;
  size_t rows = pl_grid_share(grid, n) * grid->ranks;
  ex->whole = mirror_alloc(ex, pool, rows, cols / grid->k);
  if (grid->k > 1) ex->packed = mirror_alloc(ex, pool, rows / grid->s, cols / grid->k);
  if (grid->s > 1) ex->parts = mirror_alloc(ex, pool, rows, cols / grid->k);
  size_t pieces = pl_block_bytes(ex->whole.device) / grid->piece_bytes + grid->ranks;
  ex->requests = pl_alloc(pool, PL_HOST, 2 * pieces, sizeof(MPI_Request));
  if (ex->requests)
    ex->segment = (pl_mirror){nth_part(ex->whole.device, grid->strip_index, grid->s),
                              nth_part(ex->whole.wire, grid->strip_index, grid->s)};
}

pl_block pl_exchange_whole(const pl_exchange *ex, pl_block own) {
  return ex->grid->ranks == 1 ? own : ex->whole.device;
}

/* After this the device is idle, so MPI may also write to any buffer. */
static void to_wire(const pl_exchange *ex, pl_mirror m) {
  if (ex->grid->staged) pl_block_copy(ex->device, m.wire, m.device);
  pl_device_wait(ex->device);
}

static void from_wire(const pl_exchange *ex, pl_mirror m) {
  if (ex->grid->staged) pl_block_copy(ex->device, m.device, m.wire);
}

/* Starts sending a block to the rank `step` further on in a ring, and receiving one from as far
 * behind. */
static void post(pl_exchange *ex, pl_block to, pl_block from, pl_ring ring, size_t step) {
  int ahead = (int)((ring.index + step) % ring.size);
  int behind = (int)((ring.index + ring.size - step) % ring.size), tag = (int)ex->first_col;
  size_t bytes = pl_block_bytes(from), piece = ex->grid->piece_bytes;
  for (size_t at = 0; at < bytes; at += piece) {
    int count = (int)pl_min(piece, bytes - at);
    MPI_Irecv((char *)to.data + at, count, MPI_BYTE, behind, tag, ring.comm,
              &ex->requests[ex->pending++]);
    MPI_Isend((char *)from.data + at, count, MPI_BYTE, ahead, tag, ring.comm,
              &ex->requests[ex->pending++]);
  }
  ex->grid->sent_bytes += bytes;
}

static pl_block part_at(pl_block b, pl_ring ring, size_t step) {
  return nth_part(b, (ring.index + step) % ring.size, ring.size);
}

/* A rank copies its own part: MPI would take a GPU's block through the host, in small pieces. */
static void post_all_to_all(pl_exchange *ex, pl_block to, pl_block from, pl_ring ring) {
  for (size_t step = 1; step < ring.size; step++)
    post(ex, part_at(to, ring, ring.size - step), part_at(from, ring, step), ring, step);
  pl_block_copy(ex->device, part_at(to, ring, 0), part_at(from, ring, 0));
  pl_device_wait(ex->device);
}

static void post_gather(pl_exchange *ex, pl_block b, pl_ring ring) {
  for (size_t step = 1; step < ring.size; step++)
    post(ex, part_at(b, ring, ring.size - step), part_at(b, ring, 0), ring, step);
}

static void finish(pl_exchange *ex) {
  MPI_Waitall(ex->pending, ex->requests, MPI_STATUSES_IGNORE);
  ex->pending = 0;
}

void pl_exchange_begin_spread(pl_exchange *ex, pl_block own) {
  const pl_grid *grid = ex->grid;
  if (grid->ranks == 1) return;
  pl_mirror narrow = grid->k > 1 ? ex->packed : ex->segment;
  size_t cols = narrow.device.cols;
  for (size_t g = 0; g < grid->k; g++)
    pl_block_copy_cols(ex->device, nth_part(narrow.device, g, grid->k), 0, own,
                       ex->first_col + g * cols, cols);
  to_wire(ex, narrow);
  if (grid->k > 1) post_all_to_all(ex, ex->segment.wire, narrow.wire, pl_grid_across(grid));
  if (grid->s == 1) return;
  finish(ex);
  post_gather(ex, ex->whole.wire, pl_grid_group(grid));
}

void pl_exchange_end_spread(pl_exchange *ex) {
  if (ex->grid->ranks == 1) return;
  finish(ex);
  from_wire(ex, ex->whole);
}

static void post_return(pl_exchange *ex) {
  to_wire(ex, ex->segment);
  post_all_to_all(ex, ex->packed.wire, ex->segment.wire, pl_grid_across(ex->grid));
}

void pl_exchange_begin_collect(pl_exchange *ex) {
  if (ex->grid->s > 1) {
    to_wire(ex, ex->whole);
    post_all_to_all(ex, ex->parts.wire, ex->whole.wire, pl_grid_group(ex->grid));
  } else if (ex->grid->k > 1) {
    post_return(ex);
  }
}

void pl_exchange_end_collect(pl_exchange *ex, pl_block own) {
  const pl_grid *grid = ex->grid;
  if (grid->ranks == 1) return;
  if (grid->s > 1) {
    finish(ex);
    from_wire(ex, ex->parts);
    ex->sum(ex->device, ex->f, ex->segment.device, ex->parts.device);
    if (grid->k > 1) post_return(ex);
  }
  if (grid->k > 1) {
    finish(ex);
    from_wire(ex, ex->packed);
  }
  pl_block narrow = grid->k > 1 ? ex->packed.device : ex->segment.device;
  for (size_t g = 0; g < grid->k; g++)
    pl_block_copy_cols(ex->device, own, ex->first_col + g * narrow.cols,
                       nth_part(narrow, g, grid->k), 0, narrow.cols);
}
