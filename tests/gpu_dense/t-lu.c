#include "base/random.h"
#include "gpu_dense/dense.h"
#include "gpu_dense/lu_reference.h"
#include "tests/support/support.h"

static pl_block zeros(const pl_field *f, size_t rows, size_t cols) {
  return pl_block_alloc(&test_pool, PL_HOST, f, rows, cols);
}

static pl_block random_block(const pl_field *f, size_t rows, size_t cols, uint64_t index) {
  pl_block b = zeros(f, rows, cols);
  pl_block_random(f, b, 0, pl_random(test_seed(), index));
  return b;
}

static pl_block identity(const pl_field *f, size_t n) {
  pl_block b = zeros(f, n, n);
  pl_block_identity(b);
  return b;
}

static pl_lu lu_for(const pl_field *f, pl_block a) {
  pl_lu lu;
  assert_int_equal(pl_lu_init(&lu, &test_pool, &test_host, &pl_lu_cpu, f, a.rows, a.cols), PL_OK);
  return lu;
}

static pl_lu factor(const pl_field *f, pl_block a) {
  pl_lu lu = lu_for(f, a);
  size_t rank = pl_lu_factor(&lu, a);
  assert_int_equal(rank, lu.rank);
  assert_true(pl_lu_check_factors(&lu, lu.factors, a, identity(f, a.cols)));
  return lu;
}

TEST(the_factors_are_plain_residues) {
  pl_field f = test_field("2^255-19");
  pl_lu lu = factor(&f, test_block(&f, 3, 3, (long[]){2, 1, 1, /**/ 4, 3, 3, /**/ -8, -1, 4}));
  pl_block expected = test_block(&f, 3, 3, (long[]){2, 1, 1, /**/ 2, 1, 1, /**/ -4, 3, 5});
  assert_memory_equal(lu.factors.data, expected.data, pl_block_bytes(expected));
}

/* GL₃(F₃) has 26·24·18 elements, and there are 26²/2 matrices of rank 1. */
TEST(every_3_by_3_matrix_mod_3) {
  pl_field f = test_field("3");
  pl_block a = zeros(&f, 3, 3), x = zeros(&f, 3, 3), one = identity(&f, 3);
  pl_lu lu = lu_for(&f, a);
  size_t of_rank[4] = {0};
  for (pl_word code = 0; code < 19683; code++) {
    for (pl_word i = 0, rest = code; i < 9; i++, rest /= 3) *pl_at(a, 0, i) = rest % 3;
    of_rank[pl_lu_factor(&lu, a)]++;
    assert_true(pl_lu_check_factors(&lu, lu.factors, a, one));
    assert_int_equal(pl_lu_invert(&lu, x), lu.rank == 3);
    if (lu.rank == 3) assert_true(pl_lu_check_product(&f, a, x, one));
  }
  assert_memory_equal(of_rank, ((size_t[]){1, 338, 8112, 11232}), sizeof of_rank);
}

TEST(a_planted_rank_is_found_in_any_shape) {
  const char *primes[] = {"3", "2^127-1", "2^1024-105"};
  const size_t sizes[] = {0, 1, 2, 5, 12, 41};
  for (size_t p = 0; p < PL_LENGTH(primes); p++) {
    pl_field f = test_field(primes[p]);
    for (size_t i = 0; i < PL_LENGTH(sizes) * PL_LENGTH(sizes); i++) {
      size_t rows = sizes[i / PL_LENGTH(sizes)], cols = sizes[i % PL_LENGTH(sizes)];
      for (size_t rank = 0; rank <= pl_min(rows, cols); rank += 1 + rank / 2) {
        pl_block a = zeros(&f, rows, cols);
        pl_dense_update_cpu(&test_host, &f, a,
                            (pl_update){.left = random_block(&f, rows, rank, 2 * i),
                                        .right = random_block(&f, rank, cols, 2 * i + 1)});
        assert_in_range(factor(&f, a).rank, p ? rank : 0, rank);
      }
    }
  }
}

TEST(an_antidiagonal_needs_rows_to_move_but_no_columns) {
  enum { N = 9 };
  pl_field f = test_field("65537");
  pl_block a = zeros(&f, N, N);
  for (size_t i = 0; i < N; i++) *pl_at(a, i, N - 1 - i) = i + 1;
  pl_lu lu = factor(&f, a);
  for (size_t i = 0; i < N; i++) {
    assert_int_equal(lu.row_order[i], N - 1 - i);
    assert_int_equal(lu.col_order[i], i);
  }
}

TEST(several_sides_are_solved_after_factoring_in_place) {
  pl_field f = test_field("2^521-1");
  for (size_t n = 0; n < 50; n += 1 + n / 2) {
    pl_block a = random_block(&f, n, n, 0), b = random_block(&f, n, 3, 1), x = zeros(&f, n, 3);
    pl_lu lu = lu_for(&f, a);
    pl_block_copy(&test_host, lu.factors, a);
    assert_int_equal(pl_lu_factor(&lu, lu.factors), n);
    assert_true(pl_lu_solve(&lu, x, b));
    assert_true(pl_lu_check_product(&f, a, x, b));
  }
}

TEST(a_matrix_that_is_not_square_solves_nothing) {
  pl_field f = test_field("65537");
  pl_lu lu = factor(&f, test_block(&f, 1, 2, (long[]){1, 2}));
  assert_false(pl_lu_solve(&lu, zeros(&f, 2, 1), identity(&f, 1)));
}

TEST(the_checker_notices_a_wrong_rank_or_order) {
  pl_field f = test_field("65537");
  pl_block a = test_block(&f, 2, 2, (long[]){1, 2, 2, 4}), one = identity(&f, 2);
  pl_lu lu = factor(&f, a);
  for (lu.rank = 0; lu.rank <= 2; lu.rank++)
    assert_int_equal(pl_lu_check_factors(&lu, lu.factors, a, one), lu.rank == 1);
  lu.rank = 1;
  lu.row_order = (size_t[]){1, 0};
  assert_false(pl_lu_check_factors(&lu, lu.factors, a, one));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(the_factors_are_plain_residues),
      CASE(every_3_by_3_matrix_mod_3),
      CASE(a_planted_rank_is_found_in_any_shape),
      CASE(an_antidiagonal_needs_rows_to_move_but_no_columns),
      CASE(several_sides_are_solved_after_factoring_in_place),
      CASE(a_matrix_that_is_not_square_solves_nothing),
      CASE(the_checker_notices_a_wrong_rank_or_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
