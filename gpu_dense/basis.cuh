// A residue number system of 16-bit primes, wide enough for a dot product of N-limb numbers.
//
// With M the product of the primes, a number x below M/4 is Σ yᵢ·M/mᵢ − q·M, where yᵢ is the
// residue of x·(M/mᵢ)⁻¹ and q is the integer nearest to Σ yᵢ/mᵢ. That identity is taken mod p.
#ifndef PL_GPU_DENSE_BASIS_CUH
#define PL_GPU_DENSE_BASIS_CUH

#include "base/cuda.cuh"
#include "field/element.cuh"

namespace pl {

// Each of the primes has over 15.96 bits, so M > 2^(64·N + 26): room for 2^24 products.
template <int N>
constexpr int kModuli = 4 * N + 2;

// The largest primes below 2^16.
struct SmallPrimes {
  uint16_t at[kModuli<PL_MAX_LIMBS>] = {};

  constexpr SmallPrimes() {
    for (unsigned n = UINT16_MAX, found = 0; found < PL_LENGTH(at); n -= 2) {
      unsigned divisor = 3;
      while (divisor * divisor <= n && n % divisor) divisor += 2;
      if (divisor * divisor > n) at[found++] = n;
    }
  }
};

struct alignas(16) Modulus {
  uint32_t m;
  uint32_t reciprocal;   // ⌊2^32/m⌋
  uint32_t neg_inverse;  // −1/m mod 2^32
  uint32_t twist;        // (M/m)⁻¹ mod m

  __device__ uint32_t reduce(uint32_t x) const {
    x -= __umulhi(x, reciprocal) * m;
    return min(x, x - m);
  }

  // x/2^32 mod m, for x below 2^63.
  __device__ uint32_t drop_limb(uint64_t x) const {
    return reduce((x + uint64_t{static_cast<uint32_t>(x) * neg_inverse} * m) >> 32);
  }

  __device__ uint32_t invert(uint32_t x) const {
    uint32_t power = 1;
    for (uint32_t exponent = m - 2; exponent; exponent /= 2, x = reduce(x * x))
      if (exponent % 2) power = reduce(power * x);
    return power;
  }
};

template <int N>
struct Basis {
  Modulus modulus[kModuli<N>];
  Element<N> place[kModuli<N>];       // place[i][l] = 2^(32·l + 32) mod mᵢ
  Element<N> weight[kModuli<N> + 1];  // 2^64·M/mᵢ mod p, and last −2^64·M mod p

  __device__ uint32_t residue(const Element<N> &x, int i) const {
    Element<N> factor = place[i];
    uint64_t sum = 0;
#pragma unroll
    for (int l = 0; l < N; l++) sum += uint64_t{x[l]} * factor[l];
    return Modulus(modulus[i]).drop_limb(sum);
  }

  // x mod p, given each yᵢ at y[i·stride].
  __device__ Element<N> combine(const Field<N> &field, const uint16_t *y, size_t stride) const {
    int64_t sums[N] = {};
    auto add = [&](uint32_t digit, Element<N> factor) {
#pragma unroll
      for (int l = 0; l < N; l++) sums[l] += uint64_t{digit} * factor[l];
    };
    uint64_t q = uint64_t{1} << 31;  // in units of 2^-32; the reciprocals lose under 2^-8 in all
#pragma unroll 6
    for (int i = 0; i < kModuli<N>; i++) {
      uint32_t digit = y[i * stride];
      add(digit, weight[i]);
      q += uint64_t{digit} * modulus[i].reciprocal;
    }
    add(q >> 32, weight[kModuli<N>]);
    return field.fold(sums, 1);
  }
};

// A thread for each weight.
template <int N>
__global__ void __launch_bounds__(kThreads)
    fill_basis(Field<N> field, const __grid_constant__ SmallPrimes primes, Basis<N> *basis) {
  int i = thread_index();
  if (i > kModuli<N>) return;
  auto other = [&](int j) -> uint32_t { return j == i || j >= kModuli<N> ? 1 : primes.at[j]; };

  // R² is 2^(32·(2N + 4)), and 2N + 2 steps leave 2^64 of it.
  Element<N> weight = field.r_squared();
#pragma unroll 1
  for (int j = 0; j < 2 * N + 2; j++)
    weight = field.mul_limb(weight, other(2 * j) * other(2 * j + 1));
  basis->weight[i] = i < kModuli<N> ? weight : field.sub({}, weight);
  if (i == kModuli<N>) return;

  uint32_t m = primes.at[i], inverse = m, cofactor = 1;
  for (int bits = 3; bits < 32; bits *= 2) inverse *= 2 - m * inverse;
  Modulus modulus = {m, UINT32_MAX / m, -inverse, 0};
#pragma unroll 1
  for (int j = 0; j < kModuli<N>; j++) cofactor = modulus.reduce(cofactor * other(j));
  modulus.twist = modulus.invert(cofactor);
  basis->modulus[i] = modulus;

  uint32_t radix = modulus.reduce(-m), place = 1;
#pragma unroll 1
  for (int l = 0; l < N; l++) basis->place[i][l] = place = modulus.reduce(place * radix);
}

}  // namespace pl

#endif
