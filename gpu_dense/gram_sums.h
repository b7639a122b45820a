/* The sums over rows that make up a Gram matrix, numbered alike for the CPU and the GPU: first the
 * entries (of the upper triangle, if it is symmetric), then for Winograd's method Σa₁a₂ for each
 * column on the left and Σb₁b₂ for each on the right. Those are Winograd sums with one operand
 * left out, so a single loop computes all three kinds. */
#ifndef PL_GPU_DENSE_GRAM_SUMS_H
#define PL_GPU_DENSE_GRAM_SUMS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/util.h"

typedef struct {
  size_t rows, cols; /* of the result */
  bool symmetric, winograd;
} pl_gram_sums;

/* Columns of the left and right block. An index of `rows` or `cols` leaves that operand out. */
typedef struct {
  size_t left, right;
} pl_gram_pair;

PL_SHARED size_t pl_gram_entries(pl_gram_sums g) {
  return g.symmetric ? g.cols * (g.cols + 1) / 2 : g.rows * g.cols;
}

PL_SHARED size_t pl_gram_count(pl_gram_sums g) {
  return pl_gram_entries(g) + (g.winograd ? g.rows + g.cols : 0);
}

PL_SHARED pl_gram_pair pl_gram_pair_of(pl_gram_sums g, size_t sum) {
  pl_gram_pair pair = {g.rows, g.cols};
  size_t entries = pl_gram_entries(g);
  if (sum >= entries + g.rows) {
    pair.right = sum - entries - g.rows;
  } else if (sum >= entries) {
    pair.left = sum - entries;
  } else if (g.symmetric) {
    for (pair.right = 0; sum > pair.right;) sum -= ++pair.right;
    pair.left = sum;
  } else {
    pair.left = sum / g.cols;
    pair.right = sum % g.cols;
  }
  return pair;
}

/* The sums to subtract from an entry's, under Winograd's method. */
PL_SHARED size_t pl_gram_left_excess(pl_gram_sums g, pl_gram_pair pair) {
  return pl_gram_entries(g) + pair.left;
}

PL_SHARED size_t pl_gram_right_excess(pl_gram_sums g, pl_gram_pair pair) {
  return pl_gram_entries(g) + g.rows + pair.right;
}

#endif
