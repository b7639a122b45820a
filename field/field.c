#include "field/field.h"

#include <string.h>

#include "base/random.h"
#include "base/util.h"

typedef unsigned __int128 wide;
typedef __int128 signed_wide;

const pl_word pl_zero[PL_MAX_WORDS];

/* out = a + b; returns the carry. */
PL_FIXED_WIDTH pl_word add_words(size_t n, pl_word *out, const pl_word *a, const pl_word *b) {
  wide sum = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < n; i++) {
    sum = (sum >> 64) + a[i] + b[i];
    out[i] = (pl_word)sum;
  }
  return (pl_word)(sum >> 64);
}

/* out = a − b; returns the borrow. */
PL_FIXED_WIDTH pl_word sub_words(size_t n, pl_word *out, const pl_word *a, const pl_word *b) {
  pl_word borrow = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < n; i++) {
    wide difference = (wide)a[i] - b[i] - borrow;
    out[i] = (pl_word)difference;
    borrow = (pl_word)(difference >> 64) & 1;
  }
  return borrow;
}

/* The running sum of one column of a product, which stays in three registers. */
typedef struct {
  pl_word low, high, top;
} column;

PL_FIXED_WIDTH void column_addmul(column *c, pl_word a, pl_word b) {
  wide product = (wide)a * b;
#ifdef __x86_64__ /* compilers do not find this chain */
  __asm__("add %3, %0\n\tadc %4, %1\n\tadc $0, %2"
          : "+&r"(c->low), "+&r"(c->high), "+r"(c->top)
          : "r"((pl_word)product), "r"((pl_word)(product >> 64))
          : "cc");
#else
  c->top += __builtin_add_overflow(product, (wide)c->high << 64 | c->low, &product);
  c->low = (pl_word)product;
  c->high = (pl_word)(product >> 64);
#endif
}

/* Only before the column's first product, while `high` is small. */
PL_FIXED_WIDTH void column_add(column *c, pl_word a) {
  c->high += __builtin_add_overflow(c->low, a, &c->low);
}

/* Returns the finished word and moves on to the next column. */
PL_FIXED_WIDTH pl_word column_next(column *c) {
  pl_word done = c->low;
  *c = (column){c->high, c->top, 0};
  return done;
}

/* out = t mod p, for t = a + top·2^(64·n) below 2p. */
PL_FIXED_WIDTH void subtract_once(size_t n, const pl_field *f, pl_word *out, const pl_word *a,
                                  pl_word top) {
  pl_word less[PL_MAX_WORDS];
  pl_word keep = 0 - (pl_word)(sub_words(n, less, a, f->p) > top);
#pragma GCC unroll 16
  for (size_t i = 0; i < n; i++) out[i] = (a[i] & keep) | (less[i] & ~keep);
}

PL_FIXED_WIDTH void add(size_t n, const pl_field *f, pl_word *out, const pl_word *a,
                        const pl_word *b) {
  pl_word carry = add_words(n, out, a, b);
  subtract_once(n, f, out, out, carry);
}

PL_FIXED_WIDTH void sub(size_t n, const pl_field *f, pl_word *out, const pl_word *a,
                        const pl_word *b) {
  if (sub_words(n, out, a, b)) add_words(n, out, out, f->p);
}

PL_FIXED_WIDTH void addmul(size_t n, pl_word *restrict t, const pl_word *a, const pl_word *b) {
  column c = {0};
#pragma GCC unroll 32
  for (size_t k = 0; k < 2 * n; k++) {
    column_add(&c, t[k]);
#pragma GCC unroll 16
    for (size_t i = 0; i < n; i++)
      if (k - i < n) column_addmul(&c, a[i], b[k - i]);
    t[k] = column_next(&c);
  }
  t[2 * n] += c.low;
}

/* Montgomery's reduction: t/2^(64·steps) mod p, for t of n + steps words below 2^(64·steps)·p. */
PL_FIXED_WIDTH void divide(size_t n, size_t steps, const pl_field *f, pl_word *out,
                           const pl_word *t) {
  pl_word m[PL_MAX_WORDS + 1], quotient[PL_MAX_WORDS];
  column c = {0};
#pragma GCC unroll 33
  for (size_t k = 0; k < steps + n; k++) {
    column_add(&c, t[k]);
#pragma GCC unroll 17
    for (size_t i = 0; i < steps; i++) {
      if (i == k) m[i] = c.low * f->neg_inverse;
      if (k - i < n) column_addmul(&c, m[i], f->p[k - i]);
    }
    pl_word done = column_next(&c);
    if (k >= steps) quotient[k - steps] = done;
  }
  subtract_once(n, f, out, quotient, c.low);
}

/* t < 2^64·p², which is below R·p. */
PL_FIXED_WIDTH void reduce(size_t n, const pl_field *f, pl_word *out, const pl_word *t) {
  divide(n, n + 1, f, out, t);
}

PL_FIXED_WIDTH void clear(size_t n, pl_word *t) {
#pragma GCC unroll 33
  for (size_t k = 0; k <= 2 * n; k++)
    ((volatile pl_word *)t)[k] = 0; /* a memset starts too slowly */
}

/* t + 2^31·p lies in [0, 2^32·p), its multiple u below 2^64·p, and (u + m·p)/2^64 below 2p. */
PL_FIXED_WIDTH void fold(size_t n, const pl_field *f, pl_word *out, const int64_t *sums,
                         uint32_t scale) {
  pl_word u[PL_MAX_WORDS + 1];
  signed_wide t = 0;
  wide scaled = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < n; i++) {
    t += sums[2 * i] + sums[2 * i + 1] * ((signed_wide)1 << 32) +
         ((signed_wide)f->p[i] << PL_FOLD_BITS);
    scaled += (wide)(pl_word)t * scale;
    u[i] = (pl_word)scaled;
    t >>= 64;
    scaled >>= 64;
  }
  u[n] = (pl_word)t * scale + (pl_word)scaled;
  divide(n, 1, f, out, u);
}

bool pl_field_is_zero(const pl_field *f, const pl_word *a) {
  pl_word any = 0;
  for (size_t i = 0; i < f->words; i++) any |= a[i];
  return !any;
}

void pl_field_copy(const pl_field *f, pl_word *out, const pl_word *a) {
  memmove(out, a, pl_field_bytes(f));
}

void pl_field_add(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  PL_FOR_WIDTH(f, add, f, out, a, b)
}

void pl_field_sub(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  PL_FOR_WIDTH(f, sub, f, out, a, b)
}

void pl_field_negate(const pl_field *f, pl_word *out, const pl_word *a) {
  pl_field_sub(f, out, pl_zero, a);
}

void pl_acc_clear(const pl_field *f, pl_acc *acc) { PL_FOR_WIDTH(f, clear, acc->word) }

void pl_acc_addmul(const pl_field *f, pl_acc *acc, const pl_word *a, const pl_word *b) {
  PL_FOR_WIDTH(f, addmul, acc->word, a, b)
}

void pl_acc_reduce(const pl_field *f, pl_word *out, const pl_acc *acc) {
  PL_FOR_WIDTH(f, reduce, f, out, acc->word)
}

void pl_field_mul_montgomery(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b) {
  pl_acc acc;
  pl_acc_clear(f, &acc);
  pl_acc_addmul(f, &acc, a, b);
  pl_acc_reduce(f, out, &acc);
}

void pl_field_to_montgomery(const pl_field *f, pl_word *out, const pl_word *a) {
  pl_field_mul_montgomery(f, out, a, f->r_squared);
}

void pl_field_fold(const pl_field *f, pl_word *out, const int64_t *sums, uint32_t scale) {
  PL_FOR_WIDTH(f, fold, f, out, sums, scale)
}

void pl_field_random(const pl_field *f, pl_word *out, uint64_t key) {
  pl_stream stream = {.key = key};
  size_t used = pl_ceil_div(f->bits, 64);
  pl_word unused[PL_MAX_WORDS];
  memset(out, 0, pl_field_bytes(f));
  do {
    for (size_t i = 0; i < used; i++) out[i] = pl_stream_next(&stream);
    out[used - 1] >>= 64 * used - f->bits;
  } while (!sub_words(pl_min(used, PL_MAX_WORDS), unused, out, f->p));
}
