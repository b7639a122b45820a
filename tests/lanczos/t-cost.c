/* The cost model's choices. */
#include "lanczos/cost.h"
#include "tests/support/support.h"

static size_t gpu_width(size_t rows, size_t bits, size_t k, size_t least) {
  pl_size size = {rows, rows, 150 * rows, 2 * rows, bits / 64};
  pl_rates rates = pl_rates_typical(&(pl_device){.is_gpu = true});
  return pl_cost_width(size, (pl_shape){.k = k, .s = 1}, rates, least);
}

TEST(a_large_matrix_gets_the_narrowest_block_that_fills_a_gather) {
  assert_int_equal(gpu_width(1000000, 128, 1, 1), 4);
  assert_int_equal(gpu_width(1000000, 256, 1, 1), 2);
  assert_int_equal(gpu_width(1000000, 512, 1, 1), 1);
  assert_int_equal(gpu_width(1000000, 512, 3, 1), 3);
}

TEST(a_small_matrix_gets_a_wider_one) { assert_in_range(gpu_width(20000, 512, 1, 1), 2, 4); }

TEST(the_width_keeps_its_bounds) {
  assert_int_equal(gpu_width(1000000, 512, 3, 4), 6);
  assert_int_equal(gpu_width(10, 128, 128, 4), 128);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_large_matrix_gets_the_narrowest_block_that_fills_a_gather),
      CASE(a_small_matrix_gets_a_wider_one),
      CASE(the_width_keeps_its_bounds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
