/* Small dense integer matrices with GMP alone: the solver tests' independent arithmetic. */
#ifndef PL_TESTS_TABLE_H
#define PL_TESTS_TABLE_H

#include "tests/support/support.h"

typedef struct {
  size_t rows, cols;
  mpz_t *entries;
} table;

static inline mpz_ptr cell(table t, size_t row, size_t col) {
  return t.entries[row * t.cols + col];
}

table table_zero(size_t rows, size_t cols);
table table_parse(const char *text); /* rows end at ';' or at a newline */
table table_product(table a, bool transpose_a, table b);
void table_free(table t);

const char *table_text(table t);
const char *table_market(table t); /* as a Matrix Market file */

/* Destroys the entries. */
size_t table_rank(table t, mpz_srcptr p);

#endif
