#include <math.h>

#include "sparse/census.h"
#include "sparse/model.h"
#include "sparse/reference.h"
#include "tests/support/support.h"

enum { ROWS = 4000, WEIGHT = 60 };

static pl_matrix draw(pl_model *model, pl_field *f) {
  pl_model_prime(f, 200, test_seed());
  assert_int_equal(f->bits, 200);
  assert_int_equal(pl_model_init(model, &test_pool, f, ROWS, WEIGHT, test_seed()), PL_OK);
  return pl_model_matrix(model);
}

TEST(the_planted_vector_is_in_the_kernel) {
  pl_field f;
  pl_model model;
  pl_matrix m = draw(&model, &f);
  pl_block product = pl_block_alloc(&test_pool, PL_HOST, &f, ROWS, 1);
  assert_int_equal(pl_reference_submul(&test_host, &f, product, 0, &m, model.kernel), PL_OK);
  assert_true(pl_block_is_zero(&f, product, 0));
  assert_false(pl_block_is_zero(&f, model.kernel, 0));
}

TEST(the_weights_and_coefficients_follow_the_model) {
  pl_field f;
  pl_model model;
  pl_census c;
  assert_int_equal(pl_census_take(&c, &test_pool, &(pl_matrix){.sparse = draw(&model, &f).sparse}),
                   PL_OK);
  double total = (double)(c.units + c.small), squares = 0, near = 0, far = 0;
  for (size_t i = 0; i < ROWS; i++) squares += pow((double)c.row_weight[i] - WEIGHT, 2);
  for (size_t j = 0; j < model.cols; j++) assert_true(c.col_weight[j] > 0);
  for (size_t j = 0; j < 100; j++)
    near += (double)c.col_weight[241 + j], far += (double)c.col_weight[2941 + j];
  assert_true(fabs(total / ROWS - WEIGHT) < 2);
  assert_true(fabs(sqrt(squares / ROWS) / WEIGHT - 0.4) < 0.03);
  assert_true(fabs((double)c.units / total - 0.9) < 0.05);
  assert_true(fabs(log10(near / far) - 0.95) < 0.2); /* the shifted columns are 10 times apart */
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(the_planted_vector_is_in_the_kernel),
      CASE(the_weights_and_coefficients_follow_the_model),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
