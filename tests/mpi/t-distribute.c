#include "mpi/distribute.h"
#include "sparse/model.h"
#include "tests/support/support.h"

/* The transpose has a few very heavy rows, and so strips of very different heights. */
TEST(strips_cover_the_matrix_and_hold_equal_shares_of_it) {
  enum { ROWS = 3000, STRIPS = 5 };
  pl_field f = test_field("2^127-1");
  pl_model model;
  pl_model_init(&model, &test_pool, &f, ROWS, 40, test_seed());
  for (int transposed = 0; transposed < 2; transposed++) {
    pl_matrix m = pl_model_matrix(&model);
    m.transposed = transposed;
    size_t next_row = 0, held = 0, total = 0;
    for (pl_grid grid = {.s = STRIPS}; grid.strip_index < STRIPS; grid.strip_index++) {
      pl_strip strip;
      size_t first_row;
      assert_int_equal(pl_distribute(&strip, &first_row, &grid, &test_host, &f, &m), PL_OK);
      assert_int_equal(first_row, next_row);
      total = strip.matrix_nonzeros + (size_t)PL_MODEL_DENSE * ROWS;
      assert_in_range(strip.small.count + strip.large.count, total / STRIPS - ROWS,
                      total / STRIPS + ROWS);
      held += strip.small.count + strip.large.count;
      next_row += strip.rows;
      pl_strip_free(&strip);
    }
    assert_int_equal(next_row, ROWS);
    assert_int_equal(held, total);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(strips_cover_the_matrix_and_hold_equal_shares_of_it)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
