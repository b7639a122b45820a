/* The public dense calls, against arithmetic in 128 bits. */
#include "base/random.h"
#include "planczos/dense.h"
#include "tests/support/solver.h"

#define PRIME "2^64-59"
static const uint64_t p = UINT64_MAX - 58;
static pl_context *context;

typedef struct {
  size_t rows, cols;
  uint64_t *at;
  pl_dense *dense;
} matrix;

static matrix zero(size_t rows, size_t cols) {
  matrix m = {rows, cols, pl_alloc(&test_pool, PL_HOST, rows * cols, sizeof *m.at), NULL};
  assert_int_equal(pl_dense_create(context, &m.dense, PRIME, rows, cols), PL_OK);
  return m;
}

/* Its rows repeat after that many. */
static matrix draw(size_t rows, size_t cols, size_t distinct, uint64_t key) {
  matrix m = zero(rows, cols);
  for (size_t i = 0; i < rows * cols; i++)
    m.at[i] = pl_random(pl_random(test_seed(), key), i % (distinct * cols)) % p;
  assert_int_equal(pl_dense_set(m.dense, m.at, 1), PL_OK);
  return m;
}

static uint64_t add_product(uint64_t sum, uint64_t a, uint64_t b) {
  return (uint64_t)(((unsigned __int128)a * b + sum) % p);
}

static uint64_t entry_of_product(matrix a, bool transposed, matrix b, size_t i, size_t j) {
  uint64_t sum = 0;
  for (size_t k = 0; k < b.rows; k++)
    sum =
        add_product(sum, a.at[transposed ? k * a.cols + i : i * a.cols + k], b.at[k * b.cols + j]);
  return sum;
}

/* Fetches the result, and frees its place on the device. */
static matrix fetch(pl_status status, matrix m) {
  assert_int_equal(status, PL_OK);
  assert_int_equal(pl_dense_get(m.dense, m.at, 1), PL_OK);
  pl_dense_free(m.dense);
  return m;
}

static void assert_product(matrix c, matrix a, bool transposed, matrix b) {
  for (size_t i = 0; i < c.rows * c.cols; i++)
    assert_true(c.at[i] == entry_of_product(a, transposed, b, i / c.cols, i % c.cols));
}

static void on_each_device(void (*test)(void)) {
  for (pl_device_choice device = PL_USE_CPU, last = last_device(); device <= last && !test_rank();
       device++) {
    pl_options options = PL_OPTIONS_INIT;
    options.device = device;
    assert_int_equal(pl_context_create(&context, MPI_COMM_SELF, &options), PL_OK);
    test();
    pl_context_free(context);
  }
}

static void check_products(void) {
  static const size_t shapes[][3] = {{1, 1, 1}, {7, 3, 5}, {140, 150, 131}, {600001, 2, 1}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++) {
    size_t n = shapes[s][0], k = shapes[s][1], m = shapes[s][2];
    matrix a = draw(n, k, n, 1), b = draw(k, m, k, 2), tall = draw(n, m, n, 3);
    matrix c = zero(n, m), g = zero(k, m), square = zero(k, k);
    assert_product(fetch(pl_dense_multiply(c.dense, a.dense, b.dense), c), a, false, b);
    assert_product(fetch(pl_dense_gram(g.dense, a.dense, tall.dense), g), a, true, tall);
    assert_product(fetch(pl_dense_gram(square.dense, a.dense, a.dense), square), a, true, a);
    pl_dense_free(a.dense), pl_dense_free(b.dense), pl_dense_free(tall.dense);
  }
}

static void check_solving(void) {
  enum { N = 21 };
  matrix a = draw(N, N, N, 1), b = draw(N, 3, N, 2), x = zero(N, 3), inverse = zero(N, N);
  pl_dense_lu *lu;
  assert_int_equal(pl_dense_lu_create(&lu, a.dense), PL_OK);
  pl_dense_free(a.dense);
  assert_product(b, a, false, fetch(pl_dense_lu_solve(lu, x.dense, b.dense), x));
  assert_product(x, fetch(pl_dense_lu_invert(lu, inverse.dense), inverse), false, b);
  pl_dense_lu_free(lu), pl_dense_free(b.dense);
}

static void check_factors(void) {
  enum { N = 9, RANK = 4 };
  matrix a = draw(N, N, RANK, 1), f = zero(N, N);
  size_t rows[N], cols[N];
  pl_dense_lu *lu;
  assert_int_equal(pl_dense_lu_create(&lu, a.dense), PL_OK);
  assert_int_equal(pl_dense_lu_rank(lu), RANK);
  assert_int_equal(pl_dense_lu_invert(lu, f.dense), PL_NO_ANSWER);
  fetch(pl_dense_lu_get(lu, f.dense, rows, cols), f);
  for (size_t i = 0; i < N; i++)
    for (size_t j = 0; j < N; j++) {
      uint64_t sum = 0;
      for (size_t k = 0; k <= pl_min(i, j); k++)
        sum = add_product(sum, k == i ? 1 : f.at[i * N + k], f.at[k * N + j]);
      assert_true(sum == a.at[rows[i] * N + cols[j]]);
    }
  pl_dense_lu_free(lu), pl_dense_free(a.dense);
}

static void check_refusals(void) {
  pl_dense *a = zero(2, 2).dense, *b = zero(3, 2).dense, *other;
  assert_int_equal(pl_dense_create(context, &other, "15", 2, 2), PL_BAD_INPUT);
  assert_int_equal(pl_dense_create(context, &other, "7", 0, 2), PL_BAD_INPUT);
  assert_int_equal(pl_dense_create(context, &other, "7", UINT32_MAX, UINT32_MAX), PL_FAILED);
  assert_null(other);
  assert_int_equal(pl_dense_create(context, &other, "2^127-1", 2, 2), PL_OK);
  assert_int_equal(pl_dense_get(other, (uint64_t[4]){0}, 1), PL_BAD_INPUT);
  assert_int_equal(pl_dense_multiply(other, a, a), PL_BAD_INPUT);
  assert_int_equal(pl_dense_multiply(a, a, a), PL_BAD_INPUT);
  assert_int_equal(pl_dense_multiply(b, a, a), PL_BAD_INPUT);
  assert_int_equal(pl_dense_gram(a, b, b), PL_OK);
  pl_dense_free(a), pl_dense_free(b), pl_dense_free(other);
}

TEST(products) { on_each_device(check_products); }
TEST(solving) { on_each_device(check_solving); }
TEST(factors_of_a_singular_matrix) { on_each_device(check_factors); }
TEST(refusals) { on_each_device(check_refusals); }

int main(void) {
  const struct CMUnitTest tests[] = {CASE(products), CASE(solving),
                                     CASE(factors_of_a_singular_matrix), CASE(refusals)};
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
