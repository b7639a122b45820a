#include "base/cuda.cuh"

extern "C" {
#include "examples/trial-division/divide.h"
}

namespace {

constexpr unsigned kTurnsBetweenLooks = 16;

// The threads sweep the candidates together, and stop once they are past a known factor.
__global__ void search(uint32_t *best, uint64_t n, uint32_t limit) {
  uint32_t stride = gridDim.x * blockDim.x, turn = pl::thread_index();
  while (candidate(turn, 0) <= min(limit, __ldcv(best)))
    for (unsigned i = 0; i < kTurnsBetweenLooks; i++, turn += stride) {
#pragma unroll
      for (unsigned spoke = 0; spoke < SPOKES; spoke++)
        if (divides(candidate(turn, spoke), n) && candidate(turn, spoke) <= limit)
          atomicMin(best, static_cast<uint32_t>(candidate(turn, spoke)));
    }
}

}  // namespace

uint32_t search_gpu(pl_device *device, uint64_t n, uint32_t limit) {
  uint32_t factor = NO_FACTOR;
  auto *best = static_cast<uint32_t *>(pl_device_scratch(device, sizeof factor));
  pl_device_copy(device, best, &factor, sizeof factor);
  pl::launch(device, search, pl_min(device->resident_threads, limit / WHEEL + 1), best, n, limit);
  pl_device_copy(device, &factor, best, sizeof factor);
  pl_device_wait(device);
  return factor;
}
