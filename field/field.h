/* Arithmetic modulo an odd prime below 2^1024, on the host.
 *
 * An element is `words` little-endian 64-bit words and lies in [0, p). The width goes in steps of
 * 128 bits, and is the same on the host and the device. Elements are plain residues, except where a
 * comment says "Montgomery form": that is x·R, with R = 2^(64·(words + 1)). R has a word more than
 * p so that a sum of many products needs just one subtraction after its reduction.
 *
 * An output may be the same element as an input. */
#ifndef PL_FIELD_FIELD_H
#define PL_FIELD_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t pl_word;

enum {
  PL_MAX_BITS = 1024,
  PL_MAX_WORDS = PL_MAX_BITS / 64,
  PL_MAX_LIMBS = PL_MAX_BITS / 32, /* a limb is 32 bits */
  PL_FOLD_BITS = 31                /* see pl_field_fold */
};

typedef struct {
  size_t words; /* 2, 4, …, 16 */
  size_t bits;  /* of p */
  pl_word p[PL_MAX_WORDS];
  pl_word r_squared[PL_MAX_WORDS];
  pl_word neg_inverse; /* −1/p mod 2^64 */
} pl_field;

/* A sum of products, unreduced. Start it zeroed. It holds 2^64 − 1 products; the device's holds
 * 2^32 − 1, which is the most rows that a matrix has. */
typedef struct {
  pl_word word[2 * PL_MAX_WORDS + 1];
} pl_acc;

extern const pl_word pl_zero[PL_MAX_WORDS];

static inline size_t pl_field_bytes(const pl_field *f) { return f->words * sizeof(pl_word); }

bool pl_field_is_zero(const pl_field *f, const pl_word *a);
void pl_field_copy(const pl_field *f, pl_word *out, const pl_word *a);
void pl_field_add(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b);
void pl_field_sub(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b);
void pl_field_negate(const pl_field *f, pl_word *out, const pl_word *a);
void pl_field_to_montgomery(const pl_field *f, pl_word *out, const pl_word *a);

/* out = a·b/R: the plain product, if just one factor is in Montgomery form. */
void pl_field_mul_montgomery(const pl_field *f, pl_word *out, const pl_word *a, const pl_word *b);

/* Faster than zeroing the whole struct. */
void pl_acc_clear(const pl_field *f, pl_acc *acc);

/* acc += a·b, with no reduction. */
void pl_acc_addmul(const pl_field *f, pl_acc *acc, const pl_word *a, const pl_word *b);

/* out = acc/R. */
void pl_acc_reduce(const pl_field *f, pl_word *out, const pl_acc *acc);

/* out = scale·t/2^64, where t = Σ sums[i]·2^(32·i) over the 2·words limbs.
 *
 * This ends a carry-free sum, in which limb i of every term c·x was added to sums[i] alone.
 * Needs Σ|c| < 2^PL_FOLD_BITS; then no limb's sum overflows and |t| < 2^PL_FOLD_BITS·p. */
void pl_field_fold(const pl_field *f, pl_word *out, const int64_t *sums, uint32_t scale);

/* Limb i of an element, for a carry-free sum. */
static inline uint32_t pl_limb(const pl_word *a, size_t i) {
  return (uint32_t)(a[i / 2] >> (i % 2 * 32));
}

/* Uniform in [0, p), and a function of the key and p alone. */
void pl_field_random(const pl_field *f, pl_word *out, uint64_t key);

/* Runs function(words, …) with `words` a constant, so that its loops have a fixed length. */
#define PL_FOR_WIDTH(f, function, ...)            \
  switch ((f)->words) {                           \
    case 2: function(2, __VA_ARGS__); break;      \
    case 4: function(4, __VA_ARGS__); break;      \
    case 6: function(6, __VA_ARGS__); break;      \
    case 8: function(8, __VA_ARGS__); break;      \
    case 10: function(10, __VA_ARGS__); break;    \
    case 12: function(12, __VA_ARGS__); break;    \
    case 14: function(14, __VA_ARGS__); break;    \
    default: function(PL_MAX_WORDS, __VA_ARGS__); \
  }
#define PL_FIXED_WIDTH static inline __attribute__((always_inline))

#endif
