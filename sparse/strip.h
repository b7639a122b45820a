/* A range of a matrix's rows in host memory, reduced mod p and sorted into two classes. */
#ifndef PL_SPARSE_STRIP_H
#define PL_SPARSE_STRIP_H

#include "base/util.h"
#include "field/block.h"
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
  size_t first, count;
} pl_range;

PL_SHARED bool pl_range_has(pl_range r, size_t i) { return i - r.first < r.count; }

/* A strip's part of S as a dense block. Its share of a product is a Gram matrix in one direction,
 * and an update in the other. */
typedef struct {
  pl_direction direction; /* in which its columns are lines */
  pl_range lines;
  pl_block values; /* plain residues, with a row for each source */
} pl_panel;

typedef struct {
  size_t rows, cols;
  uint64_t nonzeros; /* those of A */
  uint64_t hash; /* a sum over the entries as read, so the strips' hashes add up to the matrix's */
  pl_list small; /* pl_entry, with rows counted from the strip's first */
  uint32_t largest_small;           /* the greatest size among them */
  pl_weight *weight[PL_DIRECTIONS]; /* of each line */
  pl_list large;                    /* pl_position: full-size coefficients */
  pl_list values;                   /* the element for each of `large`, in Montgomery form */
  pl_panel panel;                   /* has no lines unless S is kept apart */
  pl_pool pool;
} pl_strip;

/* Keeps `rows` rows from `first_row` on, and never holds the others. Free it even if this fails. */
pl_status pl_strip_load(pl_strip *strip, pl_device *host, const pl_field *f,
                        const struct pl_matrix *m, size_t first_row, size_t rows, bool dense_apart);

void pl_strip_free(pl_strip *strip);

static inline size_t pl_strip_lines(const pl_strip *strip, pl_direction direction) {
  return direction == PL_FORWARD ? strip->rows : strip->cols;
}

static inline size_t pl_strip_sources(const pl_strip *strip, pl_direction direction) {
  return direction == PL_FORWARD ? strip->cols : strip->rows;
}

#endif
