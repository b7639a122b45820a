// One step of Winograd's inner product.
#ifndef PL_GPU_DENSE_WINOGRAD_CUH
#define PL_GPU_DENSE_WINOGRAD_CUH

#include "field/element.cuh"

namespace pl {

// A null pointer stands for zero: the end of an odd last pair, or a whole operand left out.
template <int N>
PL_INLINE Element<N> load_or_zero(const Element<N> *x) {
  Element<N> value = {};
  if (x) value = *x;
  return value;
}

// acc += (a₁ + b₂)(a₂ + b₁)
template <int N>
PL_INLINE void add_winograd_pair(const Field<N> &field, Accumulator<N> &acc, const Element<N> *a1,
                                 const Element<N> *a2, const Element<N> *b1, const Element<N> *b2) {
  Element<N> x = field.add_lazily(load_or_zero(a1), load_or_zero(b2));
  acc.addmul(x, field.add_lazily(load_or_zero(a2), load_or_zero(b1)));
}

}  // namespace pl

#endif
