#include "cli/selftest/trial.h"

#include <string.h>

#include "base/util.h"

enum { SMALLEST_PRIME_BITS = 15 };

void trial_prime(pl_field *f, size_t bits, size_t index) {
  static const struct {
    size_t below_top;
    bool over;
  } places[TRIAL_PRIMES] = {{0, false},  {1, true},  {32, false}, {32, true},
                            {64, false}, {64, true}, {128, true}};
  mpz_t p;
  mpz_init(p);
  mpz_setbit(p, pl_max(bits - places[index].below_top, SMALLEST_PRIME_BITS));
  do {
    (places[index].over ? mpz_add_ui : mpz_sub_ui)(p, p, mpz_odd_p(p) ? 2 : 1);
  } while (!mpz_probab_prime_p(p, 1));
  pl_error ignored = {0};
  pl_field_init(f, p, "", &ignored);
  mpz_clear(p);
}

static void extreme_limbs(const pl_field *f, pl_word *out, uint64_t pattern) {
  mpz_t value;
  mpz_init(value);
  for (size_t bit = 0; bit + 1 < f->bits; bit++)
    if (pattern >> (bit / 32) & 1) mpz_setbit(value, bit);
  pl_field_set_mpz(f, out, value);
  mpz_clear(value);
}

void trial_value(trial *t, pl_word *out) {
  const pl_field *f = &t->field;
  switch (t->saturated ? 0 : pl_stream_next(&t->random) % 10) {
    case 0: pl_field_set_int(f, out, -1); break;
    case 1: pl_field_set_int(f, out, 0); break;
    case 2: pl_field_set_int(f, out, 1); break;
    case 3: extreme_limbs(f, out, UINT64_MAX); break;
    case 4: extreme_limbs(f, out, pl_stream_next(&t->random)); break;
    default: pl_field_random(f, out, pl_stream_next(&t->random));
  }
}

pl_block trial_block(trial *t, size_t rows, size_t cols) {
  pl_block b = pl_block_alloc(&t->pool, PL_HOST, &t->field, rows, cols);
  for (size_t i = 0; b.data && i < rows * cols; i++) trial_value(t, pl_at(b, 0, i));
  return b;
}

uint32_t *trial_diagonal(trial *t, size_t count) {
  uint32_t *diagonal = pl_alloc(&t->pool, PL_HOST, count, sizeof *diagonal);
  if (!diagonal) return NULL;
  uint32_t largest = t->field.bits > 32 ? UINT32_MAX : (uint32_t)t->field.p[0] - 1;
  pl_diagonal_random(&t->field, diagonal, count, 0, pl_stream_next(&t->random));
  for (size_t i = 0; i < count; i += 3) diagonal[i] = i % 2 ? 1 : largest;
  return diagonal;
}

bool trial_equal(trial *t, pl_block on_device, pl_block expected) {
  pl_block found = pl_block_clone(&t->pool, PL_HOST, on_device);
  return !pl_device_wait(t->pool.device) &&
         !memcmp(found.data, expected.data, pl_block_bytes(found));
}
