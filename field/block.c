#include "field/block.h"

#include <string.h>

#include "base/random.h"
#include "field/integer.h"

static size_t element_bytes(pl_block b) { return b.words * sizeof(pl_word); }

static pl_block allocate(pl_pool *pool, pl_memory where, pl_block shape) {
  shape.data = pl_alloc(pool, where, shape.rows, pl_block_row_bytes(shape));
  return shape;
}

pl_block pl_block_alloc(pl_pool *pool, pl_memory where, const pl_field *f, size_t rows,
                        size_t cols) {
  return allocate(pool, where, (pl_block){.rows = rows, .cols = cols, .words = f->words});
}

pl_block pl_block_clone(pl_pool *pool, pl_memory where, pl_block from) {
  pl_block copy = allocate(pool, where, from);
  pl_block_copy(pool->device, copy, from);
  return copy;
}

void pl_block_copy(pl_device *device, pl_block to, pl_block from) {
  pl_device_copy(device, to.data, from.data, pl_block_bytes(from));
}

void pl_block_copy_cols(pl_device *device, pl_block to, size_t to_col, pl_block from,
                        size_t from_col, size_t count) {
  pl_device_copy_2d(device, pl_at(to, 0, to_col), pl_block_row_bytes(to), pl_at(from, 0, from_col),
                    pl_block_row_bytes(from), (pl_extent){from.rows, count * element_bytes(from)});
}

void pl_block_zero_cols(pl_device *device, pl_block b, size_t first, size_t count) {
  pl_device_zero_2d(device, pl_at(b, 0, first), pl_block_row_bytes(b),
                    (pl_extent){b.rows, count * element_bytes(b)});
}

void pl_block_random(const pl_field *f, pl_block out, size_t first_row, uint64_t key) {
  for (size_t i = 0; i < out.rows; i++) {
    uint64_t row_key = pl_random(key, first_row + i);
    for (size_t j = 0; j < out.cols; j++)
      pl_field_random(f, pl_at(out, i, j), pl_random(row_key, j));
  }
}

void pl_block_identity(pl_block out) {
  memset(out.data, 0, pl_block_bytes(out));
  for (size_t i = 0; i < out.rows; i++) *pl_at(out, i, i) = 1;
}

void pl_block_transpose(const pl_field *f, pl_block out, size_t first_col, pl_block in) {
  for (size_t i = 0; i < in.rows; i++)
    for (size_t j = 0; j < in.cols; j++)
      pl_field_copy(f, pl_at(out, j, first_col + i), pl_at(in, i, j));
}

size_t pl_block_first_nonzero(const pl_field *f, pl_block b, size_t col) {
  size_t row = 0;
  while (row < b.rows && pl_field_is_zero(f, pl_at(b, row, col))) row++;
  return row;
}

bool pl_block_same_col(pl_block a, pl_block b, size_t col) {
  for (size_t i = 0; i < a.rows; i++)
    if (memcmp(pl_at(a, i, col), pl_at(b, i, col), element_bytes(a)) != 0) return false;
  return true;
}

bool pl_block_all_zero(pl_block b) {
  for (size_t i = 0; i < b.rows * b.cols * b.words; i++)
    if (b.data[i]) return false;
  return true;
}

bool pl_block_is_reduced(const pl_field *f, pl_block b) {
  for (size_t i = 0; i < b.rows * b.cols; i++)
    if (mpn_cmp(pl_at(b, 0, i), f->p, (mp_size_t)f->words) >= 0) return false;
  return true;
}
