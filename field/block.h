/* A dense matrix of elements, row by row, in host or device memory: a tall block of vectors or a
 * small square of coefficients. The struct is a view, and is passed by value. */
#ifndef PL_FIELD_BLOCK_H
#define PL_FIELD_BLOCK_H

#include "base/memory.h"
#include "field/field.h"

typedef struct {
  pl_word *data;
  size_t rows, cols;
  size_t words; /* in an element */
} pl_block;

/* A zeroed block; its data is NULL after a failure. */
pl_block pl_block_alloc(pl_pool *pool, pl_memory where, const pl_field *f, size_t rows,
                        size_t cols);

/* A copy of `from` in another kind of memory. Wait for the device before reading it on the host. */
pl_block pl_block_clone(pl_pool *pool, pl_memory where, pl_block from);

static inline pl_word *pl_at(pl_block b, size_t row, size_t col) {
  return b.data + (row * b.cols + col) * b.words;
}

static inline size_t pl_block_row_bytes(pl_block b) { return b.cols * b.words * sizeof(pl_word); }
static inline size_t pl_block_bytes(pl_block b) { return b.rows * pl_block_row_bytes(b); }

/* A view of `count` rows from `first` on. */
static inline pl_block pl_block_rows(pl_block b, size_t first, size_t count) {
  b.data = pl_at(b, first, 0);
  b.rows = count;
  return b;
}

/* These queue work on the device. Copies take as many rows as `from` has. */
void pl_block_copy(pl_device *device, pl_block to, pl_block from);
void pl_block_copy_cols(pl_device *device, pl_block to, size_t to_col, pl_block from,
                        size_t from_col, size_t count);
void pl_block_zero_cols(pl_device *device, pl_block b, size_t first, size_t count);

/* The rest are for blocks on the host. */

/* Rows `first_row` onward of the endless random matrix that `key` names. */
void pl_block_random(const pl_field *f, pl_block out, size_t first_row, uint64_t key);

void pl_block_identity(pl_block out);

/* Writes the rows of `in` as the columns of `out` from `first_col` on. */
void pl_block_transpose(const pl_field *f, pl_block out, size_t first_col, pl_block in);

/* The first row with a nonzero in that column, or b.rows. */
size_t pl_block_first_nonzero(const pl_field *f, pl_block b, size_t col);

static inline bool pl_block_is_zero(const pl_field *f, pl_block b, size_t col) {
  return pl_block_first_nonzero(f, b, col) == b.rows;
}

/* Whether every element is below p. */
bool pl_block_is_reduced(const pl_field *f, pl_block b);

bool pl_block_all_zero(pl_block b);
bool pl_block_same_col(pl_block a, pl_block b, size_t col);

#endif
