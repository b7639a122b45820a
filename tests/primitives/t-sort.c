#include <math.h>

#include "tests/primitives/places.h"

static trial *const t = &here.trial;

#define EXPECT(right, shape)                                                          \
  expect(right, "type %d with %zu bytes of value, %zu rows of %zu", (shape).key_type, \
         (shape).value_bytes, (shape).batch, (shape).length)

/* A network that sorts every row of 0s and 1s sorts every row. */
TEST(the_zero_one_principle_up_to_16_inputs) {
  for (size_t length = 1; length <= 16; length++) {
    const pl_sort_shape shape = {PL_KEY_UINT32, 0, length, (size_t)1 << length};
    uint32_t *keys = pl_alloc(&test_pool, PL_HOST, shape.batch * length, sizeof *keys);
    uint32_t *ends = pl_alloc(&test_pool, PL_HOST, shape.batch * 2, sizeof *ends);
    for (size_t i = 0; i < shape.batch * length; i++) keys[i] = (i / length >> i % length) & 1;
    assert_int_equal(pl_min_max_host(here.queue, ends, NULL, keys, NULL, shape), PL_OK);
    assert_int_equal(pl_sort_host(here.queue, PL_SORT_NETWORK, keys, NULL, shape), PL_OK);
    for (size_t row = 0; row < shape.batch; row++) {
      const size_t zeros = length - (size_t)__builtin_popcountl(row);
      for (size_t i = 0; i < length; i++) assert_int_equal(keys[row * length + i], i >= zeros);
      assert_int_equal(ends[2 * row], zeros == 0);
      assert_int_equal(ends[2 * row + 1], zeros < length);
    }
  }
}

TEST(nan_comes_last_and_minus_zero_before_zero) {
  const double sorted[] = {-INFINITY, -1.5, -0.0, 0.0, 0x1p-1074, INFINITY, NAN, -NAN};
  for (pl_sort_method method = PL_SORT_AUTO; method <= PL_SORT_RADIX; method++) {
    double keys[8];
    uint32_t values[8];
    for (uint32_t i = 0; i < 8; i++) keys[i] = sorted[values[i] = (3 * i + 7) % 8];
    assert_false(pl_sort_host(here.queue, method, keys, values,
                              (pl_sort_shape){PL_KEY_DOUBLE, sizeof *values, 8, 1}));
    assert_memory_equal(keys, sorted, sizeof keys);
    for (uint32_t i = 0; i < 8; i++) assert_int_equal(values[i], i);
  }
}

static void expect_all(pl_sort_shape shape) {
  EXPECT(case_sort(t, PL_SORT_NETWORK, shape), shape);
  EXPECT(case_sort(t, PL_SORT_RADIX, shape), shape);
  EXPECT(case_min_max(t, shape), shape);
}

TEST(every_kind_of_key_and_value) {
  for (pl_key_type type = PL_KEY_INT32; type <= PL_KEY_DOUBLE; type++)
    for (size_t value_bytes = 0; value_bytes <= 8; value_bytes += 4) {
      expect_all((pl_sort_shape){type, value_bytes, 11, 70});
      expect_all((pl_sort_shape){type, value_bytes, 1100, 2});
      expect_all((pl_sort_shape){type, value_bytes, by_place(20000, 600, 20000), 1});
    }
}

/* The kind of key and value changes from one length to the next. */
static pl_sort_shape some_shape(size_t length, size_t batch) {
  const uint64_t choice = pl_stream_next(&t->random);
  return (pl_sort_shape){(pl_key_type)(choice % 6), choice / 6 % 3 * 4, length, batch};
}

TEST(lengths_around_each_power_of_two) {
  for (size_t length = 1; length <= 40; length++) expect_all(some_shape(length, 37));
  for (size_t power = 64; power <= by_place(1 << 16, 1 << 13, 1 << 17); power *= 2)
    for (size_t length = power - 1; length <= power + 1; length++)
      expect_all(some_shape(length, power < 4096 ? 5 : 2));
}

/* With the smallest tile, a level takes several passes at a small size. */
TEST(a_gpu_with_little_shared_memory) {
  here.queue->device->shared_bytes = 7 << 10;
  const pl_sort_shape shapes[] = {{PL_KEY_DOUBLE, 4, 19000, 2}, {PL_KEY_INT64, 0, 16385, 1}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++)
    EXPECT(case_sort(t, PL_SORT_NETWORK, shapes[s]), shapes[s]);
}

TEST(long_rows) {
  const pl_sort_shape shape = {PL_KEY_FLOAT, 8, by_place(100003, 30011, 1100003), 2};
  EXPECT(case_min_max(t, shape), shape);
  EXPECT(case_sort(t, PL_SORT_AUTO, shape), shape);
}

/* Random keys put their extremes nearly everywhere, and these have just one. */
TEST(min_max_finds_a_lone_key_anywhere) {
  enum { LENGTH = 70001 };
  static int32_t keys[LENGTH], values[LENGTH];
  for (int32_t i = 0; i < LENGTH; i++) values[i] = i;
  for (int32_t at = 0; at < LENGTH; at += 4375) {
    int32_t end_keys[2], end_values[2], other = (at + LENGTH - 1) % LENGTH;
    keys[at] = -1, keys[other] = 1;
    assert_false(pl_min_max_host(here.queue, end_keys, end_values, keys, values,
                                 (pl_sort_shape){PL_KEY_INT32, 4, LENGTH, 1}));
    assert_memory_equal(end_keys, ((int32_t[]){-1, 1}), sizeof end_keys);
    assert_memory_equal(end_values, ((int32_t[]){at, other}), sizeof end_values);
    keys[at] = keys[other] = 0;
  }
}

static pl_status try_sort(pl_sort_method method, pl_sort_shape shape) {
  static uint64_t keys[1 << 14], values[1 << 14];
  return pl_sort(here.queue, method, keys, values, shape);
}

TEST(bad_shapes_and_a_lack_of_memory_are_statuses) {
  uint32_t x[2] = {0};
  assert_refused(try_sort(3, (pl_sort_shape){0, 0, 2, 1}), PL_BAD_INPUT, "not a method");
  assert_refused(try_sort(0, (pl_sort_shape){6, 0, 2, 1}), PL_BAD_INPUT, "not a type of key");
  assert_refused(try_sort(0, (pl_sort_shape){0, 2, 2, 1}), PL_BAD_INPUT, "4 or 8 bytes, not 2");
  assert_refused(try_sort(0, (pl_sort_shape){0, 0, PL_LONGEST + 1, 1}), PL_BAD_INPUT, "beyond");
  assert_refused(pl_sort(here.queue, 0, x, NULL, (pl_sort_shape){0, 4, 2, 1}), PL_BAD_INPUT,
                 "NULL");
  assert_refused(pl_min_max_host(here.queue, x, NULL, x, NULL, (pl_sort_shape){0, 0, 0, 1}),
                 PL_BAD_INPUT, "an empty row");
  assert_int_equal(try_sort(0, (pl_sort_shape){0, 0, 0, 5}), PL_OK);
  assert_int_equal(try_sort(0, (pl_sort_shape){0, 0, 5, 0}), PL_OK);
  starve(true);
  for (pl_sort_method method = PL_SORT_AUTO; method <= PL_SORT_RADIX; method++)
    assert_refused(try_sort(method, (pl_sort_shape){0, 4, 1 << 14, 1}), PL_FAILED, "out of memory");
  assert_refused(pl_min_max(here.queue, x, NULL, x, NULL, (pl_sort_shape){0, 0, 2, 1}), PL_FAILED,
                 "out of memory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      PLACED(the_zero_one_principle_up_to_16_inputs),
      PLACED(nan_comes_last_and_minus_zero_before_zero),
      PLACED(every_kind_of_key_and_value),
      PLACED(lengths_around_each_power_of_two),
      PLACED(a_gpu_with_little_shared_memory),
      PLACED(long_rows),
      PLACED(min_max_finds_a_lone_key_anywhere),
      PLACED(bad_shapes_and_a_lack_of_memory_are_statuses),
  };
  return run_in_each_place(tests, PL_LENGTH(tests));
}
