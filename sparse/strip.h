/* A range of a matrix's rows in host memory, reduced mod p and sorted into two classes. */
#ifndef PL_SPARSE_STRIP_H
#define PL_SPARSE_STRIP_H

#include "base/memory.h"
#include "field/field.h"
#include "sparse/entry.h"

struct pl_matrix;

/* In every row and every column, the small coefficients' sizes add up to at most this. The other
 * half of pl_field_fold's headroom is for the reduced sums of large coefficients. */
enum { PL_SMALL_BUDGET = 1 << (PL_FOLD_BITS - 1) };

/* The two products with a strip. Each computes "lines" from "sources": rows from columns, or the
 * other way round. */
typedef enum { PL_FORWARD, PL_TRANSPOSED, PL_DIRECTIONS } pl_direction;

/* Of a row's or a column's small coefficients. */
typedef struct {
  uint32_t entries, size;
} pl_weight;

typedef struct {
  uint32_t row, col;
} pl_position;

typedef struct {
  size_t rows, cols;
  uint64_t matrix_nonzeros;         /* in the whole of A */
  pl_list small;                    /* pl_entry, with rows counted from the strip's first */
  uint32_t largest_small;           /* the greatest size among them */
  pl_weight *weight[PL_DIRECTIONS]; /* of each line */
  pl_list large;  /* pl_position: full-size coefficients, dense columns among them */
  pl_list values; /* the element for each of `large`, in Montgomery form */
  pl_pool pool;
} pl_strip;

/* Keeps `rows` rows from `first_row` on, and never holds the others. Free it even if this fails. */
pl_status pl_strip_load(pl_strip *strip, pl_device *host, const pl_field *f,
                        const struct pl_matrix *m, size_t first_row, size_t rows);

void pl_strip_free(pl_strip *strip);

static inline size_t pl_strip_lines(const pl_strip *strip, pl_direction direction) {
  return direction == PL_FORWARD ? strip->rows : strip->cols;
}

static inline size_t pl_strip_sources(const pl_strip *strip, pl_direction direction) {
  return direction == PL_FORWARD ? strip->cols : strip->rows;
}

#endif
