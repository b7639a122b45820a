/* What the checks of `planczos selftest` share: a back end, a prime, and awkward values. */
#ifndef PL_CLI_SELFTEST_TRIAL_H
#define PL_CLI_SELFTEST_TRIAL_H

#include "base/random.h"
#include "field/integer.h"
#include "lanczos/context.h"

typedef struct {
  pl_context *context;
  const pl_backend *backend; /* the one under test */
  pl_field field;
  pl_pool pool; /* on the device; released after each check */
  pl_stream random;
  bool saturated; /* every value drawn is p − 1, the worst case for lazy reduction */
} trial;

/* True if the back end agreed with GMP. */
typedef bool check_fn(trial *t);
check_fn check_scale, check_sum, check_update_naive, check_update_winograd, check_update_tensor,
    check_gram_naive, check_gram_winograd, check_gram_tensor, check_lu, check_lu_inverse,
    check_lu_solve, check_forward, check_transposed;
check_fn check_kernel, check_left_kernel, check_solve, check_inconsistent; /* collective */
check_fn check_walsh_field, check_ntt;
check_fn check_walsh, check_fft, check_sort; /* these do not depend on the prime */

enum { TRIAL_PRIMES = 7 };

/* Prime `index` for elements of `bits` bits, a multiple of 128. The first is the largest that fits;
 * the others lie just under and just over word and limb boundaries, down to the smallest. */
void trial_prime(pl_field *f, size_t bits, size_t index);

/* Uniform, or 0, 1, p − 1, or a mix of all-ones and zero limbs. */
void trial_value(trial *t, pl_word *out);

/* A host block of those values. */
pl_block trial_block(trial *t, size_t rows, size_t cols);

/* A host array with the extremes 1 and min(p, 2^32) − 1 among its entries. */
uint32_t *trial_diagonal(trial *t, size_t count);

static inline pl_block trial_upload(trial *t, pl_block b) {
  return pl_block_clone(&t->pool, PL_DEVICE, b);
}

/* Whether a block on the device equals one on the host. */
bool trial_equal(trial *t, pl_block on_device, pl_block expected);

static inline bool trial_failed(const trial *t) { return t->context->err.status != PL_OK; }

#endif
