/* The selftest's checks can fail: each is shown a kernel that gets one bit wrong. */
#include "primitives/sort/order.h"
#include "tests/primitives/places.h"

static void spoil(void *array, size_t bytes) { ((char *)array)[bytes - 1] ^= 1; }

static void bad_walsh(pl_device *d, pl_walsh_type type, void *data, pl_shape rows, bool inverse) {
  pl_walsh_cpu(d, type, data, rows, inverse);
  if (inverse && type == PL_WALSH_FLOAT) spoil(data, pl_entries(rows) * sizeof(float));
}

static void bad_distances(pl_device *d, uint32_t *out, const int32_t *ends, pl_shape rows) {
  pl_distances_cpu(d, out, ends, rows);
  spoil(out, rows.batch * sizeof *out);
}

static void bad_modular(pl_device *d, const pl_field *f, pl_word *data, pl_shape rows,
                        const pl_word *roots, bool inverse) {
  pl_modular_cpu(d, f, data, rows, roots, inverse);
  data[(pl_entries(rows) - 1) * f->words] ^= 1;
}

static void bad_products(pl_device *d, const pl_field *f, pl_word *out, const pl_word *a,
                         const pl_word *b, size_t b_step, size_t count) {
  pl_products_cpu(d, f, out, a, b, b_step, count);
  *out ^= b_step; /* only in a product of polynomials */
}

static void bad_sort(pl_device *d, void *keys, void *values, pl_sort_shape shape) {
  pl_radix_cpu(d, keys, values, shape);
  if (values) spoil(values, shape.length * shape.batch * shape.value_bytes);
}

static void bad_ends(pl_device *d, pl_ends_job job, void *spare) {
  pl_ends_cpu(d, job, spare);
  spoil(job.end_keys, 2 * job.shape.batch * pl_key_bytes(job.shape.key_type));
}

static bool passes(check_fn *check) {
  here.trial.field = test_field("2^255-19");
  const bool good = check(&here.trial);
  assert_int_equal(here.queue->device->err->status, PL_OK);
  return good;
}

#define ASSERT_NOTICES(check, kernel, bad) \
  do {                                     \
    const pl_kernels good = here.kernels;  \
    assert_true(passes(check));            \
    here.kernels.kernel = bad;             \
    assert_false(passes(check));           \
    here.kernels = good;                   \
  } while (0)

TEST(every_check_notices_one_wrong_bit) {
  ASSERT_NOTICES(check_walsh, walsh, bad_walsh);
  ASSERT_NOTICES(check_walsh, distances, bad_distances);
  ASSERT_NOTICES(check_walsh_field, modular, bad_modular);
  ASSERT_NOTICES(check_ntt, modular, bad_modular);
  ASSERT_NOTICES(check_ntt, products, bad_products);
  ASSERT_NOTICES(check_sort, network, bad_sort);
  ASSERT_NOTICES(check_sort, radix, bad_sort);
  ASSERT_NOTICES(check_sort, ends, bad_ends);
}

int main(void) {
  const struct CMUnitTest tests[] = {PLACED(every_check_notices_one_wrong_bit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
