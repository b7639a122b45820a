// What every CUDA file shares: error capture and kernel launches on a device's stream.
#ifndef PL_BASE_CUDA_CUH
#define PL_BASE_CUDA_CUH

#include <cuda_runtime.h>

#include <cstdint>

extern "C" {
#include "base/device.h"
#include "base/util.h"
}

namespace pl {

constexpr unsigned kWarp = 32;
constexpr unsigned kThreads = 128;  // in every thread block

// Records a CUDA failure on the device. True if there was none.
bool check(pl_device *device, cudaError_t code);

inline cudaStream_t stream(const pl_device *device) {
  return static_cast<cudaStream_t>(device->stream);
}

// Queues `kernel` on a grid of thread blocks; an empty grid is no work.
template <typename... Parameters, typename... Arguments>
void launch_grid(pl_device *device, void (*kernel)(Parameters...), dim3 grid, Arguments... args) {
  if (device->err->status || !grid.x || !grid.y) return;
  kernel<<<grid, kThreads, 0, stream(device)>>>(args...);
  check(device, cudaGetLastError());
}

// Queues `kernel` on at least `threads` threads.
template <typename... Parameters, typename... Arguments>
void launch(pl_device *device, void (*kernel)(Parameters...), size_t threads, Arguments... args) {
  launch_grid(device, kernel, static_cast<unsigned>(pl_ceil_div(threads, kThreads)), args...);
}

// Asks that `kernel` run with this percentage of L1 set aside as shared memory.
template <typename Kernel>
void prefer_shared(pl_device *device, Kernel kernel, int percent) {
  check(device,
        cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
}

// A device for work that runs beside the main stream, and takes precedence over it. That work
// starts after all that is queued, and what is queued after the branch has ended waits for it. It
// has no scratch. Two branches can be open at a time.
class Branch {
 public:
  explicit Branch(pl_device *trunk);
  Branch(const Branch &) = delete;
  ~Branch();
  pl_device *device() { return &device_; }

 private:
  pl_device *trunk_;
  pl_device device_;
};

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * kThreads + threadIdx.x; }

// Swaps `high` of the lane without that bit in its number with `low` of the lane with it.
template <typename T>
__device__ void swap_across(unsigned bit, T &low, T &high) {
  bool upper = threadIdx.x & bit;
  T received = __shfl_xor_sync(~0U, upper ? low : high, bit);
  low = upper ? received : low;
  high = upper ? high : received;
}

}  // namespace pl

#endif
