/* The host's arithmetic, and the device's under emulation, against GMP at every width. */
#include <string.h>

#include "cli/selftest/trial.h"
#include "field/dots.h"
#include "tests/field/emulation.h"
#include "tests/support/support.h"

enum { ROUNDS = 200, TERMS = 5 };

static void host_dot(const pl_field *f, pl_word *out, const pl_word *start, const pl_word *a,
                     const pl_word *b, size_t count) {
  pl_acc acc = {0};
  memcpy(acc.word, start, (2 * f->words + 1) * sizeof *start);
  for (size_t i = 0; i < count; i++) pl_acc_addmul(f, &acc, a + i * f->words, b + i * f->words);
  pl_acc_reduce(f, out, &acc);
}

static const arithmetic host_arithmetic = {pl_field_add, pl_field_sub, pl_field_to_montgomery,
                                           pl_field_fold, host_dot};

typedef struct {
  const arithmetic *code;
  const pl_field *f;
  pl_stream *random;
  bool saturated;
  pl_word a[TERMS * PL_MAX_WORDS], b[TERMS * PL_MAX_WORDS], out[PL_MAX_WORDS];
  mpz_srcptr x[TERMS], y[TERMS], p; /* views of a, b and the prime */
  mpz_t expected;
} sample;

/* Asserts that out·2^shift = expected mod p, with out below p. */
static void expect(sample *s, size_t shift) {
  mpz_t found, view;
  mpz_init(found);
  assert_true(mpz_cmp(pl_field_view(s->f, view, s->out), s->p) < 0);
  mpz_mul_2exp(found, view, shift);
  bool same = mpz_congruent_p(found, s->expected, s->p);
  mpz_clear(found);
  if (!same) fail_msg("%s", test_format("wrong for p = %Zd", s->p));
}

static size_t radix_bits(const sample *s) { return 64 * (s->f->words + 1); }

static void run_rounds(trial *t, const arithmetic *code, void (*body)(sample *)) {
  const pl_field *f = &t->field;
  mpz_t views[2 * TERMS + 1];
  sample s = {.code = code, .f = f, .random = &t->random, .p = pl_field_view(f, views[0], f->p)};
  mpz_init(s.expected);
  for (size_t round = 0; round < ROUNDS; round++) {
    s.saturated = t->saturated = round < 4;
    for (size_t i = 0; i < TERMS; i++) {
      trial_value(t, s.a + i * f->words);
      trial_value(t, s.b + i * f->words);
      s.x[i] = pl_field_view(f, views[2 * i + 1], s.a + i * f->words);
      s.y[i] = pl_field_view(f, views[2 * i + 2], s.b + i * f->words);
    }
    body(&s);
  }
  mpz_clear(s.expected);
}

static void for_all(void (*body)(sample *)) {
  for (size_t bits = 128; bits <= PL_MAX_BITS; bits += 128) {
    for (size_t i = 0; i < TRIAL_PRIMES; i++) {
      trial t = {.random = {.key = pl_random(test_seed(), bits + i)}};
      trial_prime(&t.field, bits, i);
      assert_int_equal(64 * t.field.words, bits);
      run_rounds(&t, &host_arithmetic, body);
      run_rounds(&t, &device_arithmetic, body);
    }
  }
}

static void linear(sample *s) {
  s->code->add(s->f, s->out, s->a, s->b);
  mpz_add(s->expected, s->x[0], s->y[0]);
  expect(s, 0);
  s->code->sub(s->f, s->out, s->a, s->b);
  mpz_sub(s->expected, s->x[0], s->y[0]);
  expect(s, 0);
  s->code->to_montgomery(s->f, s->out, s->a);
  mpz_mul_2exp(s->expected, s->x[0], radix_bits(s));
  expect(s, 0);
}

/* The accumulator starts out holding as many products as leave just room for these. */
static void dot(sample *s) {
  pl_word start[2 * PL_MAX_WORDS + 1] = {0};
  mpz_mul(s->expected, s->x[0], s->y[0]);
  mpz_mul_ui(s->expected, s->expected, UINT32_MAX - TERMS);
  mpz_export(start, NULL, -1, sizeof *start, 0, 0, s->expected);
  for (size_t i = 0; i < TERMS; i++) mpz_addmul(s->expected, s->x[i], s->y[i]);
  s->code->dot(s->f, s->out, start, s->a, s->b, TERMS);
  expect(s, radix_bits(s));
}

/* The coefficients use up the headroom; when the values are saturated, all with one sign. */
static void fold(sample *s) {
  int64_t sums[PL_MAX_LIMBS] = {0}, left = (INT64_C(1) << PL_FOLD_BITS) - 1;
  uint64_t signs = s->saturated ? 0 - (s->random->index++ & 1) : pl_stream_next(s->random);
  uint32_t scale = s->saturated ? UINT32_MAX : (uint32_t)pl_stream_next(s->random);
  mpz_set_ui(s->expected, 0);
  for (size_t i = 0; i < TERMS; i++) {
    int64_t size = i + 1 < TERMS ? left / 3 : left;
    left -= size;
    for (size_t l = 0; l < 2 * s->f->words; l++)
      sums[l] += (signs >> i & 1 ? -size : size) * pl_limb(s->a + i * s->f->words, l);
    (signs >> i & 1 ? mpz_submul_ui : mpz_addmul_ui)(s->expected, s->x[i], (unsigned long)size);
  }
  mpz_mul_ui(s->expected, s->expected, scale);
  s->code->fold(s->f, s->out, sums, scale);
  expect(s, 64);
}

static void winograd(sample *s) {
  mpz_set_ui(s->expected, 0);
  for (size_t i = 0; i < 2; i++) mpz_addmul(s->expected, s->x[i], s->y[i]);
  mpz_addmul(s->expected, s->x[0], s->x[1]);
  mpz_addmul(s->expected, s->y[0], s->y[1]);
  device_winograd_pair(s->f, s->out, s->a, s->b);
  expect(s, radix_bits(s));
}

static void mul_limb(sample *s) {
  uint32_t factor = s->saturated ? UINT32_MAX : (uint32_t)pl_stream_next(s->random);
  mpz_mul_ui(s->expected, s->x[0], factor);
  device_mul_limb(s->f, s->out, s->a, factor);
  expect(s, 32);
}

static void settle(sample *s) {
  int64_t sums[PL_MAX_LIMBS];
  for (size_t l = 0; l < 2 * s->f->words; l++) sums[l] = (int64_t)INT32_MAX * pl_limb(s->a, l);
  pl_field_settle(s->f, s->out, sums);
  mpz_mul_ui(s->expected, s->x[0], INT32_MAX);
  expect(s, 0);
}

/* Lane l pairs the factors l apart. The count is the most, or any. */
static void lanes(sample *s) {
  size_t count = s->saturated ? PL_MOST_TERMS : pl_stream_next(s->random) % PL_MOST_TERMS / 4;
  pl_factors terms[PL_MOST_TERMS];
  pl_lanes out;
  for (size_t k = 0; k < count; k++)
    for (size_t l = 0; l < PL_LANES; l++)
      pl_factors_set(terms + k, l, s->a + k % TERMS * s->f->words,
                     s->b + (k + l) % TERMS * s->f->words);
  pl_dots(s->f, &out, PL_LANES, terms, count);
  for (size_t l = 0; l < PL_LANES; l++) {
    mpz_set_ui(s->expected, 0);
    for (size_t k = 0; k < count; k++)
      mpz_addmul(s->expected, s->x[k % TERMS], s->y[(k + l) % TERMS]);
    pl_field_copy(s->f, s->out, out.lane[l]);
    expect(s, radix_bits(s));
  }
}

TEST(every_lane_has_its_own_dot_product) { for_all(lanes); }
TEST(sums_differences_and_montgomery_form) { for_all(linear); }
TEST(a_full_accumulator_reduces) { for_all(dot); }
TEST(a_full_carry_free_sum_folds) { for_all(fold); }
TEST(winograd_sums_may_overflow_the_width) { for_all(winograd); }
TEST(one_step_reduces_a_product_by_a_limb) { for_all(mul_limb); }
TEST(a_sum_over_many_ranks_settles) { for_all(settle); }

TEST(every_product_and_inverse_in_a_tiny_field) {
  enum { P = 251 };
  pl_field f = test_field("251");
  for (pl_word a = 0; a < P; a++) {
    pl_word x[2] = {a}, out[2];
    pl_field_to_montgomery(&f, x, x);
    for (pl_word b = 0; b < P; b++) {
      pl_field_mul_montgomery(&f, out, x, (pl_word[2]){b});
      assert_int_equal(out[0], a * b % P);
    }
    if (a) pl_field_invert(&f, out, (pl_word[2]){a});
    if (a) assert_int_equal(out[0] * a % P, 1);
  }
}

TEST(random_values_cover_the_field_and_diagonals_avoid_zero) {
  enum { P = 17, DRAWS = 17000 };
  pl_field f = test_field("17");
  static uint32_t diagonal[DRAWS];
  size_t values[P] = {0}, entries[P] = {0};
  pl_diagonal_random(&f, diagonal, DRAWS, 0, test_seed());
  for (size_t i = 0; i < DRAWS; i++) {
    pl_word x[2];
    pl_field_random(&f, x, pl_random(test_seed(), i));
    assert_true(x[0] < P && !x[1] && diagonal[i] < P);
    values[x[0]]++;
    entries[diagonal[i]]++;
  }
  assert_int_equal(entries[0], 0);
  for (size_t v = 0; v < P; v++) assert_in_range(values[v], 800, 1200);
  for (size_t v = 1; v < P; v++) assert_in_range(entries[v], 850, 1300);
}

/* The published first outputs of SplitMix64 from the seed 1234567. */
TEST(the_generator_is_splitmix64) {
  assert_int_equal(pl_random(1234567, 0), 6457827717110365317U);
  assert_int_equal(pl_random(1234567, 1), 3203168211198807973U);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(sums_differences_and_montgomery_form),
      CASE(a_full_accumulator_reduces),
      CASE(every_lane_has_its_own_dot_product),
      CASE(a_full_carry_free_sum_folds),
      CASE(winograd_sums_may_overflow_the_width),
      CASE(one_step_reduces_a_product_by_a_limb),
      CASE(a_sum_over_many_ranks_settles),
      CASE(every_product_and_inverse_in_a_tiny_field),
      CASE(random_values_cover_the_field_and_diagonals_avoid_zero),
      CASE(the_generator_is_splitmix64),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
