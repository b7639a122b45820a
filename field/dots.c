#include "field/dots.h"

#include "base/cpu.h"
#include "base/util.h"

void pl_dots(const pl_field *f, pl_lanes *out, size_t lanes, const pl_factors *terms,
             size_t count) {
#ifdef __x86_64__
  if (lanes == PL_LANES && pl_cpu_features().ifma) {
    pl_dots_ifma(f, out, terms, count);
    return;
  }
#endif
  for (size_t l = 0; l < lanes; l++) {
    pl_acc acc;
    pl_acc_clear(f, &acc);
    for (size_t k = 0; k < count; k++) pl_acc_addmul(f, &acc, terms[k].a[l], terms[k].b[l]);
    pl_acc_reduce(f, out->lane[l], &acc);
  }
}

void pl_dot_add(const pl_field *f, pl_word *out, pl_factors *terms, size_t count) {
  size_t lanes = pl_min(count, PL_LANES);
  for (size_t i = count; i % PL_LANES; i++) pl_factors_set(terms, i, pl_zero, pl_zero);
  pl_lanes sums;
  pl_dots(f, &sums, lanes, terms, pl_ceil_div(count, PL_LANES));
  for (size_t l = 0; l < lanes; l++) pl_field_add(f, out, out, sums.lane[l]);
}
