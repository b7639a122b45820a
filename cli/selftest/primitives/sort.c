/* The sorts and min-max against qsort. */
#include "cli/selftest/primitives/cases.h"
#include "primitives/sort/order.h"

/* Half the keys lie at most 2 from zero, an infinity or the wrap of the sign, as bit patterns. That
 * brings ties, both zeros, the extreme integers, and the extreme NaNs of either sign. */
static uint64_t draw_key(trial *t, size_t bytes) {
  const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
  const uint64_t infinity = bytes == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
  const uint64_t landmarks[] = {0, sign, infinity, sign | infinity};
  const uint64_t choice = pl_stream_next(&t->random);
  if (choice % 2) return pl_stream_next(&t->random);
  return landmarks[choice / 2 % 4] + choice / 8 % 5 - 2;
}

/* Rows on the device, and the same rows sorted on the host. */
typedef struct {
  void *keys, *values;
  char *sorted_keys, *sorted_values;
} problem;

static bool draw(trial *t, problem *p, pl_sort_shape shape) {
  const size_t total = shape.length * shape.batch, key_bytes = pl_key_bytes(shape.key_type);
  p->sorted_keys = pl_alloc(&t->pool, PL_HOST, total, key_bytes);
  p->sorted_values = pl_alloc(&t->pool, PL_HOST, total, shape.value_bytes);
  if (!p->sorted_keys || !p->sorted_values) return false;
  for (size_t i = 0; i < total; i++) {
    const uint64_t key = draw_key(t, key_bytes), value = pl_stream_next(&t->random);
    memcpy(p->sorted_keys + i * key_bytes, &key, key_bytes);
    memcpy(p->sorted_values + i * shape.value_bytes, &value, shape.value_bytes);
  }
  p->keys = pl_upload(&t->pool, p->sorted_keys, total, key_bytes);
  p->values = pl_upload(&t->pool, p->sorted_values, total, shape.value_bytes);
  reference_sort(&t->pool, p->sorted_keys, p->sorted_values, shape);
  return !pl_device_wait(t->pool.device);
}

bool case_sort(trial *t, pl_sort_method method, pl_sort_shape shape) {
  const size_t total = shape.length * shape.batch;
  pl_queue queue = {t->pool.device};
  problem p;
  return draw(t, &p, shape) && !pl_sort(&queue, method, p.keys, p.values, shape) &&
         case_equal(&t->pool, p.keys, p.sorted_keys, total * pl_key_bytes(shape.key_type)) &&
         case_equal(&t->pool, p.values, p.sorted_values, total * shape.value_bytes);
}

/* Whether `found`, on the device, has the first and the last entry of each sorted row. */
static bool has_ends(trial *t, const void *found, const char *sorted, pl_sort_shape shape,
                     size_t size) {
  char *expected = pl_alloc(&t->pool, PL_HOST, 2 * shape.batch, size);
  for (size_t i = 0; expected && i < 2 * shape.batch; i++)
    memcpy(expected + i * size, sorted + ((i + 1) / 2 * shape.length - i % 2) * size, size);
  return expected && case_equal(&t->pool, found, expected, 2 * shape.batch * size);
}

bool case_min_max(trial *t, pl_sort_shape shape) {
  const size_t key_bytes = pl_key_bytes(shape.key_type);
  void *keys = pl_alloc(&t->pool, PL_DEVICE, 2 * shape.batch, key_bytes);
  void *values = pl_alloc(&t->pool, PL_DEVICE, 2 * shape.batch, shape.value_bytes);
  pl_queue queue = {t->pool.device};
  problem p;
  return draw(t, &p, shape) && !pl_min_max(&queue, keys, values, p.keys, p.values, shape) &&
         has_ends(t, keys, p.sorted_keys, shape, key_bytes) &&
         has_ends(t, values, p.sorted_values, shape, shape.value_bytes);
}

/* On a GPU: rows within a thread, rows of several warps, and one of several tiles. */
bool check_sort(trial *t) {
  static const pl_shape shapes[] = {{7, 150}, {1500, 3}, {17000, 1}};
  for (pl_key_type type = PL_KEY_INT32; type <= PL_KEY_DOUBLE; type++)
    for (size_t s = 0; s < PL_LENGTH(shapes); s++) {
      const pl_sort_shape shape = {type, (type + s) % 3 * 4, shapes[s].length, shapes[s].batch};
      if (!case_sort(t, PL_SORT_NETWORK, shape) || !case_sort(t, PL_SORT_RADIX, shape) ||
          !case_min_max(t, shape))
        return false;
    }
  return true;
}
