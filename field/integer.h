/* Between elements and GMP's integers: setting a field up, conversion, inversion. */
#ifndef PL_FIELD_INTEGER_H
#define PL_FIELD_INTEGER_H

#include <stdio.h> /* before gmp.h, which then declares its stream functions */

#include <gmp.h>

#include "base/error.h"
#include "field/field.h"

/* PL_BAD_INPUT unless p is an odd prime below 2^1024. The message starts with `origin`. */
pl_status pl_field_init(pl_field *f, mpz_srcptr p, const char *origin, pl_error *err);

/* The element, or p itself, as a read-only integer that lives in `view` and is never cleared. */
static inline mpz_srcptr pl_field_view(const pl_field *f, mpz_ptr view, const pl_word *a) {
  return mpz_roinit_n(view, a, (mp_size_t)f->words);
}

/* out = value mod p, for any size and sign. */
void pl_field_set_mpz(const pl_field *f, pl_word *out, mpz_srcptr value);
void pl_field_set_int(const pl_field *f, pl_word *out, long value);
void pl_field_set_words(const pl_field *f, pl_word *out, const pl_word *value, size_t words);

/* out = Σ sums[i]·2^(32·i) mod p, for a carry-free sum of fewer than 2^31 elements. */
void pl_field_settle(const pl_field *f, pl_word *out, const int64_t *sums);

/* out = 1/a, for a ≠ 0. */
void pl_field_invert(const pl_field *f, pl_word *out, const pl_word *a);

#endif
