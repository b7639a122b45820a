/* Random systems of known rank, each on every grid and device. */
#include <string.h>

#include "tests/support/solver.h"

TEST(counts_around_the_dimension_and_the_block_width) {
  const char *matrix = random_matrix(30, 26, 20, 2, 0);
  assert_int_equal(rank_of(matrix, LARGE_PRIME), 20);
  const size_t counts[] = {1, 3, 6, 7, 40};
  for (size_t i = 0; i < PL_LENGTH(counts); i++) {
    outcome narrow = run_everywhere((problem){matrix, .count = counts[i], .block = 2});
    outcome wide = run_everywhere((problem){matrix, .count = counts[i], .block = 8});
    assert_int_equal(narrow.vectors, pl_min(counts[i], 6));
    assert_string_equal(narrow.text, wide.text);
  }
}

TEST(the_block_width_does_not_change_the_answer_but_the_seed_does) {
  const char *matrix = random_matrix(140, 150, 140, 20, 1),
             *rhs = consistent_rhs(matrix, false, 2, 2);
  const char *first = run_everywhere((problem){matrix, rhs, .block = 1}).text;
  const size_t widths[] = {5, 33, PL_MAX_BLOCK};
  for (size_t i = 0; i < PL_LENGTH(widths); i++) {
    outcome o = run_everywhere((problem){matrix, rhs, .block = widths[i]});
    assert_int_equal(o.status, PL_OK);
    assert_string_equal(o.text, first);
    assert_int_equal(o.statistics.iterations, pl_ceil_div(rank_of(matrix, LARGE_PRIME), widths[i]));
  }
  assert_string_not_equal(run_everywhere((problem){matrix, rhs, .seed = test_seed() + 1}).text,
                          first);
}

/* With more than one rank, these blocks travel in two parts. */
TEST(exchanges_overlap_products) {
  const char *matrix = random_matrix(50, 45, 40, 3, 70);
  problem p = {matrix, consistent_rhs(matrix, false, 50, 71), .block = 48};
  assert_int_equal(run_everywhere(p).vectors, 50);
}

TEST(zero_repeated_and_many_right_hand_sides) {
  const char *matrix = "1 2 0 0 3; 0 1 1 0 0; 1 3 1 0 3; 0 0 5 7 0";
  const char *rhs = "0 1 1 0 2 0 1; 0 2 2 0 4 1 0; 0 3 3 0 6 1 1; 0 4 4 9 8 0 0";
  for (size_t block = 1; block <= 8; block *= 2)
    assert_int_equal(run_everywhere((problem){matrix, rhs, .block = block}).vectors, 7);

  matrix = random_matrix(25, 25, 22, 3, 3);
  outcome o = run_everywhere((problem){matrix, consistent_rhs(matrix, false, 11, 4), .block = 2});
  assert_int_equal(o.vectors, 11);
  assert_int_equal(o.statistics.passes, 1);
}

TEST(both_sides_of_wide_and_tall_matrices) {
  const size_t shapes[][3] = {{9, 23, 9}, {23, 9, 9}, {17, 31, 12}, {31, 17, 12}};
  for (size_t i = 0; i < 2 * PL_LENGTH(shapes); i++) {
    const size_t *shape = shapes[i / 2];
    bool left = i % 2;
    const char *matrix = random_matrix(shape[0], shape[1], shape[2], 2, 5 + i);
    size_t rank = rank_of(matrix, LARGE_PRIME), equations = shape[left], unknowns = shape[!left];
    assert_int_equal(run_everywhere((problem){matrix, .left = left, .count = 30}).vectors,
                     unknowns - rank);
    problem p = {matrix, consistent_rhs(matrix, left, 2, 20), .left = left, .block = 3};
    assert_int_equal(run_everywhere(p).status, PL_OK);
    p.rhs = random_matrix(equations, 4, equations, 1, 21);
    assert_int_equal(run_everywhere(p).status, rank < equations ? PL_NO_ANSWER : PL_OK);
  }
}

/* With p = 101, about one step in a hundred loses a column. Any such step but the last needs the
 * third term, without which the attempt would fail. */
TEST(a_block_that_loses_rank_midway) {
  const char *matrix = random_matrix(160, 160, 158, 12, 30);
  size_t dimension = 160 - rank_of(matrix, "101");
  for (uint64_t seed = 1; seed < 40; seed++) {
    outcome o = run_everywhere((problem){matrix, .prime = "101", .count = dimension, .block = 6,
                                         .seed = seed, .may_retry = true});
    assert_int_equal(o.vectors, dimension);
    if (o.statistics.attempts == 1 && o.statistics.passes == 1 &&
        o.statistics.deficient_iterations > 1)
      return;
  }
  fail_msg("no run lost rank before its last step");
}

/* A diagonal matrix over a small prime has repeated eigenvalues whatever the preconditioners. */
TEST(columns_outside_the_krylov_space_get_another_pass) {
  enum { N = 60 };
  problem p = {identity_matrix(N), random_matrix(N, 12, N, 1, 40), "521", .block = 1,
               .may_retry = true};
  for (p.seed = 1; p.seed < 20; p.seed++) {
    outcome o = run_everywhere(p);
    assert_int_equal(o.vectors, 12);
    if (o.statistics.attempts == 1 && o.statistics.passes > 1) return;
  }
  fail_msg("no run took a second pass");
}

TEST(small_primes_give_the_true_dimension) {
  const char *primes[] = {"7", "251", "32003", "32771", "4294967291"};
  for (size_t i = 0; i < PL_LENGTH(primes); i++) {
    const char *matrix = random_matrix(24, 22, 19, 3, 50 + i);
    problem p = {matrix, .prime = primes[i], .count = 22, .may_retry = true};
    assert_int_equal(run_everywhere(p).vectors, 22 - rank_of(matrix, primes[i]));
    p.rhs = consistent_rhs(matrix, false, 2, 60);
    assert_int_equal(run_everywhere(p).vectors, 2);
  }
}

/* Mod 3, each column (1, 1) is hidden by half of all diagonals, so forty of them defeat any. */
TEST(a_prime_that_is_too_small_is_a_refusal_not_a_wrong_answer) {
  enum { COLS = 40, CELLS = 2 * COLS * COLS };
  char *matrix = pl_alloc(&test_pool, PL_HOST, CELLS + 1, 2);
  for (size_t k = 0; k < CELLS; k++) {
    matrix[2 * k] = k / COLS / 2 == k % COLS ? '1' : '0';
    matrix[2 * k + 1] = (k + 1) % COLS ? ' ' : ';';
  }
  outcome o = run_everywhere((problem){matrix, .prime = "3", .may_retry = true});
  assert_int_equal(o.status, PL_FAILED);
  assert_non_null(strstr(o.text, "the prime is too small"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(counts_around_the_dimension_and_the_block_width),
      CASE(the_block_width_does_not_change_the_answer_but_the_seed_does),
      CASE(exchanges_overlap_products),
      CASE(zero_repeated_and_many_right_hand_sides),
      CASE(both_sides_of_wide_and_tall_matrices),
      CASE(a_block_that_loses_rank_midway),
      CASE(columns_outside_the_krylov_space_get_another_pass),
      CASE(small_primes_give_the_true_dimension),
      CASE(a_prime_that_is_too_small_is_a_refusal_not_a_wrong_answer),
  };
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
