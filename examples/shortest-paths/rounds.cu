// A thread block for each tile, and a thread for 8 × 4 of its entries, which stay in registers.
#include "base/cuda.cuh"

extern "C" {
#include "examples/shortest-paths/distances.h"
}

namespace {

constexpr unsigned kRows = 8, kCols = 4, kDepth = 32;
static_assert(pl::kThreads * kRows * kCols == TILE_ENTRIES);

template <typename T>
struct alignas(16) Quad {
  T at[kCols];
};

template <typename T>
using Tile = Quad<T>[TILE][TILE / kCols];

// On Hopper the first is a single instruction.
__device__ int32_t shorter(int32_t c, int32_t a, int32_t b) { return __viaddmin_s32(a, b, c); }
__device__ int64_t shorter(int64_t c, int64_t a, int64_t b) { return min(c, a + b); }
__device__ int32_t bounded(int32_t c) { return max(c, -FAR_32); }
__device__ int64_t bounded(int64_t c) { return max(c, -FAR_64); }

__device__ unsigned first_row() { return threadIdx.x / (TILE / kCols) * kRows; }
__device__ unsigned own_quad() { return threadIdx.x % (TILE / kCols); }

// Vertex by vertex; the threads that hold its row and its column publish them first.
template <typename T>
__global__ void __launch_bounds__(pl::kThreads) close_diagonal(Tile<T> *tile) {
  __shared__ Quad<T> row[2][TILE / kCols];
  __shared__ T column[2][TILE];
  Quad<T> c[kRows];
#pragma unroll
  for (unsigned i = 0; i < kRows; i++) c[i] = (*tile)[first_row() + i][own_quad()];
#pragma unroll kRows
  for (unsigned k = 0; k < TILE; k++) {
    if (k / kRows * kRows == first_row()) row[k % 2][own_quad()] = c[k % kRows];
#pragma unroll
    for (unsigned i = 0; i < kRows; i++)
      if (k / kCols == own_quad()) column[k % 2][first_row() + i] = c[i].at[k % kCols];
    __syncthreads();
    Quad<T> b = row[k % 2][own_quad()];
#pragma unroll
    for (unsigned e = 0; e < kRows * kCols; e++) {
      T &entry = c[e / kCols].at[e % kCols];
      entry = bounded(shorter(entry, column[k % 2][first_row() + e / kCols], b.at[e % kCols]));
    }
  }
#pragma unroll
  for (unsigned i = 0; i < kRows; i++) (*tile)[first_row() + i][own_quad()] = c[i];
}

// out = min(out, a + b) as a product. Once the diagonal tile is closed, that is right even where
// out is a or b.
template <typename T>
__device__ void relax(Tile<T> &out, const Tile<T> &a, const Tile<T> &b) {
  constexpr unsigned kQuads = kDepth / kCols, kWidth = TILE / kCols;
  __shared__ Quad<T> left[TILE][kQuads], right[kDepth][kWidth];
  Quad<T> c[kRows];
#pragma unroll
  for (unsigned i = 0; i < kRows; i++) c[i] = out[first_row() + i][own_quad()];
  for (unsigned depth = 0; depth < TILE; depth += kDepth) {
#pragma unroll
    for (unsigned part = 0; part < TILE * kQuads; part += pl::kThreads) {
      unsigned q = part + threadIdx.x;
      left[q / kQuads][q % kQuads] = a[q / kQuads][depth / kCols + q % kQuads];
      right[q / kWidth][q % kWidth] = b[depth + q / kWidth][q % kWidth];
    }
    __syncthreads();
#pragma unroll 2
    for (unsigned q = 0; q < kQuads; q++) {
      Quad<T> through[kCols];
#pragma unroll
      for (unsigned k = 0; k < kCols; k++) through[k] = right[kCols * q + k][own_quad()];
#pragma unroll
      for (unsigned i = 0; i < kRows; i++) {
        Quad<T> to = left[first_row() + i][q];
#pragma unroll
        for (unsigned e = 0; e < kCols * kCols; e++)
          c[i].at[e % kCols] =
              shorter(c[i].at[e % kCols], to.at[e / kCols], through[e / kCols].at[e % kCols]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < kRows; i++) {
#pragma unroll
    for (T &entry : c[i].at) entry = bounded(entry);
    out[first_row() + i][own_quad()] = c[i];
  }
}

// The other tiles of row and column k, or all those outside them.
template <typename T>
__global__ void __launch_bounds__(pl::kThreads)
    relax_tiles(Tile<T> *tiles, size_t side, size_t k, bool cross) {
  size_t j = blockIdx.x + (blockIdx.x >= k), i = blockIdx.y + (blockIdx.y >= k);
  if (cross) i = blockIdx.y ? j : k, j = blockIdx.y ? k : j;
  relax<T>(tiles[i * side + j], tiles[i * side + k], tiles[k * side + j]);
}

template <typename T>
void close_all(pl_device *device, Tile<T> *tiles, size_t side) {
  auto others = static_cast<unsigned>(side - 1);
  for (size_t k = 0; k < side; k++) {
    pl::launch_grid(device, close_diagonal<T>, 1, tiles + k * side + k);
    pl::launch_grid(device, relax_tiles<T>, {others, 2}, tiles, side, k, true);
    pl::launch_grid(device, relax_tiles<T>, {others, others}, tiles, side, k, false);
  }
}

}  // namespace

void distances_close_gpu(pl_device *device, distances d) {
  if (d.wide)
    close_all<int64_t>(device, static_cast<Tile<int64_t> *>(d.entries), d.side);
  else
    close_all<int32_t>(device, static_cast<Tile<int32_t> *>(d.entries), d.side);
}
