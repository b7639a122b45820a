// The kernels' view of a plan's tables, and the arithmetic that goes with them.
#ifndef PL_PRIMITIVES_FFT_LOOKUP_CUH
#define PL_PRIMITIVES_FFT_LOOKUP_CUH

#include "primitives/fft/butterfly.cuh"

extern "C" {
#include "primitives/fft/pass.h"
}

namespace pl::fft {

template <typename Real>
PL_FFT_INLINE Complex<Real> look_up(const void *table, uint32_t index) {
  return static_cast<const Complex<Real> *>(table)[index];
}

template <typename Real>
PL_FFT_INLINE Complex<Real> root(const pl_fft_roots &roots, uint32_t power) {
  Complex<Real> low = look_up<Real>(roots.low, power & ((1U << roots.low_bits) - 1));
  return roots.high ? low * look_up<Real>(roots.high, power >> roots.low_bits) : low;
}

// Multiplies v[k] by w^k, for the root w of that column.
template <unsigned R, typename Real>
PL_FFT_INLINE void twiddle(Complex<Real> (&v)[R], const pl_fft_twiddles &twiddles,
                           uint32_t column) {
  Complex<Real> w[R];
  unroll<R>([&](auto i) {
    constexpr unsigned k = decltype(i)::value;
    if constexpr (k > 4 && k % 4 != 0)
      w[k] = w[k % 4] * w[k - k % 4];
    else if constexpr (k > 0)
      w[k] = look_up<Real>(twiddles.table, pl_fft_twiddle_row(k) * twiddles.columns + column);
    if constexpr (k > 0) v[k] = v[k] * w[k];
  });
}

// Entries k and length − k of a line.
template <typename Real>
struct Pair {
  Complex<Real> low, high;

  // From the spectrum of reals taken in pairs to twice that of the reals; or, between conjugates,
  // the way back. `w` is exp(−πi·k/length).
  PL_FFT_INLINE Pair mixed(Complex<Real> w) const {
    Complex<Real> even = low + high.conjugate(), odd = (low - high.conjugate()).over_i() * w;
    return {even + odd, (even - odd).conjugate()};
  }

  PL_FFT_INLINE Pair untangled(Complex<Real> w) const {
    Pair twice = mixed(w);
    return {twice.low * Real{0.5}, twice.high * Real{0.5}};
  }

  // The result is conjugated, for an inverse transform. The spectrum's two ends are real.
  PL_FFT_INLINE Pair tangled(Complex<Real> w, bool inside) const {
    return Pair{{low.re, inside ? -low.im : 0}, {high.re, inside ? -high.im : 0}}.mixed(w);
  }
};

// One pair of a pass that has no stages.
template <typename Real>
PL_FFT_INLINE void convert_pair(const pl_fft_pass &pass, uint32_t n) {
  pl_fft_item item = pl_fft_deal(pass.in.order, n);
  if (item.line >= pass.lines) return;
  auto *from = static_cast<const Complex<Real> *>(pass.from) + item.line * pass.in.outer_stride;
  auto *to = static_cast<Complex<Real> *>(pass.to) + item.line * pass.out.outer_stride;
  uint32_t k = item.index, mirror = pass.tile.length - k;
  bool tangles = pass.in.format == PL_FFT_AS_PAIRED;
  Complex<Real> w = root<Real>(tangles ? pass.in.roots : pass.out.roots, k);
  Pair<Real> pair = {from[k], from[k || tangles ? mirror : 0]};
  pair = tangles ? pair.tangled(w, k > 0) : pair.untangled(w);
  to[k] = pair.low;
  if (k || !tangles) to[mirror] = pair.high;
}

}  // namespace pl::fft

#endif
