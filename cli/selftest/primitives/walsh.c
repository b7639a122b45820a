/* The Walsh transform, spectra and nonlinearity against the textbook's recursion. */
#include <stdlib.h>

#include "cli/selftest/primitives/cases.h"

static size_t size_of(pl_walsh_type type) { return type == PL_WALSH_INT64 ? 8 : 4; }

static void *convert(trial *t, pl_walsh_type type, const uint64_t *numbers, size_t count) {
  void *out = pl_alloc(&t->pool, PL_HOST, count, size_of(type));
  for (size_t i = 0; out && i < count; i++) {
    if (type == PL_WALSH_INT32) ((uint32_t *)out)[i] = (uint32_t)numbers[i];
    if (type == PL_WALSH_INT64) ((uint64_t *)out)[i] = numbers[i];
    if (type == PL_WALSH_FLOAT) ((float *)out)[i] = (float)(int64_t)numbers[i];
  }
  return out;
}

static void transform_rows(uint64_t *numbers, pl_shape rows) {
  for (size_t i = 0; i < rows.batch; i++) reference_walsh(numbers + i * rows.length, rows.length);
}

/* The inputs are as large as they can be for every sum to be exact. */
bool case_walsh(trial *t, pl_walsh_type type, pl_shape rows) {
  static const unsigned exact_bits[] = {
      [PL_WALSH_INT32] = 31, [PL_WALSH_INT64] = 63, [PL_WALSH_FLOAT] = 24};
  const size_t total = pl_entries(rows), bytes = total * size_of(type);
  const size_t bits = exact_bits[type] - pl_min(pl_log(rows.length), exact_bits[type]);
  uint64_t *numbers = pl_alloc(&t->pool, PL_HOST, total, sizeof *numbers);
  if (!numbers) return false;
  for (size_t i = 0; i < total; i++)
    numbers[i] = (uint64_t)((int64_t)pl_stream_next(&t->random) >> (63 - bits));
  const void *input = convert(t, type, numbers, total);
  transform_rows(numbers, rows);
  const void *expected = convert(t, type, numbers, total);
  void *data = pl_upload(&t->pool, input, bytes, 1);
  pl_queue queue = {t->pool.device};
  return data && !pl_walsh(&queue, PL_WALSH_FORWARD, type, data, rows.length, rows.batch) &&
         case_equal(&t->pool, data, expected, bytes) &&
         !pl_walsh(&queue, PL_WALSH_INVERSE, type, data, rows.length, rows.batch) &&
         case_equal(&t->pool, data, input, bytes);
}

bool case_walsh_field(trial *t, pl_shape rows) {
  pl_block input = trial_block(t, rows.batch, rows.length), data = trial_upload(t, input);
  pl_block expected = pl_block_clone(&t->pool, PL_HOST, input);
  if (pl_device_wait(t->pool.device)) return false;
  for (size_t i = 0; i < rows.batch; i++)
    reference_modular(&t->field, pl_at(expected, i, 0), pl_at(input, i, 0), rows.length, NULL);
  pl_queue queue = {t->pool.device};
  pl_prime prime = {t->field};
  return !pl_walsh_field(&queue, PL_WALSH_FORWARD, &prime, data.data, rows.length, rows.batch) &&
         trial_equal(t, data, expected) &&
         !pl_walsh_field(&queue, PL_WALSH_INVERSE, &prime, data.data, rows.length, rows.batch) &&
         trial_equal(t, data, input);
}

/* What is expected of some truth tables, and room on the device for what is found. */
typedef struct {
  const void *spectra;
  uint32_t *nonlinearities;
  int32_t *found_spectra;
  uint32_t *found_nonlinearities;
} analysis;

static bool analyse(trial *t, analysis *a, const uint8_t *tables, pl_shape rows) {
  const size_t total = pl_entries(rows);
  uint64_t *numbers = pl_alloc(&t->pool, PL_HOST, total, sizeof *numbers);
  a->nonlinearities = pl_alloc(&t->pool, PL_HOST, rows.batch, sizeof(uint32_t));
  if (!numbers || !a->nonlinearities) return false;
  for (size_t i = 0; i < total; i++) numbers[i] = tables[i] % 2 ? UINT64_MAX : 1;
  transform_rows(numbers, rows);
  for (size_t row = 0; row < rows.batch; row++) {
    size_t peak = 0;
    for (size_t u = 0; u < rows.length; u++)
      peak = pl_max(peak, (size_t)labs((long)numbers[row * rows.length + u]));
    a->nonlinearities[row] = (uint32_t)(rows.length - peak) / 2;
  }
  a->spectra = convert(t, PL_WALSH_INT32, numbers, total);
  a->found_spectra = pl_alloc(&t->pool, PL_DEVICE, total, sizeof(int32_t));
  a->found_nonlinearities = pl_alloc(&t->pool, PL_DEVICE, rows.batch, sizeof(uint32_t));
  return a->found_nonlinearities;
}

bool case_tables(trial *t, pl_shape rows) {
  const size_t total = pl_entries(rows);
  uint8_t *tables = pl_alloc(&t->pool, PL_HOST, total, 1);
  for (size_t i = 0; tables && i < total; i++) tables[i] = (uint8_t)pl_stream_next(&t->random);
  const uint8_t *input = pl_upload(&t->pool, tables, total, 1);
  pl_queue queue = {t->pool.device};
  analysis a;
  return tables && analyse(t, &a, tables, rows) &&
         !pl_walsh_spectrum(&queue, a.found_spectra, input, rows.length, rows.batch) &&
         case_equal(&t->pool, a.found_spectra, a.spectra, total * sizeof(int32_t)) &&
         !pl_walsh_nonlinearity(&queue, a.found_nonlinearities, input, rows.length, rows.batch) &&
         case_equal(&t->pool, a.found_nonlinearities, a.nonlinearities,
                    rows.batch * sizeof(uint32_t));
}

bool case_sbox(trial *t, size_t length, unsigned bits) {
  const pl_shape rows = {length, pl_power(bits) - 1};
  uint32_t *sbox = pl_alloc(&t->pool, PL_HOST, length, sizeof *sbox), least = UINT32_MAX;
  uint8_t *tables = pl_alloc(&t->pool, PL_HOST, rows.batch, length);
  if (!sbox || !tables) return false;
  for (size_t x = 0; x < length; x++) {
    sbox[x] = (uint32_t)pl_stream_next(&t->random);
    for (uint32_t v = 1; v <= rows.batch; v++)
      tables[(v - 1) * length + x] = (uint8_t)__builtin_popcount(v & sbox[x]);
  }
  const uint32_t *input = pl_upload(&t->pool, sbox, length, sizeof *sbox);
  analysis a;
  if (!analyse(t, &a, tables, rows)) return false;
  for (size_t i = 0; i < rows.batch; i++) least = (uint32_t)pl_min(least, a.nonlinearities[i]);
  pl_queue queue = {t->pool.device};
  return !pl_walsh_sbox_spectrum(&queue, a.found_spectra, input, length, 1, rows.batch) &&
         case_equal(&t->pool, a.found_spectra, a.spectra, pl_entries(rows) * sizeof(int32_t)) &&
         !pl_walsh_sbox_nonlinearity(&queue, a.found_nonlinearities, input, length, bits) &&
         case_equal(&t->pool, a.found_nonlinearities, &least, sizeof least);
}

/* On a GPU: a ragged tile, a tile of several warps, the largest tile, and two passes. */
bool check_walsh(trial *t) {
  static const pl_shape shapes[] = {{2, 1027}, {1 << 13, 3}, {1 << 15, 1}, {1 << 17, 2}};
  for (pl_walsh_type type = PL_WALSH_INT32; type <= PL_WALSH_FLOAT; type++)
    for (size_t s = 0; s < PL_LENGTH(shapes); s++)
      if (!case_walsh(t, type, shapes[s])) return false;
  return case_tables(t, (pl_shape){512, 5}) && case_sbox(t, 256, 8);
}

/* The longer row takes a GPU two passes. A CPU has none. */
bool check_walsh_field(trial *t) {
  size_t length = t->pool.device->is_gpu ? pl_power(pl_log(8192 / t->field.words)) : 64;
  return case_walsh_field(t, (pl_shape){4, 19}) && case_walsh_field(t, (pl_shape){length, 1});
}
