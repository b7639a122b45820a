/* Roots of unity: finding one, and the table of its powers. */
#include "primitives/ntt/plan.h"

#include <stdlib.h>

#include "field/integer.h"
#include "primitives/prime.h"
#include "primitives/queue.h"

/* out = base^exponent·2^shift */
static void power(const pl_field *f, pl_word *out, const pl_word *base, size_t exponent,
                  size_t shift) {
  mpz_t x, base_view, p_view;
  mpz_init(x);
  mpz_powm_ui(x, pl_field_view(f, base_view, base), exponent, pl_field_view(f, p_view, f->p));
  mpz_mul_2exp(x, x, shift);
  pl_field_set_mpz(f, out, x);
  mpz_clear(x);
}

static void default_root(const pl_field *f, pl_word *out, size_t order) {
  mpz_t p_view, root, exponent;
  mpz_srcptr p = pl_field_view(f, p_view, f->p);
  mpz_init_set_ui(root, 2);
  mpz_init(exponent);
  while (mpz_legendre(root, p) != -1) mpz_add_ui(root, root, 1);
  mpz_sub_ui(exponent, p, 1);
  mpz_divexact_ui(exponent, exponent, order);
  mpz_powm(root, root, exponent, p);
  pl_field_set_mpz(f, out, root);
  mpz_clears(root, exponent, NULL);
}

/* A root has the order 2^n if and only if its power 2^(n − 1) is −1. */
static bool has_order(const pl_field *f, const pl_word *root, size_t order) {
  pl_word found[PL_MAX_WORDS], expected[PL_MAX_WORDS];
  power(f, found, root, pl_max(order / 2, 1), 0);
  pl_field_set_int(f, expected, order > 1 ? -1 : 1);
  return mpn_cmp(root, f->p, (mp_size_t)f->words) < 0 &&
         !mpn_cmp(found, expected, (mp_size_t)f->words);
}

static pl_status check_order(pl_call *call, const pl_field *f, size_t order, const pl_word *root) {
  if (pl_call_check_length(call, order)) return call->err->status;
  const size_t twos = mpn_scan1(f->p, 1);
  if (pl_log(order) > twos)
    return pl_fail(call->err, PL_BAD_INPUT,
                   "the prime has no root of unity of order 2^%u: the highest power of two that "
                   "divides p - 1 is 2^%zu",
                   pl_log(order), twos);
  if (root && !has_order(f, root, order))
    return pl_fail(call->err, PL_BAD_INPUT, "the root is not an element of order %zu", order);
  return PL_OK;
}

/* Roots 2^k to 2^(k+1) − 1 are the first 2^k times a root of order 2^(k+2). */
static void make_table(pl_call *call, pl_ntt_plan *plan) {
  const pl_field *f = &plan->field;
  const size_t words = f->words, count = pl_max(plan->longest / 2, 1), levels = pl_log(count);
  const size_t radix_bits = 64 * (words + call->kernels->extra_radix_words);
  pl_word constants[(PL_LOG_LONGEST + 1) * PL_MAX_WORDS]; /* each level's root, then R and R² */
  for (size_t k = 0; k < levels; k++)
    power(f, constants + k * words, plan->root, plan->longest >> (k + 2), radix_bits);
  power(f, constants + levels * words, plan->root, 0, radix_bits);
  power(f, constants + (levels + 1) * words, plan->root, 0, 2 * radix_bits);

  const pl_word *steps = pl_upload(&plan->pool, constants, levels + 2, pl_field_bytes(f));
  plan->roots = pl_alloc(&plan->pool, PL_DEVICE, count, pl_field_bytes(f));
  if (!plan->roots) return;
  plan->r_squared = steps + (levels + 1) * words;
  pl_device_copy(call->device, plan->roots, steps + levels * words, pl_field_bytes(f));
  for (size_t k = 0; k < levels; k++)
    call->kernels->products(call->device, f, plan->roots + (words << k), plan->roots,
                            steps + k * words, 0, (size_t)1 << k);
}

static void destroy(pl_ntt_plan *plan) {
  pl_pool_release(&plan->factors_pool);
  pl_pool_release(&plan->pool);
  free(plan);
}

pl_status pl_ntt_plan_create(pl_ntt_plan **out, pl_queue *queue, const pl_prime *prime,
                             size_t longest, const uint64_t *root) {
  pl_call call = pl_call_on_device(queue);
  *out = NULL;
  if (check_order(&call, &prime->field, longest, root)) return call.err->status;
  pl_ntt_plan *plan = malloc(sizeof *plan);
  if (!plan) return pl_fail(call.err, PL_FAILED, "out of memory");
  *plan = (pl_ntt_plan){.queue = queue,
                        .field = prime->field,
                        .longest = longest,
                        .pool = {.device = call.device},
                        .factors_pool = {.device = call.device}};
  if (root)
    pl_field_copy(&plan->field, plan->root, root);
  else
    default_root(&plan->field, plan->root, longest);
  make_table(&call, plan);
  if (call.err->status)
    destroy(plan);
  else
    *out = plan;
  return call.err->status;
}

void pl_ntt_plan_free(pl_ntt_plan *plan) {
  if (!plan) return;
  pl_device_select(plan->queue->device);
  destroy(plan);
}

pl_status pl_ntt_check_length(pl_call *call, const pl_ntt_plan *plan, size_t length) {
  if (pl_call_check_length(call, length) || length <= plan->longest) return call->err->status;
  return pl_fail(call->err, PL_BAD_INPUT, "the length %zu is beyond the plan's longest, %zu",
                 length, plan->longest);
}

pl_status pl_ntt_root(pl_ntt_plan *plan, uint64_t *out, size_t length) {
  pl_call call = pl_call_on_device(plan->queue);
  if (!pl_ntt_check_length(&call, plan, length))
    power(&plan->field, out, plan->root, plan->longest / length, 0);
  return pl_call_end(&call);
}
