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

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * kThreads + threadIdx.x; }

}  // namespace pl

#endif
