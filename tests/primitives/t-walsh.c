#include <math.h>

#include "tests/primitives/places.h"

static trial *const t = &here.trial;

TEST(a_row_of_eight_by_the_definition) {
  const int32_t input[8] = {1, 0, 1, 0, 0, 1, 1, 0};
  int32_t row[8];
  uint64_t reference[8];
  for (size_t x = 0; x < 8; x++) reference[x] = (uint64_t)(row[x] = input[x]);
  reference_walsh(reference, 8);
  assert_int_equal(pl_walsh_host(here.queue, PL_WALSH_FORWARD, PL_WALSH_INT32, row, 8, 1), PL_OK);
  for (unsigned u = 0; u < 8; u++) {
    int32_t sum = 0;
    for (unsigned x = 0; x < 8; x++) sum += __builtin_parity(u & x) ? -input[x] : input[x];
    assert_int_equal(row[u], sum);
    assert_int_equal(reference[u], sum);
  }
}

TEST(every_type_and_length) {
  for (pl_walsh_type type = PL_WALSH_INT32; type <= PL_WALSH_FLOAT; type++)
    for (unsigned n = 0; n <= by_place(19, 16, 21); n++) {
      const pl_shape rows = {pl_power(n), n < 16 ? (5000U >> n) | 3 : 1 + n % 2};
      expect(case_walsh(t, type, rows), "type %d, %zu rows of 2^%u", type, rows.batch, n);
    }
}

/* The smallest tile is all that fits, so that three passes come at a small size. */
TEST(a_gpu_with_little_shared_memory) {
  here.queue->device->shared_bytes = 8 << 10;
  expect(case_walsh(t, PL_WALSH_INT32, (pl_shape){1 << 19, 1}), "int32");
  expect(case_walsh(t, PL_WALSH_INT64, (pl_shape){1 << 18, 2}), "int64");
}

TEST(every_width_of_prime) {
  for (size_t bits = 128; bits <= PL_MAX_BITS; bits += 128)
    for (unsigned n = 0; n <= 12; n += 1 + n / 4) {
      trial_prime(&t->field, bits, n % 2 ? n % TRIAL_PRIMES : 0);
      expect(case_walsh_field(t, (pl_shape){pl_power(n), n < 10 ? 3 : 1}), "%zu bits, 2^%u", bits,
             n);
    }
  t->field = test_field("3");
  expect(case_walsh_field(t, (pl_shape){1 << 15, 2}), "a length beyond the prime");
}

TEST(floats_are_rounded_as_on_the_cpu) {
  enum { LENGTH = 1 << 18 }; /* a GPU's two passes have every kind of stage */
  static float found[LENGTH], expected[LENGTH];
  pl_queue cpu = {&test_host};
  for (pl_walsh_direction d = PL_WALSH_FORWARD; d <= PL_WALSH_INVERSE; d++) {
    for (size_t i = 0; i < LENGTH; i++)
      found[i] = expected[i] = ldexpf((float)pl_stream_unit(&t->random), d ? -120 : (int)i % 40);
    assert_int_equal(pl_walsh_host(here.queue, d, PL_WALSH_FLOAT, found, LENGTH, 1), PL_OK);
    assert_int_equal(pl_walsh(&cpu, d, PL_WALSH_FLOAT, expected, LENGTH, 1), PL_OK);
    assert_memory_equal(found, expected, sizeof found);
  }
}

/* Full-range inputs are no transform of anything. */
TEST(integers_wrap_and_their_inverse_rounds_within_the_bound) {
  enum { LOG = 12, LENGTH = 1 << LOG };
  static int32_t sums[LENGTH], means[LENGTH];
  static uint64_t exact[LENGTH];
  for (size_t i = 0; i < LENGTH; i++)
    exact[i] = (uint64_t)(sums[i] = means[i] = (int32_t)pl_stream_next(&t->random));
  reference_walsh(exact, LENGTH);
  assert_false(pl_walsh_host(here.queue, PL_WALSH_FORWARD, PL_WALSH_INT32, sums, LENGTH, 1));
  assert_false(pl_walsh_host(here.queue, PL_WALSH_INVERSE, PL_WALSH_INT32, means, LENGTH, 1));
  for (size_t i = 0; i < LENGTH; i++) {
    assert_int_equal(sums[i], (int32_t)exact[i]);
    assert_true(fabs(means[i] - (double)(int64_t)exact[i] / LENGTH) < LOG);
  }
}

TEST(rows_may_start_at_any_entry_and_their_neighbours_are_untouched) {
  enum { LENGTH = 1 << 16 };
  static int32_t row[LENGTH + 2];
  for (size_t length = 2; length <= LENGTH; length *= 32) {
    for (size_t i = 0; i < length + 2; i++) row[i] = 7;
    int32_t *data = pl_upload(&t->pool, row, length + 2, sizeof *row);
    assert_false(pl_walsh(here.queue, PL_WALSH_FORWARD, PL_WALSH_INT32, data + 1, length, 1));
    memset(row + 1, 0, length * sizeof *row);
    row[1] = 7 * (int32_t)length;
    expect(case_equal(&t->pool, data, row, (length + 2) * sizeof *row), "%zu", length);
  }
}

/* The transform of a single 1 at x is (−1)^(u·x), here checked in runs all along the row. */
static void expect_character(unsigned n) {
  const size_t length = pl_power(n), x = pl_stream_next(&t->random) % length | length / 2;
  int32_t *data = pl_alloc(&t->pool, PL_DEVICE, length, sizeof *data), run[64];
  pl_device_copy(t->pool.device, data + x, &(int32_t){1}, sizeof *data);
  assert_false(pl_walsh(here.queue, PL_WALSH_FORWARD, PL_WALSH_INT32, data, length, 1));
  for (size_t start = 0; start + PL_LENGTH(run) <= length; start += length / 257) {
    for (size_t u = 0; u < PL_LENGTH(run); u++)
      run[u] = __builtin_parityl((start + u) & x) ? -1 : 1;
    assert_true(case_equal(&t->pool, data + start, run, sizeof run));
  }
  pl_pool_release(&t->pool);
}

TEST(the_longest_rows) {
  expect_character((unsigned)by_place(21, 12, 26));
  expect_character((unsigned)by_place(22, 13, PL_LOG_LONGEST));
}

TEST(bad_arguments_are_refused_and_the_queue_lives_on) {
  int64_t row[4] = {1, 2, 3, 4};
  const size_t bad_lengths[] = {0, 3, 6, pl_power(31)};
  for (size_t i = 0; i < PL_LENGTH(bad_lengths); i++)
    assert_refused(pl_walsh_host(here.queue, 0, PL_WALSH_INT64, row, bad_lengths[i], 1),
                   PL_BAD_INPUT, test_format("length %zu is not a power of two", bad_lengths[i]));
  assert_refused(pl_walsh_host(here.queue, 2, 0, row, 4, 1), PL_BAD_INPUT, "not a direction");
  assert_refused(pl_walsh_host(here.queue, 0, 3, row, 4, 1), PL_BAD_INPUT, "not a type");
  assert_refused(pl_walsh(here.queue, 0, 0, NULL, 4, 1), PL_BAD_INPUT, "NULL");
  assert_refused(pl_walsh(here.queue, 0, 0, (char *)row + 1, 4, 1), PL_BAD_INPUT, "multiple of 4");
  assert_refused(pl_walsh(here.queue, 0, 0, row, 4, SIZE_MAX / 4), PL_BAD_INPUT, "no memory holds");
  assert_int_equal(pl_walsh(here.queue, 0, 0, NULL, 4, 0), PL_OK);
  assert_int_equal(pl_walsh_host(here.queue, 0, PL_WALSH_INT64, row, 4, 1), PL_OK);
  assert_memory_equal(row, ((int64_t[]){10, -2, -4, 0}), sizeof row);
}

TEST(a_prime_from_text_and_elements_from_the_host) {
  pl_prime *prime;
  assert_refused(pl_prime_create(&prime, here.queue, "2^67-1"), PL_BAD_INPUT, "not prime");
  assert_null(prime);
  assert_int_equal(pl_prime_create(&prime, here.queue, "2^4+1"), PL_OK);
  assert_int_equal(pl_prime_words(prime), 2);
  assert_int_equal(*pl_prime_value(prime), 17);
  uint64_t row[] = {3, 0, /**/ 16, 0};
  assert_int_equal(pl_walsh_field_host(here.queue, PL_WALSH_FORWARD, prime, row, 2, 1), PL_OK);
  assert_memory_equal(row, ((uint64_t[]){2, 0, /**/ 4, 0}), sizeof row);
  assert_refused(pl_walsh_field_host(here.queue, 0, prime, row, 3, 1), PL_BAD_INPUT, "length 3");
  pl_prime_free(prime);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      PLACED(a_row_of_eight_by_the_definition),
      PLACED(every_type_and_length),
      PLACED(a_gpu_with_little_shared_memory),
      PLACED(every_width_of_prime),
      PLACED(floats_are_rounded_as_on_the_cpu),
      PLACED(integers_wrap_and_their_inverse_rounds_within_the_bound),
      PLACED(rows_may_start_at_any_entry_and_their_neighbours_are_untouched),
      PLACED(the_longest_rows),
      PLACED(bad_arguments_are_refused_and_the_queue_lives_on),
      PLACED(a_prime_from_text_and_elements_from_the_host),
  };
  return run_in_each_place(tests, PL_LENGTH(tests));
}
