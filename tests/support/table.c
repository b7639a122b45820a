#include "tests/support/table.h"

#include <stdlib.h>
#include <string.h>

table table_zero(size_t rows, size_t cols) {
  table t = {rows, cols, calloc(rows * cols + 1, sizeof(mpz_t))};
  for (size_t i = 0; i < rows * cols; i++) mpz_init(t.entries[i]);
  return t;
}

void table_free(table t) {
  for (size_t i = 0; i < t.rows * t.cols; i++) mpz_clear(t.entries[i]);
  free(t.entries);
}

static size_t count_parts(const char *text, const char *separators) {
  size_t count = 0;
  for (; *(text += strspn(text, separators)); count++) text += strcspn(text, separators);
  return count;
}

table table_parse(const char *text) {
  size_t rows = count_parts(text, ";\n"), count = count_parts(text, " ;\n");
  table t = table_zero(rows, rows ? count / rows : 0);
  assert_int_equal(t.rows * t.cols, count);
  char *rest = test_format("%s", text);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(mpz_set_str(t.entries[i], strtok_r(rest, " ;\n", &rest), 10), 0);
  return t;
}

table table_product(table a, bool transpose_a, table b) {
  table out = table_zero(transpose_a ? a.cols : a.rows, b.cols);
  assert_int_equal(transpose_a ? a.rows : a.cols, b.rows);
  for (size_t i = 0; i < out.rows; i++)
    for (size_t k = 0; k < b.rows; k++)
      for (size_t j = 0; j < out.cols; j++)
        mpz_addmul(cell(out, i, j), transpose_a ? cell(a, k, i) : cell(a, i, k), cell(b, k, j));
  return out;
}

static const char *print(table t, void (*printer)(FILE *, table)) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  printer(stream, t);
  fclose(stream);
  const char *kept = test_format("%s", text);
  free(text);
  return kept;
}

static void print_rows(FILE *stream, table t) {
  for (size_t i = 0; i < t.rows * t.cols; i++)
    gmp_fprintf(stream, "%s%Zd", !i ? "" : i % t.cols ? " " : "; ", t.entries[i]);
}

static void print_market(FILE *stream, table t) {
  fprintf(stream, "%%%%MatrixMarket matrix array integer general\n%zu %zu\n", t.rows, t.cols);
  for (size_t j = 0; j < t.cols; j++)
    for (size_t i = 0; i < t.rows; i++) gmp_fprintf(stream, "%Zd\n", cell(t, i, j));
}

const char *table_text(table t) { return print(t, print_rows); }
const char *table_market(table t) { return print(t, print_market); }

size_t table_rank(table t, mpz_srcptr p) {
  size_t rank = 0;
  for (size_t col = 0; col < t.cols; col++) {
    size_t pivot = rank;
    while (pivot < t.rows && mpz_divisible_p(cell(t, pivot, col), p)) pivot++;
    if (pivot == t.rows) continue;
    for (size_t j = 0; j < t.cols; j++) mpz_swap(cell(t, rank, j), cell(t, pivot, j));
    for (size_t i = rank + 1; i < t.rows; i++) {
      for (size_t j = col + 1; j < t.cols; j++) {
        mpz_mul(cell(t, i, j), cell(t, i, j), cell(t, rank, col));
        mpz_submul(cell(t, i, j), cell(t, i, col), cell(t, rank, j));
        mpz_mod(cell(t, i, j), cell(t, i, j), p);
      }
    }
    rank++;
  }
  return rank;
}
