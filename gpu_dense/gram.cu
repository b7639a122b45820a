// A thread computes one sum over every so-many-th row. A thread block holds several threads for
// each of a range of sums and adds them up; a second kernel adds up the thread blocks.
#include <cub/block/block_reduce.cuh>

#include "gpu_dense/products.cuh"
#include "gpu_dense/winograd.cuh"

extern "C" {
#include "gpu_dense/gram_sums.h"
}

namespace pl {
namespace {

// A thread ends with a reduction, which costs a product; this many rows pay for it.
constexpr size_t kLeastRowsPerThread = 4;

template <int N>
struct Operands {
  const Element<N> *left, *right;
  size_t rows;
  pl_gram_sums sums;
  unsigned sums_per_block, threads_per_sum;

  __device__ const Element<N> *at(const Element<N> *block, size_t cols, size_t row,
                                  size_t col) const {
    return row < rows && col < cols ? block + row * cols + col : nullptr;
  }
};

template <int N, bool kWinograd>
__device__ Element<N> sum_rows(const Field<N> &field, const Operands<N> &g, pl_gram_pair pair,
                               size_t first, size_t step) {
  Accumulator<N> acc;
  auto a = [&](size_t row) { return g.at(g.left, g.sums.rows, row, pair.left); };
  auto b = [&](size_t row) { return g.at(g.right, g.sums.cols, row, pair.right); };
  if constexpr (kWinograd) {
#pragma unroll 1
    for (size_t i = 2 * first; i < g.rows; i += 2 * step)
      add_winograd_pair(field, acc, a(i), a(i + 1), b(i), b(i + 1));
  } else {
#pragma unroll 1
    for (size_t i = first; i < g.rows; i += step) acc.addmul(*a(i), *b(i));
  }
  return field.reduce(acc);
}

// partial[sum][blockIdx.y] = that block's share of the sum, divided by R.
template <int N, bool kWinograd>
__global__ void __launch_bounds__(kThreads)
    gram_partials(Field<N> field, Operands<N> g, Element<N> *partial) {
  __shared__ Element<N> share[kThreads];
  unsigned lane = threadIdx.x / g.sums_per_block;
  size_t sum = size_t{blockIdx.x} * g.sums_per_block + threadIdx.x % g.sums_per_block;
  bool active = lane < g.threads_per_sum && sum < pl_gram_count(g.sums);
  if (active)
    share[threadIdx.x] = sum_rows<N, kWinograd>(field, g, pl_gram_pair_of(g.sums, sum),
                                                blockIdx.y * g.threads_per_sum + lane,
                                                gridDim.y * g.threads_per_sum);

  for (unsigned left = g.threads_per_sum; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (active && lane < left / 2)
      share[threadIdx.x] =
          field.add(share[threadIdx.x], share[threadIdx.x + (left + 1) / 2 * g.sums_per_block]);
  }
  if (active && lane == 0) partial[sum * gridDim.y + blockIdx.y] = share[threadIdx.x];
}

// A thread block for each entry.
template <int N>
__global__ void __launch_bounds__(kThreads)
    gram_entries(Field<N> field, pl_gram_sums sums, const Element<N> *partial, size_t shares,
                 Element<N> *out) {
  using Reduce = cub::BlockReduce<Element<N>, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  pl_gram_pair pair = pl_gram_pair_of(sums, blockIdx.x);
  Element<N> sum = {};
  for (size_t i = threadIdx.x; i < shares; i += kThreads) {
    sum = field.add(sum, partial[blockIdx.x * shares + i]);
    if (sums.winograd) {
      sum = field.sub(sum, partial[pl_gram_left_excess(sums, pair) * shares + i]);
      sum = field.sub(sum, partial[pl_gram_right_excess(sums, pair) * shares + i]);
    }
  }
  sum = Reduce(storage).Reduce(sum, Add<N>{field});
  if (threadIdx.x) return;
  sum = field.to_montgomery(sum);
  out[pair.left * sums.cols + pair.right] = sum;
  if (sums.symmetric) out[pair.right * sums.cols + pair.left] = sum;
}

// As many as leave the fewest threads idle. Many are better than few, as they share their loads.
unsigned choose_sums_per_block(size_t count) {
  auto busy = [&](size_t sums) { return 1.0 * (kThreads / sums) / pl_ceil_div(count, sums); };
  size_t best = pl_min(count, kThreads);
  for (size_t sums = best; sums >= kWarp / 2; sums--)
    if (busy(sums) > busy(best)) best = sums;
  return static_cast<unsigned>(best);
}

template <typename Kernel>
size_t resident_blocks(pl_device *device, Kernel kernel) {
  int blocks = 0;
  check(device, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kThreads, 0));
  return blocks * device->multiprocessors;
}

template <int N>
void gram(pl_device *device, const Field<N> &field, pl_block out, const pl_gram &in,
          pl_gram_sums sums) {
  auto kernel = sums.winograd ? gram_partials<N, true> : gram_partials<N, false>;
  unsigned sums_per_block = choose_sums_per_block(pl_gram_count(sums));
  size_t count = pl_gram_count(sums), ranges = pl_ceil_div(count, sums_per_block);
  Operands<N> g = {elements(field, in.left.data),
                   elements(field, in.right.data),
                   in.left.rows,
                   sums,
                   sums_per_block,
                   kThreads / sums_per_block};
  size_t shares = pl_clamp(g.rows / (kLeastRowsPerThread * g.threads_per_sum), 1,
                           pl_max(resident_blocks(device, kernel) / ranges, 1));
  auto *partial =
      static_cast<Element<N> *>(pl_device_scratch(device, count * shares * sizeof(Element<N>)));

  launch_grid(device, kernel, dim3(static_cast<unsigned>(ranges), static_cast<unsigned>(shares)),
              field, g, partial);
  launch_grid(device, gram_entries<N>, static_cast<unsigned>(pl_gram_entries(sums)), field, sums,
              partial, shares, elements(field, out.data));
}

}  // namespace

void gram_by_limbs(pl_device *device, const pl_field *f, pl_block out, pl_gram in) {
  if (!out.rows) return;
  pl_gram_sums sums = {out.rows, out.cols, in.symmetric,
                       pl_dense_use_winograd(device, in.method, f, out, in.left.rows)};
  with_field(f, [&](auto field) { gram(device, field, out, in, sums); });
}

}  // namespace pl
