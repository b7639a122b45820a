/* The cost model's choices. */
#include "lanczos/cost.h"
#include "tests/support/support.h"

static size_t gpu_width(size_t rows, size_t bits, size_t k, size_t least) {
  pl_size size = {rows, rows, 150 * rows, 2 * rows, bits / 64, 1};
  return pl_cost_choose(size, pl_rates_typical(true, 1), k, (pl_shape){.k = k}, least).width;
}

TEST(a_large_matrix_gets_the_narrowest_block_that_fills_a_gather) {
  assert_int_equal(gpu_width(1000000, 128, 1, 1), 4);
  assert_int_equal(gpu_width(1000000, 256, 1, 1), 2);
  assert_int_equal(gpu_width(1000000, 512, 1, 1), 1);
}

TEST(a_small_matrix_gets_a_wider_one) { assert_in_range(gpu_width(20000, 512, 1, 1), 2, 4); }

TEST(the_width_keeps_its_bounds) {
  assert_int_equal(gpu_width(1000000, 512, 3, 4), 6);
  assert_int_equal(gpu_width(10, 128, 128, 4), 128);
}

TEST(a_slow_network_asks_for_groups_and_little_memory_for_strips) {
  pl_size record = {36000000, 36000000, UINT64_C(9000000000), 72000000, 14, 1};
  pl_rates rates = pl_rates_typical(true, 1);
  rates.bandwidth = 1e9;
  assert_int_equal(pl_cost_choose(record, rates, 16, (pl_shape){0}, 1).k, 16);
  rates.device_bytes = 80e9;
  pl_shape shape = pl_cost_choose(record, rates, 16, (pl_shape){0}, 1);
  assert_true(shape.s > 1 && pl_cost_of(record, shape, rates).device_bytes < 80e9);
  assert_false(pl_cost_fits(pl_cost_of(record, (pl_shape){16, 1, 16}, rates), rates));
  assert_int_equal(6 % pl_cost_choose(record, rates, 16, (pl_shape){.width = 6}, 1).k, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_large_matrix_gets_the_narrowest_block_that_fills_a_gather),
      CASE(a_small_matrix_gets_a_wider_one),
      CASE(the_width_keeps_its_bounds),
      CASE(a_slow_network_asks_for_groups_and_little_memory_for_strips),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
