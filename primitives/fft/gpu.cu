// The kernels of a pass.
#include "base/cuda.cuh"
#include "primitives/fft/tile.cuh"

namespace pl::fft {
namespace {

struct ThreadBlock {
  uint32_t index;

  template <typename Body>
  PL_FFT_INLINE void each(uint32_t count, Body body) const {
#pragma unroll 1
    for (uint32_t n = threadIdx.x; n < count; n += blockDim.x) body(n);
  }

  PL_FFT_INLINE void barrier() const { __syncthreads(); }

  PL_FFT_INLINE void prefetch(const void *at) const { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

  // The whole 16-byte units of a range, where the GPU can do that in one instruction.
  PL_FFT_INLINE void prefetch([[maybe_unused]] const char *from, [[maybe_unused]] uint32_t bytes) const {
#if __CUDA_ARCH__ >= 900
    uint32_t skipped = -reinterpret_cast<uintptr_t>(from) % 16;
    if (threadIdx.x == 0 && bytes >= skipped + 16)
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from + skipped), "r"((bytes - skipped) / 16 * 16));
#endif
  }
};

template <typename Real>
constexpr int kMostThreads = sizeof(Real) == sizeof(float) ? PL_FFT_THREADS_SINGLE : PL_FFT_THREADS_DOUBLE;

template <typename Real>
__global__ void __launch_bounds__(kMostThreads<Real>, 1) transform_tiles(const __grid_constant__ pl_fft_pass pass) {
  extern __shared__ double2 tile[];
  Tile<Real, ThreadBlock>{{pass, {blockIdx.x}, reinterpret_cast<Complex<Real> *>(tile)}}.transform();
}

template <typename Real>
__global__ void convert_pairs(const __grid_constant__ pl_fft_pass pass) {
  convert_pair<Real>(pass, static_cast<uint32_t>(thread_index()));
}

template <typename Real>
void queue_pass(pl_device *device, const pl_fft_pass &pass) {
  const pl_fft_tile &tile = pass.tile;
  if (!tile.stages)
    return launch(device, convert_pairs<Real>, size_t{pass.lines} * (tile.length / 2 + 1), pass);
  constexpr size_t kSharedByDefault = 48 << 10;
  auto tiles = static_cast<unsigned>(pl_ceil_div(pass.lines, tile.lines));
  size_t bytes = sizeof(Complex<Real>) * tile.lines * tile.pitch;
  if (bytes > kSharedByDefault)
    check(device, cudaFuncSetAttribute(transform_tiles<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(device->shared_bytes)));
  if (device->err->status) return;
  transform_tiles<Real><<<tiles, tile.threads, bytes, stream(device)>>>(pass);
  check(device, cudaGetLastError());
}

}  // namespace
}  // namespace pl::fft

#ifndef ENTRY
#define ENTRY pl_fft_pass_gpu
#endif
extern "C" void ENTRY(pl_device *device, const pl_fft_pass *pass) {
#ifndef FLOATONLY
  if (pass->precision == PL_FFT_DOUBLE)
    pl::fft::queue_pass<double>(device, *pass);
  else
#endif
    pl::fft::queue_pass<float>(device, *pass);
}
