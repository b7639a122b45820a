/* What the plan of the GPU's layout makes of a matrix; selftest checks the products themselves. */
#include "sparse/model.h"
#include "sparse/plan.h"
#include "tests/support/support.h"

enum { ROWS = 30000, WEIGHT = 60, BYTES = 64 };

static pl_strip strip;

static void load_model(void) {
  static pl_field f;
  pl_model model;
  pl_model_prime(&f, 100, 1);
  pl_model_init(&model, &test_pool, &f, ROWS, WEIGHT, test_seed());
  pl_matrix m = pl_model_matrix(&model);
  assert_int_equal(pl_strip_load(&strip, &test_host, &f, &m, 0, ROWS, true), PL_OK);
}

/* For a GPU that is as small beside this matrix as an H100 is beside a million rows. */
static pl_plan plan_for(pl_direction direction) {
  test_host.multiprocessors = 8;
  test_host.resident_threads = 8 << 11;
  test_host.shared_bytes = 8 << 10;
  test_host.cache_bytes = (size_t)ROWS * BYTES * 3 / 4;
  pl_plan plan;
  assert_int_equal(pl_plan_make(&plan, &test_pool, &strip, direction, BYTES), PL_OK);
  return plan;
}

TEST(the_heaviest_columns_are_staged_in_both_directions) {
  load_model();
  pl_plan forward = plan_for(PL_FORWARD), back = plan_for(PL_TRANSPOSED);
  assert_int_equal(forward.region[PL_STAGED].bands, 1);
  assert_int_equal(forward.region[PL_STAGED].lines, ROWS);
  assert_int_not_equal(forward.slot_of[0], PL_NONE);
  assert_int_equal(forward.slot_of[ROWS / 2], PL_NONE);
  assert_int_equal(forward.region[PL_NEAR].bands, 3);

  assert_int_equal(back.staged_sources, ROWS);
  assert_true(back.rank_of[0] < back.region[PL_STAGED].lines);
  assert_true(back.rank_of[ROWS / 2] >= back.region[PL_STAGED].lines);
  pl_strip_free(&strip);
}

TEST(the_order_of_the_columns_changes_no_region) {
  load_model();
  pl_plan before[] = {plan_for(PL_FORWARD), plan_for(PL_TRANSPOSED)};
  pl_weight *weight = strip.weight[PL_TRANSPOSED];
  for (size_t j = 0; j < ROWS / 2; j++) {
    pl_weight kept = weight[j];
    weight[j] = weight[ROWS - 1 - j];
    weight[ROWS - 1 - j] = kept;
  }
  for (pl_direction d = 0; d < PL_DIRECTIONS; d++) {
    pl_plan after = plan_for(d);
    assert_int_equal(after.staged_sources, before[d].staged_sources);
    assert_int_equal(after.cells, before[d].cells);
  }
  pl_strip_free(&strip);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(the_heaviest_columns_are_staged_in_both_directions),
      CASE(the_order_of_the_columns_changes_no_region),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
