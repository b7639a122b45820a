/* One case of a butterfly primitive on the trial's device, for the selftest and the tests. Each
 * draws awkward inputs, and is true if every byte of the result is the reference's. */
#ifndef PL_CLI_SELFTEST_PRIMITIVES_CASES_H
#define PL_CLI_SELFTEST_PRIMITIVES_CASES_H

#include <string.h>

#include "cli/selftest/primitives/reference.h"
#include "cli/selftest/trial.h"
#include "planczos/ntt.h"
#include "planczos/walsh.h"
#include "primitives/butterfly/rows.h"
#include "primitives/prime.h"
#include "primitives/queue.h"

/* These check both directions. */
bool case_walsh(trial *t, pl_walsh_type type, pl_shape rows);
bool case_walsh_field(trial *t, pl_shape rows);
bool case_ntt(trial *t, pl_ntt_plan *plan, pl_shape rows);

/* Spectra and nonlinearity: of truth tables, and of an S-box with that many output bits. */
bool case_tables(trial *t, pl_shape rows);
bool case_sbox(trial *t, size_t length, unsigned bits);

bool case_product(trial *t, pl_ntt_plan *plan, size_t a_length, size_t b_length, size_t batch);
bool case_sort(trial *t, pl_sort_method method, pl_sort_shape shape);
bool case_min_max(trial *t, pl_sort_shape shape);

/* The largest prime below 2^bits that has roots of unity of order 2^twos. */
pl_prime case_ntt_prime(size_t bits, size_t twos);

/* Whether those bytes on the device are the same as on the host. */
static inline bool case_equal(pl_pool *pool, const void *on_device, const void *expected,
                              size_t bytes) {
  void *found = pl_alloc(pool, PL_HOST, bytes, 1);
  pl_device_copy(pool->device, found, on_device, bytes);
  return !pl_device_wait(pool->device) && found && !memcmp(found, expected, bytes);
}

#endif
