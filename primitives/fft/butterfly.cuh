// Complex numbers, and transforms of a few of them in registers. A C++ compiler can build this too.
#ifndef PL_PRIMITIVES_FFT_BUTTERFLY_CUH
#define PL_PRIMITIVES_FFT_BUTTERFLY_CUH

#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define PL_FFT_INLINE __device__ __forceinline__
#else
#define PL_FFT_INLINE inline
#endif

namespace pl::fft {

template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re, im;

  PL_FFT_INLINE Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  PL_FFT_INLINE Complex operator-(Complex z) const { return {re - z.re, im - z.im}; }
  PL_FFT_INLINE Complex operator*(Real x) const { return {re * x, im * x}; }
  PL_FFT_INLINE Complex operator*(Complex z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  PL_FFT_INLINE Complex conjugate() const { return {re, -im}; }
  PL_FFT_INLINE Complex conjugate_if(bool wanted) const { return {re, wanted ? -im : im}; }
  PL_FFT_INLINE Complex over_i() const { return {im, -re}; }
};

template <typename Body, unsigned... I>
PL_FFT_INLINE void unroll([[maybe_unused]] Body body, std::integer_sequence<unsigned, I...>) {
  (body(std::integral_constant<unsigned, I>{}), ...);
}

// Calls `body` with each of 0 to N − 1, as a constant.
template <unsigned N, typename Body>
PL_FFT_INLINE void unroll(Body body) {
  unroll(body, std::make_integer_sequence<unsigned, N>{});
}

// cos(2πk/n) by its series, for the compiler to evaluate.
constexpr long double cosine(unsigned k, unsigned n) {
  k %= n;
  long double x = 6.283185307179586476925286766559L * (2 * k > n ? n - k : k) / n, sum = 1;
  for (unsigned i = 40; i; i -= 2) sum = 1 - sum * x * x / (i * (i - 1));
  return sum;
}

template <typename Real, unsigned K, unsigned N>
constexpr Real kCos = static_cast<Real>(cosine(K, N));
template <typename Real, unsigned K, unsigned N>
constexpr Real kSin = kCos<Real, 4 * K + 3 * N, 4 * N>;

// z · exp(−2πi·K/N)
template <unsigned K, unsigned N, typename Real>
PL_FFT_INLINE Complex<Real> rotate(Complex<Real> z) {
  if constexpr (K == 0)
    return z;
  else if constexpr (4 * K == N)
    return z.over_i();
  else
    return z * Complex<Real>{kCos<Real, K, N>, -kSin<Real, K, N>};
}

// Outputs k and R − k share their products with the sums and differences of inputs n and R − n.
template <unsigned R, typename Real>
PL_FFT_INLINE void odd_butterfly(Complex<Real> (&v)[R]) {
  constexpr unsigned kHalf = R / 2;
  Complex<Real> first = v[0], sum[kHalf], difference[kHalf];
  unroll<kHalf>([&](auto n) {
    sum[n.value] = v[n.value + 1] + v[R - 1 - n.value];
    difference[n.value] = v[n.value + 1] - v[R - 1 - n.value];
    v[0] = v[0] + sum[n.value];
  });
  unroll<kHalf>([&](auto i) {
    constexpr unsigned k = decltype(i)::value + 1;
    Complex<Real> even = first, odd = difference[0] * kSin<Real, k, R>;
    unroll<kHalf>([&](auto j) {
      constexpr unsigned n = decltype(j)::value;
      even = even + sum[n] * kCos<Real, (n + 1) * k, R>;
      if constexpr (n > 0) odd = odd + difference[n] * kSin<Real, (n + 1) * k, R>;
    });
    v[k] = even + odd.over_i();
    v[R - k] = even - odd.over_i();
  });
}

template <unsigned R, typename Real>
PL_FFT_INLINE void butterfly(Complex<Real> (&v)[R]);

// Cooley and Tukey's split; or for coprime factors Good's, which needs no rotations.
template <unsigned A, unsigned B, typename Real>
PL_FFT_INLINE void split_butterfly(Complex<Real> (&v)[A * B]) {
  constexpr bool kCoprime = A % B != 0 && B % A != 0;
  Complex<Real> rows[A][B];
  unroll<B>([&](auto j) {
    constexpr unsigned b = decltype(j)::value;
    Complex<Real> column[A];
    unroll<A>(
        [&](auto a) { column[a.value] = v[(B * a.value + (kCoprime ? A : 1) * b) % (A * B)]; });
    butterfly(column);
    unroll<A>([&](auto i) {
      constexpr unsigned a = decltype(i)::value;
      rows[a][b] = rotate < kCoprime ? 0 : a * b, A * B > (column[a]);
    });
  });
  unroll<A>([&](auto a) { butterfly(rows[a.value]); });
  unroll<A * B>(
      [&](auto k) { v[k.value] = rows[k.value % A][kCoprime ? k.value % B : k.value / A]; });
}

// The forward transform of one of the radices, in place and in order.
template <unsigned R, typename Real>
PL_FFT_INLINE void butterfly(Complex<Real> (&v)[R]) {
  constexpr unsigned kFactor = R % 4 == 0 && R > 4 ? 4
                               : R % 2 == 0        ? 2
                               : R % 3 == 0        ? 3
                               : R % 5 == 0        ? 5
                                                   : R;
  if constexpr (kFactor < R) {
    split_butterfly<kFactor, R / kFactor>(v);
  } else if constexpr (R > 2) {
    odd_butterfly(v);
  } else if constexpr (R == 2) {
    Complex<Real> first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
  }
}

}  // namespace pl::fft

#endif
