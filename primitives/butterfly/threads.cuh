// Thread blocks of any size: their launch, their shared memory, and shuffles. The butterfly kernels
// use little else of CUDA beyond its keywords, so the tests can emulate it on the host.
#ifndef PL_PRIMITIVES_BUTTERFLY_THREADS_CUH
#define PL_PRIMITIVES_BUTTERFLY_THREADS_CUH

#include <cstring>

#include "base/cuda.cuh"

namespace pl::butterfly {

struct Grid {
  size_t blocks;
  unsigned threads;
  size_t shared_bytes;
};

template <typename... Parameters, typename... Arguments>
void launch_blocks(pl_device *device, void (*kernel)(Parameters...), Grid grid, Arguments... args) {
  constexpr size_t kSharedUnasked = 48 << 10;
  if (device->err->status) return;
  if (grid.shared_bytes > kSharedUnasked)
    check(device, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(device->shared_bytes)));
  kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.shared_bytes, stream(device)>>>(
      args...);
  check(device, cudaGetLastError());
}

template <typename T>
__device__ T *shared_memory() {
  extern __shared__ uint4 block_memory[];
  return reinterpret_cast<T *>(block_memory);
}

__device__ inline void prefetch_to_l2(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// x, hidden from the optimizer: what is made from it is neither merged with x's terms nor kept.
template <typename T>
__device__ T opaque(T x) {
  if constexpr (sizeof x == 4)
    asm volatile("" : "+r"(x));
  else
    asm volatile("" : "+l"(x));
  return x;
}

// The x of the lane whose number is this one's ^ distance. The whole warp calls it.
template <typename T>
__device__ T shuffle(T x, unsigned distance) {
  uint32_t words[sizeof x / 4];
  memcpy(words, &x, sizeof x);
#pragma unroll
  for (uint32_t &word : words) word = __shfl_xor_sync(~0U, word, static_cast<int>(distance));
  memcpy(&x, words, sizeof x);
  return x;
}

}  // namespace pl::butterfly

#endif
