// Takes the place of primitives/butterfly/threads.cuh, so that the butterflies' CUDA files compile
// as C++ and their kernels run on the host. Every thread is a coroutine.
#ifndef PL_TESTS_PRIMITIVES_EMULATOR_CUH
#define PL_TESTS_PRIMITIVES_EMULATOR_CUH
#define PL_PRIMITIVES_BUTTERFLY_THREADS_CUH

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>

extern "C" {
#include "base/device.h"
}

// These keep the emulated code apart from the real, in a program that has both.
#define butterfly emulated
#define pl_walsh_gpu emulated_walsh
#define pl_signs_gpu emulated_signs
#define pl_distances_gpu emulated_distances
#define pl_modular_gpu emulated_modular
#define pl_products_gpu emulated_products
#define pl_network_gpu emulated_network
#define pl_ends_gpu emulated_ends

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#define __global__
#define __device__
#define __launch_bounds__(...)

namespace pl::emulated {

void __syncthreads();
uint32_t __brev(uint32_t x);
inline uint32_t __umulhi(uint64_t a, uint32_t b) { return static_cast<uint32_t>(a * b >> 32); }
inline float __fmul_rn(float a, float b) { return a * b; }
// NOLINTEND(bugprone-reserved-identifier)

template <typename T>
T min(T a, T b) {
  return std::min(a, b);
}

template <typename T>
T max(T a, T b) {
  return std::max(a, b);
}

constexpr unsigned kWarp = 32;

struct Dimension {
  unsigned x;
};
extern Dimension threadIdx, blockIdx, blockDim;

struct Grid {
  size_t blocks;
  unsigned threads;
  size_t shared_bytes;
};

void run_grid(pl_device *device, Grid grid, const std::function<void()> &kernel);
void *block_memory();
void swap_with_lane(void *x, size_t bytes, unsigned distance);

template <typename... Parameters, typename... Arguments>
void launch_blocks(pl_device *device, void (*kernel)(Parameters...), Grid grid, Arguments... args) {
  run_grid(device, grid, [&] { kernel(args...); });
}

template <typename T>
T *shared_memory() {
  return static_cast<T *>(block_memory());
}

inline void prefetch_to_l2(const void * /*address*/) {}

template <typename T>
T opaque(T x) {
  return x;
}

template <typename T>
T shuffle(T x, unsigned distance) {
  swap_with_lane(&x, sizeof x, distance);
  return x;
}

}  // namespace pl::emulated

#endif
