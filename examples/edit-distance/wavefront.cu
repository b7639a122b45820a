// One launch for the whole table. A warp takes a strip of 32 words and sweeps it from left to
// right, each lane a tile of 64 × 8 cells behind the lane above. The strip below follows through
// `edge`.
#include <cuda/atomic>

#include "base/cuda.cuh"

extern "C" {
#include "examples/edit-distance/distance.h"
}

namespace {

using pl::kWarp;
constexpr unsigned kTileColumns = 8, kWarps = pl::kThreads / kWarp, kAll = ~0U;

// The differences along a tile's edge, with bit j for a plus in column j and bit 8 + j for a minus.
// In `edge` they lie under the number of the strip that they are for, so they need no other signal.
using Edge = uint32_t;
constexpr Edge kTopEdge = 0xff;
using Slot = cuda::atomic_ref<uint64_t, cuda::thread_scope_device>;

struct Table {
  const uint8_t *pattern;
  const uint64_t *text;  // a tile's columns in each
  size_t rows, columns, tiles;
  uint64_t *edge;
  vertical *out;
  unsigned *next_strip;
};

// A byte matches where both its halves do, which takes 32 masks in place of 256.
struct Matches {
  uint64_t low[16][kWarp], high[16][kWarp];

  __device__ void fill(const Table &t, size_t word, unsigned lane) {
    for (unsigned half = 0; half < 16; half++) low[half][lane] = high[half][lane] = 0;
    for (size_t row = 64 * word; row < min(64 * word + 64, t.rows); row++) {
      low[t.pattern[row] % 16][lane] |= uint64_t{1} << row % 64;
      high[t.pattern[row] / 16][lane] |= uint64_t{1} << row % 64;
    }
  }

  __device__ uint64_t of(unsigned byte, unsigned lane) const {
    return low[byte % 16][lane] & high[byte / 16][lane];
  }
};

__device__ __forceinline__ Edge sweep_tile(vertical &v, const Matches &matches, unsigned lane,
                                           uint64_t bytes, unsigned columns, Edge above) {
  Edge below = 0;
#pragma unroll
  for (unsigned j = 0; j < kTileColumns; j++) {
    if (j >= columns) break;
    horizontal h = step_right(&v, matches.of(bytes >> 8 * j & 0xff, lane),
                              {above >> j & 1, above >> (8 + j) & 1});
    below += (h.plus << j) + (h.minus << (8 + j));
  }
  return below;
}

// Strips are handed out in order, so the one above is running, and this wait ends.
__device__ Edge await_edge(const Table &t, size_t tile, unsigned strip) {
  if (!strip || tile >= t.tiles) return kTopEdge;
  uint64_t slot;
  while ((slot = Slot(t.edge[tile]).load(cuda::memory_order_relaxed)) >> 32 != strip)
    __nanosleep(100);
  return static_cast<Edge>(slot);
}

__device__ vertical sweep_strip(const Table &t, const Matches &matches, unsigned strip,
                                unsigned lane) {
  vertical v = {~uint64_t{0}, 0};
  Edge below = 0;
  uint64_t next_bytes = t.text[0];
  for (size_t first = 0; first < t.tiles + kWarp - 1; first += kWarp) {
    Edge arrived = await_edge(t, first + lane, strip);
    for (unsigned step = 0; step < kWarp; step++) {
      Edge from_strip = __shfl_sync(kAll, arrived, step),
           from_lane = __shfl_up_sync(kAll, below, 1);
      Edge above = lane ? from_lane : from_strip;
      size_t tile = first + step - lane;
      if (tile >= t.tiles) continue;  // or below 0
      uint64_t bytes = next_bytes;
      next_bytes = t.text[tile + 1];
      below = tile + 1 < t.tiles
                  ? sweep_tile(v, matches, lane, bytes, kTileColumns, above)
                  : sweep_tile(v, matches, lane, bytes, t.columns - tile * kTileColumns, above);
      if (lane == kWarp - 1)
        Slot(t.edge[tile]).store(uint64_t{strip + 1} << 32 | below, cuda::memory_order_relaxed);
    }
  }
  return v;
}

__global__ void __launch_bounds__(pl::kThreads) sweep(Table t) {
  __shared__ Matches matches[kWarps];
  unsigned lane = threadIdx.x % kWarp,
           strip = __shfl_sync(kAll, lane ? 0 : atomicAdd(t.next_strip, 1), 0);
  size_t word = size_t{strip} * kWarp + lane;
  if (64 * (word - lane) >= t.rows) return;
  matches[threadIdx.x / kWarp].fill(t, word, lane);
  vertical v = sweep_strip(t, matches[threadIdx.x / kWarp], strip, lane);
  if (64 * word < t.rows) t.out[word] = v;
}

}  // namespace

// The scratch space holds the column, the edge and the count of strips, then the two strings.
void last_column_gpu(pl_device *device, vertical *out, string pattern, string text) {
  size_t words = pl_ceil_div(pattern.length, 64), tiles = pl_ceil_div(text.length, kTileColumns);
  size_t cleared = 2 * (tiles + 1) * sizeof(uint64_t);
  auto *column = static_cast<vertical *>(
      pl_device_scratch(device, words * sizeof *out + cleared + pattern.length));
  if (!column) return;
  auto *edge = reinterpret_cast<uint64_t *>(column + words), *bytes = edge + tiles + 1;
  auto *rows = reinterpret_cast<uint8_t *>(bytes + tiles + 1);
  pl_device_zero_2d(device, edge, cleared, {1, cleared});
  pl_device_copy(device, bytes, text.bytes, text.length);
  pl_device_copy(device, rows, pattern.bytes, pattern.length);
  pl::launch(device, sweep, words,
             Table{rows, bytes, pattern.length, text.length, tiles, edge, column,
                   reinterpret_cast<unsigned *>(edge + tiles)});
  pl_device_copy(device, out, column, words * sizeof *out);
  pl_device_wait(device);
}
