/* The NTT and products of polynomials against GMP. */
#include "cli/selftest/primitives/cases.h"

pl_prime case_ntt_prime(size_t bits, size_t twos) {
  mpz_t p;
  mpz_init_set_ui(p, 1);
  mpz_setbit(p, bits);
  do {
    mpz_sub_ui(p, p, (size_t)1 << twos);
  } while (!mpz_probab_prime_p(p, 1));
  pl_prime prime;
  pl_error ignored = {0};
  pl_field_init(&prime.field, p, "", &ignored);
  mpz_clear(p);
  return prime;
}

bool case_ntt(trial *t, pl_ntt_plan *plan, pl_shape rows) {
  pl_block input = trial_block(t, rows.batch, rows.length), data = trial_upload(t, input);
  pl_block expected = pl_block_clone(&t->pool, PL_HOST, input);
  pl_word root[PL_MAX_WORDS];
  if (pl_device_wait(t->pool.device) || pl_ntt_root(plan, root, rows.length)) return false;
  for (size_t i = 0; i < rows.batch; i++)
    reference_modular(&t->field, pl_at(expected, i, 0), pl_at(input, i, 0), rows.length, root);
  return !pl_ntt(plan, PL_NTT_FORWARD, data.data, rows.length, rows.batch) &&
         trial_equal(t, data, expected) &&
         !pl_ntt(plan, PL_NTT_INVERSE, data.data, rows.length, rows.batch) &&
         trial_equal(t, data, input);
}

bool case_product(trial *t, pl_ntt_plan *plan, size_t a_length, size_t b_length, size_t batch) {
  pl_block a = trial_block(t, batch, a_length), b = trial_block(t, batch, b_length);
  pl_block expected = trial_block(t, batch, a_length + b_length - 1);
  pl_block out = trial_upload(t, expected), left = trial_upload(t, a), right = trial_upload(t, b);
  if (pl_device_wait(t->pool.device)) return false;
  for (size_t i = 0; i < batch; i++)
    reference_product(&t->field, pl_at(expected, i, 0), pl_at(a, i, 0), a_length, pl_at(b, i, 0),
                      b_length);
  return !pl_ntt_multiply(plan, out.data, left.data, a_length, right.data, b_length, batch) &&
         trial_equal(t, out, expected);
}

/* The longest row takes a GPU two passes at every width. */
static bool check_prime(trial *t, size_t bits) {
  const size_t longest = t->pool.device->is_gpu ? 4096 : 256;
  const pl_prime prime = case_ntt_prime(bits, pl_log(longest));
  t->field = prime.field;
  pl_queue queue = {t->pool.device};
  pl_ntt_plan *plan;
  bool good = !pl_ntt_plan_create(&plan, &queue, &prime, longest, NULL) &&
              case_ntt(t, plan, (pl_shape){8, 11}) && case_ntt(t, plan, (pl_shape){longest, 1}) &&
              case_product(t, plan, 37, 90, 2);
  pl_ntt_plan_free(plan);
  return good;
}

/* One prime fills the width, and the other leaves its top limbs empty. */
bool check_ntt(trial *t) {
  const size_t bits = 64 * t->field.words;
  return check_prime(t, bits) && check_prime(t, bits - 97);
}
