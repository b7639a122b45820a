// Arithmetic mod p by a whole warp, with a limb in each lane and the width a run-time value.
//
// The few reductions before and after a product on tensor cores are a matter of latency: a thread
// takes N² steps over one, and a warp takes N.
#ifndef PL_GPU_DENSE_WARP_FIELD_CUH
#define PL_GPU_DENSE_WARP_FIELD_CUH

#include "base/cuda.cuh"
#include "field/element.cuh"

namespace pl {

static_assert(PL_MAX_LIMBS <= kWarp);

// The shuffle shows the compiler that all lanes agree, so branches on this do not diverge.
__device__ inline unsigned warp_index() {
  return blockIdx.x * (kThreads / kWarp) + __shfl_sync(~0u, threadIdx.x / kWarp, 0);
}

// Every lane calls each function. Lanes past the last limb hold zeros.
class WarpField {
 public:
  // A kernel takes these as __grid_constant__, since its lanes index them.
  struct Constants {
    unsigned limbs;
    Limb neg_inverse;
    uint2 p_and_r_squared[kWarp] = {};

    explicit Constants(const pl_field &f)
        : limbs(2 * f.words), neg_inverse(static_cast<Limb>(f.neg_inverse)) {
      for (size_t i = 0; i < limbs; i++)
        p_and_r_squared[i] = {pl_limb(f.p, i), pl_limb(f.r_squared, i)};
    }
  };

  // The constant bank serves one address at a time. So idle lanes share one, and the shuffles keep
  // the compiler from loading again at each use.
  __device__ explicit WarpField(const Constants &c) : limbs_(c.limbs), neg_inverse_(c.neg_inverse) {
    uint2 own = c.p_and_r_squared[min(lane(), limbs_)];
    p_ = __shfl_sync(kAll, own.x, lane());
    r_squared_ = __shfl_sync(kAll, own.y, lane());
  }

  __device__ static unsigned lane() { return threadIdx.x % kWarp; }
  __device__ unsigned limbs() const { return limbs_; }

  // R² is 2^(32·steps(limbs)).
  PL_INLINE static constexpr unsigned steps(unsigned limbs) { return 2 * limbs + 4; }

  // x·2^(32·shift) mod p. next(i) gives every lane limb i of x, for i = 0, 1, … in turn, up to
  // steps(limbs()) − shift limbs.
  template <typename Next>
  __device__ Limb reduce(Next next, unsigned shift) const {
    uint64_t sum = 0;
#pragma unroll 4
    for (unsigned i = 0; i < steps(limbs_) - shift; i++) sum = step(sum, r_squared_, next(i));
    return settle(sum);
  }

  // As Field::mul_limb.
  __device__ Limb mul_limb(Limb a, Limb factor) const { return settle(step(0, a, factor)); }

 private:
  static constexpr unsigned kAll = ~0u;

  // (sum + a·b)/2^32 mod p. Each lane keeps its own carries, in the high half of its sum.
  __device__ uint64_t step(uint64_t sum, Limb a, Limb b) const {
    uint64_t x = uint64_t{a} * b + static_cast<Limb>(sum);
    Limb m = __shfl_sync(kAll, static_cast<Limb>(x) * neg_inverse_, 0);
    uint64_t y = uint64_t{m} * p_ + static_cast<Limb>(x);
    // Lane 0 now has zero, which is what the last lane needs.
    return (sum >> 32) + (x >> 32) + (y >> 32) +
           __shfl_sync(kAll, static_cast<Limb>(y), lane() + 1);
  }

  // Bit i is the carry into lane i, given the lanes that make one and those that pass one on.
  __device__ static uint64_t carries(bool makes, bool passes) {
    uint64_t passing = __ballot_sync(kAll, passes);
    return (2 * uint64_t{__ballot_sync(kAll, makes)} + passing) ^ passing;
  }

  // sum mod p, for a sum below 2p.
  __device__ Limb settle(uint64_t sum) const {
    Limb high = __shfl_sync(kAll, static_cast<Limb>(sum >> 32), lane() - 1);
    Limb from_below = lane() ? high : 0, x = static_cast<Limb>(sum) + from_below;
    uint64_t carry = carries(x < from_below, x == UINT32_MAX);
    x += carry >> lane() & 1;
    bool overflows = __shfl_sync(kAll, high, 0) | carry >> kWarp;  // lane 0 got the last lane's
    uint64_t borrow = carries(x < p_, x == p_);
    return borrow >> kWarp && !overflows ? x : x - p_ - (borrow >> lane() & 1);
  }

  unsigned limbs_;
  Limb neg_inverse_, p_, r_squared_;
};

}  // namespace pl

#endif
