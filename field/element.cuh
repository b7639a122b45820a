// Arithmetic mod p in registers, for N 32-bit limbs. The twin of field.h, with the same R.
//
// Products are formed a column at a time, in a madc chain three limbs long. That keeps one copy of
// the sum in registers, so a 1024-bit dot product fits without spilling.
#ifndef PL_FIELD_ELEMENT_CUH
#define PL_FIELD_ELEMENT_CUH

#include <cstring>
#include <type_traits>

#include "field/ptx.cuh"

extern "C" {
#include "field/field.h"
}

namespace pl {

// The alignment makes loads and stores 16 bytes wide.
template <int N>
struct alignas(16) Element {
  Limb limb[N];

  PL_INLINE Limb &operator[](int i) { return limb[i]; }
  PL_INLINE Limb operator[](int i) const { return limb[i]; }
};

// The running sum of one column of a product.
class Column {
 public:
  PL_INLINE void addmul(Limb a, Limb b) {
    Chain chain;
    chain.mad_first(lo_, hi_, a, b);
    top_ = chain.add_last(top_, 0);
  }

  // Only before the column's first product, while `hi_` is small.
  PL_INLINE void add(Limb a) {
    Chain chain;
    lo_ = chain.add_first(lo_, a);
    hi_ = chain.add_last(hi_, 0);
  }

  PL_INLINE Limb low() const { return lo_; }

  // Returns the finished limb and moves on to the next column.
  PL_INLINE Limb next() {
    Limb done = lo_;
    lo_ = hi_, hi_ = top_, top_ = 0;
    return done;
  }

 private:
  Limb lo_ = 0, hi_ = 0, top_ = 0;
};

// A sum of up to 2^32 − 1 products of N-limb numbers, unreduced.
template <int N>
struct Accumulator {
  Limb limb[2 * N + 1] = {};

  PL_INLINE void addmul(Element<N> a, Element<N> b) {
    Column column;
    PL_UNROLL
    for (int k = 0; k < 2 * N; k++) {
      column.add(limb[k]);
      PL_UNROLL
      for (int i = 0; i < N; i++)
        if (k - i >= 0 && k - i < N) column.addmul(a[i], b[k - i]);
      limb[k] = column.next();
    }
    limb[2 * N] += column.low();
  }
};

// a += b; returns the carry.
template <int N>
PL_INLINE Limb add_limbs(Element<N> &a, const Element<N> &b) {
  Chain chain;
  a[0] = chain.add_first(a[0], b[0]);
  PL_UNROLL
  for (int i = 1; i < N; i++) a[i] = chain.add(a[i], b[i]);
  return chain.add_last(0, 0);
}

// a −= b, where a has the extra limb `top`; returns what is left of that.
template <int N>
PL_INLINE Limb sub_limbs(Element<N> &a, const Element<N> &b, Limb top = 0) {
  Chain chain;
  a[0] = chain.sub_first(a[0], b[0]);
  PL_UNROLL
  for (int i = 1; i < N; i++) a[i] = chain.sub(a[i], b[i]);
  return chain.sub_last(top, 0);
}

// Passed to kernels by value, so that p is read from the constant bank.
template <int N>
class Field {
 public:
  static constexpr int kLimbs = N;
  using E = Element<N>;

  explicit Field(const pl_field &f) : neg_inverse_(static_cast<Limb>(f.neg_inverse)) {
    memcpy(&p_, f.p, sizeof p_);
    memcpy(&r_squared_, f.r_squared, sizeof r_squared_);
  }

  PL_INLINE E add(E a, E b) const {
    Limb carry = add_limbs(a, b);
    return subtract_once(a, carry);
  }

  // Congruent to a + b and below 2^(32·N), but perhaps not below p: good as a factor only.
  PL_INLINE E add_lazily(E a, E b) const {
    if (add_limbs(a, b)) sub_limbs(a, p_);
    return a;
  }

  PL_INLINE E sub(E a, E b) const {
    if (sub_limbs(a, b)) add_limbs(a, p_);
    return a;
  }

  // acc/R. With factors below 2p, acc < 2^34·p² and so acc/R < p.
  PL_INLINE E reduce(const Accumulator<N> &acc) const { return divide<N + 2>(acc.limb); }

  PL_INLINE E to_montgomery(E a) const {
    Accumulator<N> acc;
    acc.addmul(a, r_squared_);
    return reduce(acc);
  }

  // a·b/2^(32·N), for one product alone: the radix is not R, as no sum needs the headroom.
  //
  // Each limb of b adds a multiple of a, then one of p that clears the low limb. The sum is kept as
  // even + 2^32·odd, so that the products of every other limb of a form one unbroken carry chain.
  PL_INLINE E mul(E a, E b) const {
    Limb sums[2][N + 1] = {};
    PL_UNROLL
    for (int i = 0; i < N; i++) {
      Limb(&even)[N + 1] = sums[i % 2], (&odd)[N + 1] = sums[1 - i % 2];
      // The division by 2^32: the two have changed names, and the new odd part sheds two limbs.
      Chain chain;
      even[0] = chain.add_first(even[0], odd[1]);
      PL_UNROLL
      for (int k = 0; k <= N; k++) odd[k] = k + 2 <= N ? odd[k + 2] : 0;
      PL_UNROLL
      for (int k = 0; k < N; k += 2) chain.mad(odd[k], odd[k + 1], a[k + 1], b[i]);
      odd[N] = chain.add_last(0, 0);
      add_alternate(even, a.limb, b[i]);
      const Limb m = even[0] * neg_inverse_;
      add_alternate(odd, p_.limb + 1, m);
      add_alternate(even, p_.limb, m);
    }
    E low, high;
    memcpy(&low, sums[0], sizeof low);
    memcpy(&high, sums[1] + 1, sizeof high);
    const Limb carry = add_limbs(low, high);
    return subtract_once(low, sums[0][N] + carry);
  }

  PL_INLINE E r_squared() const { return r_squared_; }

  // t/2^32, for t below 2^32·p.
  PL_INLINE E drop_limb(const Limb (&t)[N + 1]) const { return divide<1>(t); }

  // a·factor/2^32
  PL_INLINE E mul_limb(E a, Limb factor) const {
    Limb t[N + 1];
    uint64_t carry = 0;
    PL_UNROLL
    for (int i = 0; i < N; i++) {
      carry += uint64_t{a[i]} * factor;
      t[i] = static_cast<Limb>(carry);
      carry >>= 32;
    }
    t[N] = static_cast<Limb>(carry);
    return drop_limb(t);
  }

  // As pl_field_fold.
  PL_INLINE E fold(const int64_t (&sums)[N], Limb scale) const {
    Limb u[N + 2];
    int64_t carry = 0;
    uint64_t scaled = 0;
    PL_UNROLL
    for (int i = 0; i <= N; i++) {
      // Limb i of 2^31·p, which makes the total positive.
      Limb offset =
          (i < N ? p_[i] << PL_FOLD_BITS : 0) | (i ? p_[i - 1] >> (32 - PL_FOLD_BITS) : 0);
      int64_t sum = i < N ? sums[i] : 0;
      carry += int64_t{static_cast<Limb>(sum)} + offset;
      scaled += uint64_t{static_cast<Limb>(carry)} * scale;
      u[i] = static_cast<Limb>(scaled);
      carry = (carry >> 32) + (sum >> 32);
      scaled >>= 32;
    }
    u[N + 1] = static_cast<Limb>(scaled);
    return divide<2>(u);
  }

 private:
  // sum += factor·Σ limbs[k]·2^(32·k), over the even k below N.
  PL_INLINE static void add_alternate(Limb (&sum)[N + 1], const Limb *limbs, Limb factor) {
    Chain chain;
    chain.mad_first(sum[0], sum[1], limbs[0], factor);
    PL_UNROLL
    for (int k = 2; k < N; k += 2) chain.mad(sum[k], sum[k + 1], limbs[k], factor);
    sum[N] = chain.add_last(sum[N], 0);
  }

  // t mod p, for t = a + top·2^(32·N) below 2p.
  PL_INLINE E subtract_once(E a, Limb top) const {
    E less = a;
    bool below = sub_limbs(less, p_, top);
    PL_UNROLL
    for (int i = 0; i < N; i++) a[i] = below ? a[i] : less[i];
    return a;
  }

  // Montgomery's reduction: t/2^(32·kSteps) mod p, for t below 2^(32·kSteps)·p.
  template <int kSteps, int kLength>
  PL_INLINE E divide(const Limb (&t)[kLength]) const {
    Limb m[kSteps];
    E quotient;
    Column column;
    PL_UNROLL
    for (int k = 0; k < kSteps + N; k++) {
      if (k < kLength) column.add(t[k]);
      PL_UNROLL
      for (int i = 0; i < kSteps; i++)
        if (i < k && k - i < N) column.addmul(m[i], p_[k - i]);
      if (k < kSteps) {
        m[k] = column.low() * neg_inverse_;
        column.addmul(m[k], p_[0]);
        column.next();
      } else {
        quotient[k - kSteps] = column.next();
      }
    }
    return subtract_once(quotient, column.low());
  }

  E p_, r_squared_;
  Limb neg_inverse_;
};

// Calls body(Field<N>) for the N of this field.
template <int N = 4, typename Body>
void with_field(const pl_field *f, Body body) {
  if constexpr (N < PL_MAX_LIMBS)
    if (2 * f->words > N) return with_field<N + 4>(f, body);
  body(Field<N>(*f));
}

// The elements that start at `words`.
template <int N>
Element<N> *elements(const Field<N> &, pl_word *words) {
  return reinterpret_cast<Element<N> *>(words);
}

// For CUB's reductions.
template <int N>
struct Add {
  const Field<N> &field;
  PL_INLINE Element<N> operator()(Element<N> a, Element<N> b) const { return field.add(a, b); }
};

}  // namespace pl

#endif
