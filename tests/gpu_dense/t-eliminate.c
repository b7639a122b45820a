#include "gpu_dense/eliminate.h"
#include "tests/support/support.h"

TEST(the_first_independent_columns_are_chosen) {
  pl_field f = test_field("65537");
  pl_block a = test_block(&f, 4, 5, (long[]){0,      0, 0, 0, 5, /**/ 0, 0, 0, 1, 1,
                                             /**/ 0, 1, 2, 3, 4, /**/ 0, 2, 4, 6, 8});
  bool independent[5];
  assert_int_equal(pl_dense_independent_columns(&test_host, &f, independent, a), 3);
  assert_memory_equal(independent, ((bool[]){false, true, false, true, true}), sizeof independent);
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(the_first_independent_columns_are_chosen)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
