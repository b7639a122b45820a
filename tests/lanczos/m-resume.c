/* Runs that stop at every iteration, and resume on another grid and device each time. */
#include "tests/support/solver.h"

/* Returns how often it resumed where the block had lost rank. */
static uint64_t assert_same_in_hops(problem p, outcome whole) {
  static const size_t grids[][2] = {{2, 2}, {1, 1}, {1, 3}, {2, 1}, {3, 1}, {1, 4}};
  uint64_t hops = 0, deficient = 0;
  p.checkpoint = shared_path();
  p.max_iterations = 1;
  outcome o = {.status = PL_STOPPED};
  for (size_t i = 0; o.status == PL_STOPPED; i++) {
    const size_t *grid = grids[i % PL_LENGTH(grids)];
    if (p.block % grid[0]) continue;
    o = run_on_grid(&p, grid[0], grid[1], i % 5 ? PL_USE_CPU : last_device());
    assert_int_equal(o.statistics.rollbacks, 0);
    hops += o.statistics.iterations;
    if (o.status == PL_STOPPED) deficient += o.statistics.deficient_iterations;
  }
  assert_int_equal(o.status, whole.status);
  assert_string_equal(o.text, whole.text);
  assert_int_equal(o.statistics.attempts, whole.statistics.attempts);
  assert_int_equal(hops, whole.statistics.iterations);
  return deficient;
}

static outcome run_whole(const problem *p) { return run_on_grid(p, 1, 1, PL_USE_CPU); }

TEST(kernels_solves_and_refutations) {
  const char *matrix = random_matrix(40, 37, 33, 3, 0);
  const problem problems[] = {{matrix, .count = 9, .block = 6},
                              {matrix, .left = true, .block = 2},
                              {matrix, consistent_rhs(matrix, false, 1, 1), .block = 6},
                              {matrix, random_matrix(40, 2, 40, 1, 2), .block = 3}};
  for (size_t i = 0; i < PL_LENGTH(problems); i++) {
    problem p = prepare_problem(problems[i]);
    assert_same_in_hops(p, run_whole(&p));
  }
}

TEST(where_the_block_has_lost_rank) {
  problem p =
      prepare_problem((problem){random_matrix(160, 160, 158, 12, 30), .prime = "101", .block = 6});
  for (p.seed = 1; p.seed < 100; p.seed++) {
    outcome o = run_whole(&p);
    if (o.statistics.attempts > 1 || o.statistics.passes > 1 ||
        o.statistics.deficient_iterations < 2)
      continue;
    assert_true(assert_same_in_hops(p, o) > 0);
    return;
  }
  fail_msg("no run lost rank before its last step");
}

TEST(in_a_later_pass_and_a_later_attempt) {
  problem p = prepare_problem(
      (problem){identity_matrix(24), random_matrix(24, 5, 24, 1, 3), "101", .block = 1});
  bool later_pass = false, later_attempt = false;
  for (p.seed = 1; p.seed < 100 && !(later_pass && later_attempt); p.seed++) {
    outcome o = run_whole(&p);
    bool *seen = o.statistics.attempts > 1 ? &later_attempt : &later_pass;
    if (*seen || o.statistics.passes == 1) continue;
    assert_same_in_hops(p, o);
    *seen = true;
  }
  assert_true(later_pass && later_attempt);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(kernels_solves_and_refutations),
      CASE(where_the_block_has_lost_rank),
      CASE(in_a_later_pass_and_a_later_attempt),
  };
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
