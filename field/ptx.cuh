// The carry flag in PTX, beside an emulation of it for the host. Everything built
// on this compiles as plain C++ too, so the kernels' arithmetic is tested where there is no GPU.
#ifndef PL_FIELD_PTX_CUH
#define PL_FIELD_PTX_CUH

#include <cstdint>

#ifdef __CUDACC__
#define PL_INLINE __host__ __device__ __forceinline__
#else
#define PL_INLINE inline
#endif

#ifdef __CUDA_ARCH__
#define PL_UNROLL _Pragma("unroll")
#else
#define PL_UNROLL
#endif

namespace pl {

using Limb = uint32_t;

// One chain of additions or of subtractions, from the low limb up. The hardware has a single flag,
// so a chain must end before the next one starts.
class Chain {
 public:
#ifdef __CUDA_ARCH__
#define PL_PTX(instruction)                                                \
  Limb r;                                                                  \
  asm volatile(instruction ".u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); \
  return r

  PL_INLINE Limb add_first(Limb a, Limb b) { PL_PTX("add.cc"); }
  PL_INLINE Limb add(Limb a, Limb b) { PL_PTX("addc.cc"); }
  PL_INLINE Limb add_last(Limb a, Limb b) { PL_PTX("addc"); }
  PL_INLINE Limb sub_first(Limb a, Limb b) { PL_PTX("sub.cc"); }
  PL_INLINE Limb sub(Limb a, Limb b) { PL_PTX("subc.cc"); }
  PL_INLINE Limb sub_last(Limb a, Limb b) { PL_PTX("subc"); }
#undef PL_PTX

  // (hi, lo) += a·b. The pair compiles to one IMAD.WIDE with a carry out.
  PL_INLINE void mad_first(Limb &lo, Limb &hi, Limb a, Limb b) {
    asm volatile("mad.lo.cc.u32 %0, %2, %3, %0;\n\tmadc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+&r"(lo), "+r"(hi)
                 : "r"(a), "r"(b));
  }

  // The same with a carry in, which makes it IMAD.WIDE.X.
  PL_INLINE void mad(Limb &lo, Limb &hi, Limb a, Limb b) {
    asm volatile("madc.lo.cc.u32 %0, %2, %3, %0;\n\tmadc.hi.cc.u32 %1, %2, %3, %1;"
                 : "+&r"(lo), "+r"(hi)
                 : "r"(a), "r"(b));
  }
#else
  PL_INLINE Limb add_first(Limb a, Limb b) { return keep(uint64_t{a} + b); }
  PL_INLINE Limb add(Limb a, Limb b) { return keep(uint64_t{a} + b + flag_); }
  PL_INLINE Limb add_last(Limb a, Limb b) { return a + b + flag_; }
  PL_INLINE Limb sub_first(Limb a, Limb b) { return keep(uint64_t{a} - b); }
  PL_INLINE Limb sub(Limb a, Limb b) { return keep(uint64_t{a} - b - flag_); }
  PL_INLINE Limb sub_last(Limb a, Limb b) { return a - b - flag_; }

  PL_INLINE void mad_first(Limb &lo, Limb &hi, Limb a, Limb b) {
    flag_ = 0;
    mad(lo, hi, a, b);
  }

  PL_INLINE void mad(Limb &lo, Limb &hi, Limb a, Limb b) {
    uint64_t product = uint64_t{a} * b;
    lo = add(lo, static_cast<Limb>(product));
    hi = add(hi, static_cast<Limb>(product >> 32));
  }

 private:
  PL_INLINE Limb keep(uint64_t result) {
    flag_ = static_cast<Limb>(result >> 32) & 1;
    return static_cast<Limb>(result);
  }

  Limb flag_ = 0;
#endif
};

}  // namespace pl

#endif
