#include "mpi/distribute.h"
#include "sparse/files.h"
#include "sparse/formats.h"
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
    size_t next_row = 0, held = 0, total = (size_t)PL_MODEL_DENSE * ROWS;
    for (size_t row = 0; row < ROWS; row++) total += pl_model_row_weight(model.shape, row);
    for (pl_grid grid = {.s = STRIPS}; grid.strip_index < STRIPS; grid.strip_index++) {
      pl_strip strip;
      size_t first_row;
      assert_int_equal(pl_distribute(&strip, &first_row, &grid, &test_host, &f, &m, false), PL_OK);
      assert_int_equal(first_row, next_row);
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

/* Each strip's reader would refuse the garbage in the other's rows, if it read them. */
TEST(a_rank_reads_only_its_own_rows_of_a_binary_file) {
  for (size_t own = 0; own < 2; own++) {
    uint32_t rows[2][3] = {{1, 0, 5}, {1, 1, 6}};
    rows[!own][1] = 99;
    const char *path = test_bytes("m.bin", rows, sizeof rows);
    test_bytes("m.rw.bin", (uint32_t[]){1, 1}, 8);
    test_bytes("m.cw.bin", (uint32_t[]){1, 1}, 8);
    pl_field f;
    pl_matrix m;
    uint32_t weights[2];
    assert_int_equal(pl_matrix_open(&m, &f, path, NULL, "65537", NULL, &test_err), PL_OK);
    assert_int_equal(pl_cado_weigh_rows(&m.sparse, weights, &test_err), PL_OK);
    m.sparse.row_weights = weights;

    pl_strip strip;
    size_t first_row;
    pl_grid grid = {.s = 2, .strip_index = own};
    assert_int_equal(pl_distribute(&strip, &first_row, &grid, &test_host, &f, &m, true), PL_OK);
    assert_int_equal(strip.small.count, 1);
    assert_int_equal(((pl_entry *)strip.small.items)->value, 5 + own);
    pl_strip_free(&strip);

    weights[own] = 0;
    pl_strip_load(&strip, &test_host, &f, &m, own, 1, true);
    assert_error(PL_BAD_INPUT, "1 entries, but the .rw.bin file");
    pl_strip_free(&strip);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(strips_cover_the_matrix_and_hold_equal_shares_of_it),
                                     CASE(a_rank_reads_only_its_own_rows_of_a_binary_file)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
