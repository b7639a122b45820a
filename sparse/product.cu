// The GPU's product. The gathers sum the small coefficients and `sum_runs` long lines of large
// ones, all at once; then `finish_lines` adds up each line's sums, applies the diagonal and
// reduces, once.
#include <cub/warp/warp_reduce.cuh>
#include <optional>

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
  size_t tile_cols;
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
  pl_range preset;

  __device__ unsigned long long *tally(uint32_t index, uint32_t col, int limb) const {
    return sums.tally(index, col * (N / 4) + limb / 4, limb % 4);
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

// A warp for each run and column; it adds its sum to the line's tally.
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
  uint32_t index = job.side.slices.line_tally[run.line];
  PL_UNROLL
  for (int l = 0; l < N; l++) atomicAdd(job.tally(index, col, l), sum[l]);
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
  if (pl_range_has(job.preset, line)) {
    Element<N> preset = job.out[line * job.pitch + col];
    PL_UNROLL
    for (int l = 0; l < N; l++) total[l] += preset[l];
  }
#pragma unroll 1
  for (uint32_t k = s.line_start[line]; k < s.line_start[line + 1]; k++)
    add_piece(total, job.sums, job.sums.index(s.line_piece[k], col * (N / 4)));
  if (uint32_t index = s.line_tally[line]; index != PL_NONE) {
    PL_UNROLL
    for (int l = 0; l < N; l++) total[l] += static_cast<int64_t>(*job.tally(index, col, l));
    PL_UNROLL
    for (int l = 0; l < N; l++) *job.tally(index, col, l) = 0;
  }
  job.out[line * job.pitch + col] = field.fold(total, job.diagonal[line]);
}

template <int N>
void multiply_tile(pl_device *device, const Field<N> &field, Job<N> job) {
  const Slices &slices = job.side.slices;
  SourceTile tile = {reinterpret_cast<const uint4 *>(job.in), job.pitch * (N / 4),
                     job.cols * (N / 4)};
  size_t quads = (size_t{slices.slices} * kSlicePieces - slices.first_stored) * tile.quads;
  auto *low =
      static_cast<uint4 *>(pl_device_scratch(device, quads * (sizeof(uint4) + sizeof(int32_t))));
  if (!low) return;
  job.sums = {low, reinterpret_cast<int32_t *>(low + quads), job.side.tallies, tile.quads,
              slices.first_stored};
  {
    std::optional<Branch> staged, large;
    if (slices.staged_slices)
      gather_staged(staged.emplace(device).device(), slices, tile, job.sums);
    if (size_t threads = job.side.large.run_count * job.cols * kWarp; threads) {
      prefer_shared(device, sum_runs<N>, shared_percent(device, slices));
      launch(large.emplace(device).device(), sum_runs<N>, threads, field, job);
    }
    gather_rest(device, slices, tile, job.sums);
  }
  launch(device, job.side.large.any_short ? finish_lines<N, true> : finish_lines<N, false>,
         size_t{slices.lines} * job.cols, field, job);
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
  layout->tile_cols = pl_min(width, kTileQuads * sizeof(uint4) / pl_field_bytes(f));
  layout->values = static_cast<pl_word *>(
      pl_upload(pool, strip->values.items, strip->values.count, pl_field_bytes(f)));
  for (pl_direction direction : {PL_FORWARD, PL_TRANSPOSED}) {
    Side &side = layout->sides[direction];
    side.large = upload_large(pool, strip, direction);
    side.slices = build_slices(pool, strip, direction, layout->tile_cols * pl_field_bytes(f),
                               side.large.runs, side.large.run_count);
    side.tallies = allocate<unsigned long long>(pool, size_t{side.slices.tallies} * kTileQuads * 4);
  }
  return pl_device_wait(pool->device) ? nullptr : reinterpret_cast<pl_product *>(layout);
}

void pl_sparse_mul_gpu(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in, const uint32_t *diagonal,
                       pl_range preset) {
  if (device->err->status) return;
  const auto *layout = reinterpret_cast<const Layout *>(product);
  with_field(f, [&](auto field) {
    for (size_t col = 0, cols; col < in.cols; col += cols) {
      cols = pl_min(layout->tile_cols, in.cols - col);
      multiply_tile(
          device, field,
          {layout->sides[direction], Sums{}, elements(field, layout->values),
           elements(field, in.data) + col, elements(field, out.data) + col,
           static_cast<uint32_t>(in.cols), static_cast<uint32_t>(cols), diagonal, preset});
    }
  });
}
