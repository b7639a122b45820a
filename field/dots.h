/* Several dot products at once, on the host: with AVX-512 IFMA, one in each lane of a vector. */
#ifndef PL_FIELD_DOTS_H
#define PL_FIELD_DOTS_H

#include "field/field.h"

enum { PL_LANES = 8, PL_MOST_TERMS = 64 };

/* One term of every lane's sum. */
typedef struct {
  const pl_word *a[PL_LANES], *b[PL_LANES];
} pl_factors;

typedef struct {
  _Alignas(64) pl_word lane[PL_LANES][PL_MAX_WORDS];
} pl_lanes;

/* out = Σ a·b/R over `count` ≤ PL_MOST_TERMS terms, in each of the first `lanes` lanes. The factors
 * of the others are not read. */
void pl_dots(const pl_field *f, pl_lanes *out, size_t lanes, const pl_factors *terms, size_t count);

/* out += Σ a·b/R over all lanes: one long dot product. Factor i is in term i / PL_LANES, and there
 * are `count` ≤ PL_LANES·PL_MOST_TERMS of them. The last term gets padded. */
void pl_dot_add(const pl_field *f, pl_word *out, pl_factors *terms, size_t count);

static inline void pl_factors_set(pl_factors *terms, size_t i, const pl_word *a, const pl_word *b) {
  terms[i / PL_LANES].a[i % PL_LANES] = a;
  terms[i / PL_LANES].b[i % PL_LANES] = b;
}

/* pl_dots for all lanes, on a processor that has IFMA. */
void pl_dots_ifma(const pl_field *f, pl_lanes *out, const pl_factors *terms, size_t count);

#endif
