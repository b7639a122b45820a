#include "tests/primitives/places.h"

static trial *const t = &here.trial;

static const char bls12_381[] =
    "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001";

static pl_ntt_plan *plan_for(pl_field f, size_t longest, const pl_word *root) {
  pl_ntt_plan *plan;
  t->field = f;
  if (pl_ntt_plan_create(&plan, here.queue, &(pl_prime){f}, longest, root))
    fail_msg("%s", pl_queue_message(here.queue));
  return plan;
}

/* Mod 17 the least non-square is 3, so the root of order 8 is 9. 15 has that order too. */
TEST(a_row_of_eight_by_the_definition) {
  const pl_word roots[2][2] = {{9}, {15}};
  for (size_t r = 0; r < 2; r++) {
    pl_ntt_plan *plan = plan_for(test_field("17"), 8, r ? roots[r] : NULL);
    const pl_word input[8][2] = {{3}, {1}, {4}, {1}, {5}, {9}, {2}, {16}};
    pl_word row[8][2], reference[8][2];
    reference_modular(&t->field, *reference, *input, 8, roots[r]);
    assert_false(pl_ntt_host(plan, PL_NTT_FORWARD, memcpy(row, input, sizeof row), 8, 1));
    for (pl_word k = 0, point = 1; k < 8; k++, point = point * *roots[r] % 17) {
      pl_word sum = 0;
      for (size_t j = 8; j--;) sum = (sum * point + *input[j]) % 17;
      assert_int_equal(*row[k], sum);
      assert_int_equal(*reference[k], sum);
    }
    pl_ntt_plan_free(plan);
  }
}

static void expect_lengths(pl_field f, size_t log_longest, unsigned step) {
  pl_ntt_plan *plan = plan_for(f, (size_t)1 << log_longest, NULL);
  for (unsigned n = (unsigned)log_longest % step; n <= log_longest; n += step) {
    const pl_shape rows = {pl_power(n), n < 13 ? (300U >> n) | 3 : 1};
    expect(case_ntt(t, plan, rows), "%zu bits, %zu rows of 2^%u", f.bits, rows.batch, n);
  }
  pl_ntt_plan_free(plan);
}

/* From 2^17 on, a GPU takes three passes. */
TEST(every_length_over_the_scalars_of_bls12_381) {
  expect_lengths(test_field(bls12_381), by_place(14, 14, 17), 1);
  expect_lengths(test_field(bls12_381), 17, 32);
}

TEST(every_width_full_and_nearly_empty) {
  for (size_t bits = 128; bits <= PL_MAX_BITS; bits += 128) {
    expect_lengths(case_ntt_prime(bits, 12).field, bits <= 256 ? 12 : 10, 3);
    expect_lengths(case_ntt_prime(pl_max(bits - 127, 20), 9).field, 9, 4);
  }
}

TEST(small_primes_up_to_their_longest) {
  expect_lengths(test_field("3"), 1, 1);
  expect_lengths(test_field("257"), 8, 1);
  expect_lengths(test_field("65537"), 16, 8);
  expect_lengths(test_field("2^64-2^32+1"), 13, 2);
  expect_lengths(test_field("2^255-19"), 0, 1);
}

/* The transform of a single 1 at j is ω^(j·k). A GPU gets the longest row that fits it well. */
TEST(the_longest_row) {
  const size_t fits = pl_power(pl_log(here.queue->device->memory_bytes / 128));
  const size_t length = by_place(1 << 18, 1 << 12, pl_min(fits, PL_LONGEST));
  const size_t j = pl_stream_next(&t->random) % length | 1;
  pl_ntt_plan *plan = plan_for(test_field("2^64-2^32+1"), length, NULL);
  pl_word root[2], expected[2] = {1}, *data = pl_alloc(&t->pool, PL_DEVICE, length, sizeof root);
  pl_device_copy(t->pool.device, data + 2 * j, expected, sizeof expected);
  assert_int_equal(pl_ntt_root(plan, root, length), PL_OK);
  assert_int_equal(pl_ntt(plan, PL_NTT_FORWARD, data, length, 1), PL_OK);
  mpz_t power, root_view, p_view;
  mpz_init(power);
  for (size_t k = 0; k < length; k += length / 1021) {
    mpz_powm_ui(power, pl_field_view(&t->field, root_view, root), j * k,
                pl_field_view(&t->field, p_view, t->field.p));
    pl_field_set_mpz(&t->field, expected, power);
    assert_true(case_equal(&t->pool, data + 2 * k, expected, sizeof expected));
  }
  mpz_clear(power);
  pl_ntt_plan_free(plan);
}

TEST(products_of_any_lengths) {
  static const size_t lengths[][2] = {{1, 1},   {1, 2},   {2, 2},       {7, 1},
                                      {33, 32}, {33, 33}, {2048, 2049}, {5, 700}};
  const pl_field fields[] = {test_field("998244353"), test_field(bls12_381),
                             case_ntt_prime(PL_MAX_BITS, 12).field};
  for (size_t p = 0; p < PL_LENGTH(fields); p++) {
    pl_ntt_plan *plan = plan_for(fields[p], 4096, NULL);
    for (size_t i = 0; i < PL_LENGTH(lengths); i++) {
      t->saturated = i == 4;
      expect(case_product(t, plan, lengths[i][0], lengths[i][1], 1 + i % 3), "%zu bits, %zu by %zu",
             t->field.bits, lengths[i][0], lengths[i][1]);
    }
    pl_ntt_plan_free(plan);
  }
}

TEST(a_square_may_replace_its_factor) {
  pl_ntt_plan *plan = plan_for(test_field("17"), 4, NULL);
  pl_word x[3][2] = {{5}, {1}};
  assert_int_equal(pl_ntt_multiply_host(plan, *x, *x, 2, *x, 2, 1), PL_OK);
  assert_memory_equal(x, ((pl_word[3][2]){{8}, {10}, {1}}), sizeof x);
  pl_ntt_plan_free(plan);
}

static pl_status try_plan(const char *prime, size_t longest, const pl_word *root) {
  pl_ntt_plan *plan;
  pl_status status =
      pl_ntt_plan_create(&plan, here.queue, &(pl_prime){test_field(prime)}, longest, root);
  assert_null(plan);
  return status;
}

TEST(a_missing_or_wrong_root_is_refused) {
  assert_refused(
      try_plan("2^255-19", 8, NULL), PL_BAD_INPUT,
      "no root of unity of order 2^3: the highest power of two that divides p - 1 is 2^2");
  assert_refused(try_plan("97", 24, NULL), PL_BAD_INPUT, "not a power of two");
  const pl_word wrong[][2] = {{0}, {4}, {3}, {9 + 17}}; /* of no order, of 4, of 16, unreduced */
  for (size_t i = 0; i < PL_LENGTH(wrong); i++)
    assert_refused(try_plan("17", 8, wrong[i]), PL_BAD_INPUT, "not an element of order 8");
}

TEST(bad_lengths_and_a_lack_of_memory_are_statuses) {
  pl_ntt_plan *plan = plan_for(test_field("17"), 4, NULL);
  _Alignas(16) pl_word x[16] = {0};
  assert_refused(pl_ntt_host(plan, 0, x, 3, 1), PL_BAD_INPUT, "not a power of two");
  assert_refused(pl_ntt_host(plan, 0, x, 8, 1), PL_BAD_INPUT, "beyond the plan's longest, 4");
  assert_refused(pl_ntt_root(plan, x, 8), PL_BAD_INPUT, "beyond the plan's longest, 4");
  assert_refused(pl_ntt_multiply_host(plan, x, x, 3, x, 3, 1), PL_BAD_INPUT, "product of 3 and 3");
  assert_refused(pl_ntt_multiply_host(plan, x, x, SIZE_MAX, x, 3, 1), PL_BAD_INPUT, "beyond");
  assert_refused(pl_ntt_multiply_host(plan, x, x, 0, x, 3, 1), PL_BAD_INPUT, "no coefficients");
  if (here.place != ON_CPU)
    assert_refused(pl_ntt(plan, 0, x + 1, 4, 1), PL_BAD_INPUT, "multiple of 16 bytes");
  starve(true);
  assert_refused(try_plan("17", 4, NULL), PL_FAILED, "out of memory");
  assert_refused(pl_ntt_multiply(plan, x, x, 2, x, 2, 1), PL_FAILED, "out of memory");
  starve(false);
  expect(case_product(t, plan, 2, 2, 1), "a product after the failures");
  pl_ntt_plan_free(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      PLACED(a_row_of_eight_by_the_definition),
      PLACED(every_length_over_the_scalars_of_bls12_381),
      PLACED(every_width_full_and_nearly_empty),
      PLACED(small_primes_up_to_their_longest),
      PLACED(the_longest_row),
      PLACED(products_of_any_lengths),
      PLACED(a_square_may_replace_its_factor),
      PLACED(a_missing_or_wrong_root_is_refused),
      PLACED(bad_lengths_and_a_lack_of_memory_are_statuses),
  };
  return run_in_each_place(tests, PL_LENGTH(tests));
}
