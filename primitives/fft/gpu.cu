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
  PL_FFT_INLINE void prefetch(const void *at) const {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
  }
};

template <typename Real, int kMostThreads, unsigned... kRadices>
__global__ void __launch_bounds__(kMostThreads, 1)
    transform_tiles(const __grid_constant__ pl_fft_pass pass) {
  extern __shared__ double2 tile[];
  Tile<Real, ThreadBlock, kRadices...>{
      {pass, {blockIdx.x}, reinterpret_cast<Complex<Real> *>(tile)}}
      .transform();
}

template <typename Real>
__global__ void convert_pairs(const __grid_constant__ pl_fft_pass pass) {
  convert_pair<Real>(pass, static_cast<uint32_t>(thread_index()));
}

auto tile_kernel(const pl_fft_pass &pass) {
  if (pass.precision == PL_FFT_DOUBLE)
    return transform_tiles<double, PL_FFT_THREADS_DOUBLE, PL_FFT_RADIX_LIST>;
  if (pl_fft_is_wide(&pass.tile))
    return transform_tiles<float, PL_FFT_THREADS_WIDE, PL_FFT_WIDE_RADIX_LIST>;
  return transform_tiles<float, PL_FFT_THREADS_SINGLE, PL_FFT_RADIX_LIST>;
}

void launch_tiles(pl_device *device, const pl_fft_pass &pass) {
  constexpr size_t kSharedByDefault = 48 << 10;
  auto kernel = tile_kernel(pass);
  auto tiles = static_cast<unsigned>(pl_ceil_div(pass.lines, pass.tile.lines));
  size_t bytes = pl_fft_complex_bytes(pass.precision) * pass.tile.lines * pass.tile.pitch;
  if (bytes > kSharedByDefault)
    check(device, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(device->shared_bytes)));
  if (device->err->status) return;
  kernel<<<tiles, pass.tile.threads, bytes, stream(device)>>>(pass);
  check(device, cudaGetLastError());
}

}  // namespace
}  // namespace pl::fft

void pl_fft_pass_gpu(pl_device *device, const pl_fft_pass *pass) {
  using namespace pl::fft;
  if (pass->tile.stages) return launch_tiles(device, *pass);
  auto kernel = pass->precision == PL_FFT_DOUBLE ? convert_pairs<double> : convert_pairs<float>;
  pl::launch(device, kernel, size_t{pass->lines} * (pass->tile.length / 2 + 1), *pass);
}
