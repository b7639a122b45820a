// The PTX that feeds and drives the tensor cores. Shared memory is named by 32-bit addresses.
#ifndef PL_GPU_DENSE_MMA_CUH
#define PL_GPU_DENSE_MMA_CUH

#include <cstdint>

// Before Ampere these instructions are missing, and has_tensor_cores keeps their kernels unused.
#if __CUDA_ARCH__ >= 800
#define PL_AMPERE_PTX(...) asm volatile(__VA_ARGS__)
#else
#define PL_AMPERE_PTX(...) __trap()
#endif

namespace pl {

constexpr unsigned kChunk = 16;     // bytes in one copy, and in a row of what ldmatrix loads
constexpr unsigned kLine = 128;     // bytes in a row of a tile: once across the banks
constexpr unsigned kMmaDepth = 32;  // terms that one instruction adds to each sum
constexpr unsigned kChunksPerLine = kLine / kChunk;

// A signed 32-bit sum holds this many products of bytes.
constexpr unsigned kMostByteTerms = 1 << 15;

__device__ inline uint32_t shared_address(const void *pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Where a chunk lies in a tile. The same chunk of eight successive lines covers all banks; this is
// also the layout that wgmma calls the 128-byte swizzle.
__device__ inline uint32_t swizzled(unsigned line, unsigned chunk) {
  return line * kLine + (chunk ^ line % kChunksPerLine) * kChunk;
}

// Starts copying a chunk to shared memory; or zeros, and then `from` is not read.
__device__ inline void copy_chunk(uint32_t to, const void *from, bool present) {
  PL_AMPERE_PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                "r"(present ? kChunk : 0)
                : "memory");
}

__device__ inline void end_copy_group() { PL_AMPERE_PTX("cp.async.commit_group;" ::: "memory"); }

// Waits for all of this thread's groups of copies but the newest kPending.
template <int kPending>
__device__ inline void await_copies() {
  PL_AMPERE_PTX("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

__device__ inline void prefetch(const void *global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// Four 8 × 8 matrices of byte pairs. Lane i names row i % 8 of matrix i / 8.
__device__ inline void load_matrices(uint32_t (&m)[4], uint32_t row) {
  PL_AMPERE_PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                : "r"(row)
                : "memory");
}

__device__ inline void load_matrices_transposed(uint32_t (&m)[4], uint32_t row) {
  PL_AMPERE_PTX("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                : "r"(row)
                : "memory");
}

// A warp's 16 × 8 sums += a·b. Lane 4g + t has columns 2t and 2t + 1 of row g, then of row g + 8.
__device__ inline void mma(uint32_t (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  PL_AMPERE_PTX("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
                : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define PL_WGMMA

// Lets wgmma see what this thread has copied to shared memory.
__device__ inline void publish_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline uint64_t wgmma_operand(uint32_t tile) {
  constexpr uint64_t kSwizzle128 = 1, kEightLines = 8 * kLine / kChunk;
  return kSwizzle128 << 62 | kEightLines << 32 | 1 << 16 | tile / kChunk % (1 << 14);
}

__device__ inline void begin_wgmmas() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void end_wgmmas() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define PL_FOUR(i) "+r"(sums[i][0]), "+r"(sums[i][1]), "+r"(sums[i][2]), "+r"(sums[i][3])
#define PL_SIXTEEN(i) PL_FOUR(i), PL_FOUR(i + 1), PL_FOUR(i + 2), PL_FOUR(i + 3)
#define PL_SUMS PL_SIXTEEN(0), PL_SIXTEEN(4), PL_SIXTEEN(8), PL_SIXTEEN(12)

// Starts four warps' 64 × 128 sums += a·bᵀ. Each warp has 16 rows, laid out as for mma.
__device__ inline void wgmma(uint32_t (&sums)[16][4], uint32_t a, uint32_t b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k32.s32.u8.u8 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
      "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
      "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
      "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "%64, %65, 1;"
      : PL_SUMS
      : "l"(wgmma_operand(a)), "l"(wgmma_operand(b)));
}

// Naming the sums keeps the compiler from reading them any earlier.
__device__ inline void await_wgmmas(uint32_t (&sums)[16][4]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : PL_SUMS::"memory");
}

#undef PL_SUMS
#undef PL_SIXTEEN
#undef PL_FOUR
#endif

}  // namespace pl

#undef PL_AMPERE_PTX

#endif
