/* How the solver's step uses the LU, on the host and on a device. */
#include "base/random.h"
#include "lanczos/step.h"
#include "tests/support/support.h"

enum { NARROW = 5, WIDE = 37 };

static pl_block product(const pl_field *f, pl_block a, pl_block b) {
  pl_block out = pl_block_alloc(&test_pool, PL_HOST, f, a.rows, b.cols);
  pl_dense_update_cpu(&test_host, f, out, (pl_update){.left = a, .right = b});
  return out;
}

/* T = GᵀG has rank at most that of G, and exactly that unless the prime is tiny. */
static void plant_rank(pl_step *step, size_t rank) {
  pl_block g = pl_block_alloc(&test_pool, PL_HOST, step->f, rank, step->width);
  pl_block_random(step->f, g, 0, pl_random(test_seed(), rank));
  pl_dense_gram_cpu(&test_host, step->f, step->t, (pl_gram){.left = g, .right = g});
}

TEST(a_zero_diagonal_is_no_obstacle) {
  pl_field f = test_field("65537");
  pl_block t = test_block(&f, 3, 3, (long[]){0, 0, -1, 0, 0, 0, -1, 0, 0});
  pl_step step;
  pl_step_init(&step, &test_pool, &test_host, &f, 3, 1, 0);
  pl_block_copy(&test_host, step.t, t);
  assert_int_equal(pl_step_plan(&step), 2);
  assert_memory_equal(step.selected, ((bool[]){true, false, true}), 3 * sizeof(bool));
  assert_memory_equal(step.inverse.data, t.data, pl_block_bytes(t));
}

/* T·W·T = T says that W inverts T on a selection that misses nothing. */
static void assert_generalised_inverse(const pl_step *step) {
  const pl_field *f = step->f;
  pl_block t = step->t, w = step->inverse;
  assert_memory_equal(product(f, product(f, t, w), t).data, t.data, pl_block_bytes(t));
  for (size_t j = 0; j < t.cols; j++) assert_true(step->selected[j] != pl_block_is_zero(f, w, j));
}

TEST(the_inverse_on_the_selection_is_a_generalised_inverse) {
  const char *primes[] = {"3", "2^127-1", "2^521-1"};
  pl_device device;
  pl_device_open_cpu(&device, 1, &test_err);
  pl_pool pool = {.device = &device};
  for (size_t i = 0; i < 2 * PL_LENGTH(primes); i++) {
    pl_field f = test_field(primes[i / 2]);
    size_t w = i % 2 ? WIDE : NARROW;
    pl_step step;
    pl_step_init(&step, &pool, &test_host, &f, w, 1, 2);
    assert_ptr_equal(step.algebra, w == WIDE ? &device : &test_host);
    for (size_t rank = 0; rank <= w; rank += rank + 7 <= w ? 5 : 1) {
      plant_rank(&step, rank);
      assert_in_range(pl_step_plan(&step), f.bits > 2 ? rank : 0, rank);
      assert_generalised_inverse(&step);
    }
  }
  pl_pool_release(&pool);
  pl_device_close(&device);
}

static long copies_left;

static void failing_copy(pl_device *device, void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, pl_extent extent) {
  if (copies_left-- == 0)
    pl_fail(device->err, PL_FAILED, "the device fell off the bus");
  else
    test_host.driver->copy(device, to, to_pitch, from, from_pitch, extent);
}

TEST(a_plan_reports_a_device_that_fails_at_any_point) {
  pl_field f = test_field("2^127-1");
  pl_driver driver = *test_host.driver;
  driver.copy = failing_copy;
  pl_device device;
  pl_device_open_cpu(&device, 1, &test_err);
  device.driver = &driver;
  pl_pool pool = {.device = &device};
  pl_step step;
  pl_step_init(&step, &pool, &test_host, &f, WIDE, 1, 0);
  const size_t ranks[] = {WIDE, WIDE - 1, 0};
  for (size_t i = 0; i < PL_LENGTH(ranks); i++) {
    plant_rank(&step, ranks[i]);
    long n = 0;
    for (;; n += 1 + n / 32) {
      copies_left = n;
      size_t rank = pl_step_plan(&step);
      if (copies_left >= 0) {
        assert_int_equal(rank, ranks[i]);
        break;
      }
      assert_error(PL_FAILED, "fell off the bus");
    }
    assert_true(n > 10);
  }
  pl_pool_release(&pool);
  pl_device_close(&device);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(a_zero_diagonal_is_no_obstacle),
      CASE(the_inverse_on_the_selection_is_a_generalised_inverse),
      CASE(a_plan_reports_a_device_that_fails_at_any_point),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
