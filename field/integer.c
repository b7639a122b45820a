#include "field/integer.h"

#include <string.h>

#include "base/util.h"

_Static_assert(GMP_NUMB_BITS == 64, "elements are viewed as GMP limbs");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word is read as two 32-bit limbs");

/* GMP runs a Baillie–PSW test, then this many less 24 Miller–Rabin rounds. */
enum { PRIMALITY_EFFORT = 32 };

static void export_words(const pl_field *f, pl_word *out, mpz_srcptr value) {
  for (size_t i = 0; i < f->words; i++) out[i] = mpz_getlimbn(value, (mp_size_t)i);
}

static const char *objection(mpz_srcptr p) {
  if (mpz_sizeinbase(p, 2) > PL_MAX_BITS) return "the prime must be below 2^1024";
  if (mpz_cmp_ui(p, 2) == 0) return "the prime must be odd; GF(2) is not supported";
  if (mpz_sgn(p) <= 0 || !mpz_probab_prime_p(p, PRIMALITY_EFFORT))
    return "the modulus is not prime";
  return NULL;
}

pl_status pl_field_init(pl_field *f, mpz_srcptr p, const char *origin, pl_error *err) {
  const char *cause = objection(p);
  if (cause) return pl_fail(err, PL_BAD_INPUT, "%s: %s", origin, cause);

  size_t bits = mpz_sizeinbase(p, 2);
  *f = (pl_field){.words = 2 * pl_ceil_div(bits, 128), .bits = bits};
  export_words(f, f->p, p);

  pl_word inverse = f->p[0]; /* right to 3 bits; each Newton step doubles that */
  for (int i = 0; i < 5; i++) inverse *= 2 - f->p[0] * inverse;
  f->neg_inverse = 0 - inverse;

  mpz_t r_squared;
  mpz_init(r_squared);
  mpz_setbit(r_squared, 128 * (f->words + 1));
  pl_field_set_mpz(f, f->r_squared, r_squared);
  mpz_clear(r_squared);
  return PL_OK;
}

void pl_field_set_mpz(const pl_field *f, pl_word *out, mpz_srcptr value) {
  mpz_t view, residue;
  mpz_srcptr p = pl_field_view(f, view, f->p);
  if (mpz_sgn(value) >= 0 && mpz_cmp(value, p) < 0) {
    export_words(f, out, value);
    return;
  }
  mpz_init(residue);
  mpz_mod(residue, value, p);
  export_words(f, out, residue);
  mpz_clear(residue);
}

void pl_field_set_int(const pl_field *f, pl_word *out, long value) {
  mp_limb_t size = value < 0 ? 0 - (mp_limb_t)value : (mp_limb_t)value;
  mpz_t view;
  pl_field_set_mpz(f, out, mpz_roinit_n(view, &size, value < 0 ? -1 : 1));
}

void pl_field_set_words(const pl_field *f, pl_word *out, const pl_word *value, size_t words) {
  mpz_t view;
  pl_field_set_mpz(f, out, mpz_roinit_n(view, value, (mp_size_t)words));
}

void pl_field_settle(const pl_field *f, pl_word *out, const int64_t *sums) {
  pl_word total[PL_MAX_WORDS + 1] = {0}, carry = 0;
  for (size_t i = 0; i < 2 * f->words; i++, carry >>= 32) {
    carry += (pl_word)sums[i];
    total[i / 2] |= (carry & UINT32_MAX) << (i % 2 * 32);
  }
  total[f->words] = carry;
  pl_field_set_words(f, out, total, f->words + 1);
}

void pl_field_invert(const pl_field *f, pl_word *out, const pl_word *a) {
  mpz_t a_view, p_view, inverse;
  mpz_init(inverse);
  mpz_invert(inverse, pl_field_view(f, a_view, a), pl_field_view(f, p_view, f->p));
  export_words(f, out, inverse);
  mpz_clear(inverse);
}
