// The GPU's product. `gather` sums the small coefficients, `sum_runs` the long lines of large ones,
// and `finish_lines` adds up each line's sums, applies the diagonal and reduces, once.
#include <cub/warp/warp_reduce.cuh>

#include "field/element.cuh"
#include "sparse/gather.cuh"

extern "C" {
#include "sparse/product.h"
}

namespace pl {
namespace {

struct Side {
  Slices slices;
  pl_large large;  // with its arrays on the device
  unsigned long long *tallies;
};

struct Layout {
  Side sides[PL_DIRECTIONS];
  pl_word *values;
};

// One tile of a product in progress.
template <int N>
struct Job {
  Side side;
  Sums sums;
  const Element<N> *values, *in;
  Element<N> *out;
  uint32_t pitch, cols;  // in elements: the block's width, and the tile's
  const uint32_t *diagonal;

  __device__ unsigned long long *tally(uint32_t index, uint32_t col) const {
    return sums.tallies + (size_t{index} * cols + col) * N;
  }
};

template <int N>
__device__ Element<N> dot_large(const Field<N> &field, const Job<N> &job, uint64_t first,
                                uint64_t end, unsigned stride, uint32_t col) {
  const pl_large &large = job.side.large;
  Accumulator<N> acc;
#pragma unroll 1
  for (uint64_t k = first; k < end; k += stride)
    acc.addmul(job.values[large.value[k]], job.in[size_t{large.source[k]} * job.pitch + col]);
  return field.reduce(acc);
}

// A warp for each run and column.
template <int N>
__global__ void __launch_bounds__(kThreads) sum_runs(Field<N> field, Job<N> job) {
  using Reduce = cub::WarpReduce<Element<N>>;
  __shared__ typename Reduce::TempStorage storage[kThreads / kWarp];
  size_t warp = thread_index() / kWarp;
  if (warp >= job.side.large.run_count * job.cols) return;
  pl_large_run run = job.side.large.runs[warp / job.cols];
  uint32_t col = warp % job.cols, lane = threadIdx.x % kWarp;

  Element<N> sum = dot_large(field, job, run.first + lane, run.first + run.count, kWarp, col);
  sum = Reduce(storage[threadIdx.x / kWarp]).Reduce(sum, Add<N>{field});
  if (lane) return;
  unsigned long long *tally = job.tally(job.side.slices.line_tally[run.line], col);
  PL_UNROLL
  for (int l = 0; l < N; l++) atomicAdd(tally + l, sum[l]);
}

// `first` is the index of the element's first quad.
template <int N>
__device__ void add_piece(int64_t (&total)[N], const Sums &sums, size_t first) {
  Element<N> low = *reinterpret_cast<const Element<N> *>(sums.low + first);
  PL_UNROLL
  for (int l = 0; l < N; l++) total[l] += low[l];
  PL_UNROLL
  for (int q = 0; q < N / 4; q++) total[4 * q + 3] += sums.high[first + q] * (int64_t{1} << 32);
}

// A thread for each line and column. Without kShortLarge, it needs far fewer registers.
template <int N, bool kShortLarge>
__global__ void __launch_bounds__(kThreads) finish_lines(Field<N> field, Job<N> job) {
  const Slices &s = job.side.slices;
  size_t line = thread_index() / job.cols;
  uint32_t col = thread_index() % job.cols;
  if (line >= s.lines) return;

  Element<N> large = {};
  if constexpr (kShortLarge) {
    uint64_t first = job.side.large.start[line], end = job.side.large.start[line + 1];
    if (first < end && end - first <= PL_LARGE_SHORT)
      large = dot_large(field, job, first, end, 1, col);
  }
  int64_t total[N];
  PL_UNROLL
  for (int l = 0; l < N; l++) total[l] = large[l];

  for (uint32_t band = 0; band < s.bands; band++) {
    uint32_t piece = s.cell_piece[size_t{band} * s.lines + line];
    if (piece != kNone) add_piece(total, job.sums, (size_t{piece} * job.cols + col) * (N / 4));
  }
  if (uint32_t index = s.line_tally[line]; index != kNone) {
    unsigned long long *tally = job.tally(index, col);
    PL_UNROLL
    for (int l = 0; l < N; l++) total[l] += static_cast<int64_t>(tally[l]), tally[l] = 0;
  }
  job.out[line * job.pitch + col] = field.fold(total, job.diagonal[line]);
}

size_t tile_cols(const pl_field *f, size_t width) {
  return pl_min(width, kTileQuads * sizeof(uint4) / pl_field_bytes(f));
}

template <int N>
void multiply_tile(pl_device *device, const Field<N> &field, Job<N> job) {
  const Side &side = job.side;
  Tile tile = {reinterpret_cast<const uint4 *>(job.in), job.pitch * (N / 4), job.cols * (N / 4)};
  size_t quads = size_t{side.slices.pieces} * tile.quads;
  auto *low =
      static_cast<uint4 *>(pl_device_scratch(device, quads * (sizeof(uint4) + sizeof(int32_t))));
  if (!low) return;
  job.sums = {low, reinterpret_cast<int32_t *>(low + quads), side.tallies};

  launch(device, sum_runs<N>, side.large.run_count * job.cols * kWarp, field, job);
  gather(device, side.slices, tile, job.sums);
  launch(device, side.large.any_short ? finish_lines<N, true> : finish_lines<N, false>,
         size_t{side.slices.lines} * job.cols, field, job);
}

template <typename T>
void move_to_device(pl_pool *pool, T *&array, size_t count) {
  array = static_cast<T *>(pl_upload(pool, array, count, sizeof(T)));
}

pl_large upload_large(pl_pool *pool, const pl_strip *strip, pl_direction direction) {
  pl_pool host = {pool->device, nullptr};
  pl_large large;
  pl_large_build(&large, &host, strip, direction);
  move_to_device(pool, large.start, large.any_short ? pl_strip_lines(strip, direction) + 1 : 0);
  move_to_device(pool, large.source, strip->large.count);
  move_to_device(pool, large.value, strip->large.count);
  move_to_device(pool, large.runs, large.run_count);
  pl_device_wait(pool->device);
  pl_pool_release(&host);
  return large;
}

}  // namespace
}  // namespace pl

using namespace pl;

pl_product *pl_sparse_layout_gpu(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                 size_t width) {
  auto *layout = static_cast<Layout *>(pl_alloc(pool, PL_HOST, 1, sizeof(Layout)));
  if (!layout) return nullptr;
  layout->values = static_cast<pl_word *>(
      pl_upload(pool, strip->values.items, strip->values.count, pl_field_bytes(f)));
  for (pl_direction direction : {PL_FORWARD, PL_TRANSPOSED}) {
    Side &side = layout->sides[direction];
    side.large = upload_large(pool, strip, direction);
    side.slices = build_slices(pool, strip, direction, tile_cols(f, width) * pl_field_bytes(f),
                               side.large.runs, side.large.run_count);
    side.tallies = allocate<unsigned long long>(pool, size_t{side.slices.tallies} * kTileQuads * 4);
  }
  return pl_device_wait(pool->device) ? nullptr : reinterpret_cast<pl_product *>(layout);
}

void pl_sparse_mul_gpu(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in,
                       const uint32_t *diagonal) {
  if (device->err->status) return;
  const auto *layout = reinterpret_cast<const Layout *>(product);
  with_field(f, [&](auto field) {
    for (size_t col = 0, cols; col < in.cols; col += cols) {
      cols = tile_cols(f, in.cols - col);
      multiply_tile(device, field,
                    {layout->sides[direction], Sums{}, elements(field, layout->values),
                     elements(field, in.data) + col, elements(field, out.data) + col,
                     static_cast<uint32_t>(in.cols), static_cast<uint32_t>(cols), diagonal});
    }
  });
}
