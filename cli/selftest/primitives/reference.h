/* The textbook forms of the butterfly primitives, on the host. They share no code with those. */
#ifndef PL_CLI_SELFTEST_PRIMITIVES_REFERENCE_H
#define PL_CLI_SELFTEST_PRIMITIVES_REFERENCE_H

#include "base/memory.h"
#include "field/integer.h"
#include "planczos/sort.h"

/* The Walsh transform of one row, mod 2^64. */
void reference_walsh(uint64_t *row, size_t length);

/* By GMP, for one row: the NTT with that root, or with none the Walsh transform. */
void reference_modular(const pl_field *f, pl_word *out, const pl_word *in, size_t length,
                       const pl_word *root);

/* The product of two polynomials, as one product of GMP's integers. */
void reference_product(const pl_field *f, pl_word *out, const pl_word *a, size_t a_length,
                       const pl_word *b, size_t b_length);

/* Negative, zero or positive as key a comes before b, with it, or after it. */
int reference_compare(pl_key_type type, const void *a, const void *b);

/* A stable sort of each row, by qsort. */
void reference_sort(pl_pool *pool, void *keys, void *values, pl_sort_shape shape);

#endif
