#include "base/random.h"
#include "gpu_dense/dense.h"
#include "gpu_dense/eliminate.h"
#include "tests/support/support.h"

static pl_block product(const pl_field *f, pl_block a, pl_block b) {
  pl_block out = pl_block_alloc(&test_pool, PL_HOST, f, a.rows, b.cols);
  pl_dense_update_cpu(&test_host, f, out, (pl_update){.left = a, .right = b});
  return out;
}

TEST(the_first_independent_columns_are_chosen) {
  pl_field f = test_field("65537");
  pl_block a = test_block(&f, 4, 5, (long[]){0,      0, 0, 0, 5, /**/ 0, 0, 0, 1, 1,
                                             /**/ 0, 1, 2, 3, 4, /**/ 0, 2, 4, 6, 8});
  bool independent[5];
  assert_int_equal(pl_dense_independent_columns(&test_host, &f, independent, a), 3);
  assert_memory_equal(independent, ((bool[]){false, true, false, true, true}), sizeof independent);
}

TEST(a_zero_diagonal_is_no_obstacle) {
  pl_field f = test_field("65537");
  pl_block t = test_block(&f, 3, 3, (long[]){0, 0, -1, 0, 0, 0, -1, 0, 0});
  pl_block inverse = pl_block_alloc(&test_pool, PL_HOST, &f, 3, 3);
  bool selected[3];
  assert_int_equal(pl_dense_invert_symmetric(&test_host, &f, inverse, selected, t), 2);
  assert_memory_equal(selected, ((bool[]){true, false, true}), sizeof selected);
  assert_memory_equal(inverse.data, t.data, pl_block_bytes(t));
}

/* T = GᵀG has rank at most that of G, and exactly that unless the prime is tiny. T·W·T = T says
 * that W inverts T on a selection that misses nothing. */
TEST(the_inverse_on_the_selection_is_a_generalised_inverse) {
  const char *primes[] = {"3", "2^127-1", "2^521-1"};
  enum { N = 37 };
  for (size_t i = 0; i < PL_LENGTH(primes); i++) {
    pl_field f = test_field(primes[i]);
    for (size_t rank = 0; rank <= N; rank += rank < N - 2 ? 5 : 1) {
      pl_block g = pl_block_alloc(&test_pool, PL_HOST, &f, rank, N);
      pl_block t = pl_block_alloc(&test_pool, PL_HOST, &f, N, N),
               w = pl_block_clone(&test_pool, PL_HOST, t);
      pl_block_random(&f, g, 0, pl_random(test_seed(), rank));
      pl_dense_gram_cpu(&test_host, &f, t, (pl_gram){.left = g, .right = g});
      bool selected[N];
      assert_in_range(pl_dense_invert_symmetric(&test_host, &f, w, selected, t), i ? rank : 0,
                      rank);
      assert_memory_equal(product(&f, product(&f, t, w), t).data, t.data, pl_block_bytes(t));
      for (size_t j = 0; j < N; j++) assert_true(selected[j] != pl_block_is_zero(&f, w, j));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(the_first_independent_columns_are_chosen),
      CASE(a_zero_diagonal_is_no_obstacle),
      CASE(the_inverse_on_the_selection_is_a_generalised_inverse),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
