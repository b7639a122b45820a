// The product of a tall matrix of bytes and a table of bytes, on tensor cores.
//
// One thread block stays on each multiprocessor and works through tiles of the result. Its operands
// stream through a ring of stages in shared memory, and the stream runs on from one tile into the
// next, so loads continue while the caller's function turns a tile's sums into a result.
#ifndef PL_GPU_DENSE_BYTE_PRODUCT_CUH
#define PL_GPU_DENSE_BYTE_PRODUCT_CUH

#include "base/cuda.cuh"
#include "gpu_dense/mma.cuh"

namespace pl {

// The largest tile whose sums leave registers for anything else: L2's bandwidth is the limit.
constexpr unsigned kTileRows = 256, kTileCols = 128, kTileThreads = 256;
constexpr unsigned kStageBytes = (kTileRows + kTileCols) * kLine;
constexpr unsigned kMostStages = 4;
constexpr unsigned kStageAlignment = 8 * kLine;  // the period of the swizzle

struct ByteRows {
  const uint8_t *data;
  uint32_t bytes;  // in a row; a multiple of kChunk
};

// [left | more]·tableᵀ. With several tables, each serves the next `tiles_per_table` tiles of rows.
struct ByteProduct {
  ByteRows left, more;
  size_t rows;
  const uint8_t *tables;  // each has col_tiles·kTileCols rows of depth() bytes; padding is ignored
  uint32_t col_tiles, tiles_per_table;

  __host__ __device__ uint32_t steps() const {
    return (left.bytes + more.bytes + kLine - 1) / kLine;
  }
  __host__ __device__ uint32_t depth() const { return steps() * kLine; }
  __host__ __device__ uint32_t row_tiles() const { return (rows + kTileRows - 1) / kTileRows; }
  __host__ __device__ size_t table_bytes() const { return size_t{col_tiles} * kTileCols * depth(); }
};

// A thread block's place in its sequence of tiles.
struct Tile {
  uint32_t row, col;

  __device__ static Tile first(const ByteProduct &p) {
    return {blockIdx.x / p.col_tiles, blockIdx.x % p.col_tiles};
  }
  __device__ void advance(const ByteProduct &p) {
    col += gridDim.x;
    row += col / p.col_tiles;
    col %= p.col_tiles;
  }
};

// A thread's share of a tile. Four adjacent lanes, a quad, hold four whole rows between them; each
// lane has kCols successive columns of all four.
class TileSums {
 public:
  static constexpr unsigned kQuad = 4, kCols = kTileCols / kQuad;

  __device__ static unsigned lane() { return threadIdx.x % kQuad; }
  __device__ static unsigned row(unsigned r) {
    return first_row(r / 2) + threadIdx.x % kWarp / kQuad + r % 2 * 8;
  }

  // The sum in row(r) and column lane()·kCols + c.
  __device__ uint32_t at(int r, int c) const { return sums_[r / 2][c / 2][r % 2 * 2 + c % 2]; }

  // The hardware deals columns to a quad in pairs. Putting this row of the table on each line of a
  // stage undoes that.
  __device__ static unsigned table_row(unsigned line) {
    return line % 8 / 2 * kCols + line / 8 * 2 + line % 2;
  }

  // Adds a stage's product, and calls `meanwhile` while the tensor cores are busy.
  template <typename Meanwhile>
  __device__ void add(uint32_t stage, Meanwhile meanwhile) {
    uint32_t table = stage + kTileRows * kLine;
#ifdef PL_WGMMA
    begin_wgmmas();
#pragma unroll
    for (unsigned k = 0; k < kLine; k += kMmaDepth)
#pragma unroll
      for (unsigned half = 0; half < 2; half++)
        wgmma(sums_[half], stage + first_row(half) / 64 * 64 * kLine + k, table + k);
    end_wgmmas();
    meanwhile();
    for (auto &half : sums_) await_wgmmas(half);
#else
    meanwhile();
    unsigned line = threadIdx.x % 16;
#pragma unroll 1
    for (unsigned chunk = threadIdx.x % kWarp / 16; chunk < kChunksPerLine; chunk += 2) {
      uint32_t a[2][4], b[4];
      for (unsigned half = 0; half < 2; half++)
        load_matrices(a[half], stage + swizzled(first_row(half) + line, chunk));
#pragma unroll
      for (unsigned j = 0; j < kTileCols / 8; j += 2) {
        load_matrices(b, table + swizzled(8 * j + line, chunk));
        for (unsigned half = 0; half < 2; half++) {
          mma(sums_[half][j], a[half], b[0], b[2]);
          mma(sums_[half][j + 1], a[half], b[1], b[3]);
        }
      }
    }
#endif
  }

 private:
  // A warp has 16 rows in each half of the tile.
  __device__ static unsigned first_row(unsigned half) {
    return half * (kTileRows / 2) + threadIdx.x / kWarp * 16;
  }

  uint32_t sums_[2][kTileCols / 8][4] = {};
};

// The ring of stages. A stage holds kLine bytes of each of a tile's rows, then of its table's.
class StageRing {
 public:
  __device__ StageRing(const ByteProduct &product, uint32_t memory, unsigned stages)
      : p_(product), memory_(memory), stages_(stages), tile_(Tile::first(product)) {
    // Then a stage gets the same part of the table on every lap.
    table_stays_ = stages % p_.steps() == 0 && gridDim.x % p_.col_tiles == 0 &&
                   p_.tiles_per_table >= p_.row_tiles();
    for (unsigned i = 1; i < stages; i++) refill();
  }

  // Waits for the oldest stage. Every thread has then finished with the one before it.
  __device__ uint32_t next() {
    static_assert(kMostStages == 4);
    stages_ == 4 ? await_copies<2>() : stages_ == 3 ? await_copies<1>() : await_copies<0>();
#ifdef PL_WGMMA
    publish_copies();
#endif
    __syncthreads();
    return stage(filling_ + 1 == stages_ ? 0 : filling_ + 1);
  }

  // Starts loading the one stage that is free.
  __device__ void refill() {
    if (tile_.row < p_.row_tiles()) {
      load_rows(stage(filling_));
      if (!(table_stays_ && lapped_)) load_table(stage(filling_) + kTileRows * kLine);
    }
    end_copy_group();
    if (++filling_ == stages_) filling_ = 0, lapped_ = true;
    if (++step_ == p_.steps()) step_ = 0, tile_.advance(p_);
  }

 private:
  static constexpr unsigned kLinesAtOnce = kTileThreads / kChunksPerLine;

  __device__ static unsigned line() { return threadIdx.x / kChunksPerLine; }
  __device__ static unsigned chunk() { return threadIdx.x % kChunksPerLine; }
  __device__ uint32_t offset() const { return step_ * kLine + chunk() * kChunk; }
  __device__ uint32_t stage(unsigned index) const { return memory_ + index * kStageBytes; }

  __device__ void load_rows(uint32_t to) const {
    bool in_left = offset() < p_.left.bytes;
    uint32_t pitch = in_left ? p_.left.bytes : p_.more.bytes;
    uint32_t k = in_left ? offset() : offset() - p_.left.bytes;
    size_t first = size_t{tile_.row} * kTileRows;
    uint32_t rows = k < pitch ? min(p_.rows - first, size_t{kTileRows}) : 0;
    const uint8_t *from = (in_left ? p_.left.data : p_.more.data) + (first + line()) * pitch + k;
#pragma unroll
    for (unsigned i = 0; i < kTileRows; i += kLinesAtOnce)
      copy_chunk(to + swizzled(line(), chunk()) + i * kLine, from + i * pitch, line() + i < rows);
  }

  __device__ void load_table(uint32_t to) const {
    size_t first = (size_t{tile_.row / p_.tiles_per_table} * p_.col_tiles + tile_.col) * kTileCols;
    const uint8_t *from = p_.tables + (first + TileSums::table_row(line())) * p_.depth() + offset();
#pragma unroll
    for (unsigned i = 0; i < kTileCols; i += kLinesAtOnce)
      copy_chunk(to + swizzled(line(), chunk()) + i * kLine,
                 from + TileSums::table_row(i) * p_.depth(), true);
  }

  const ByteProduct &p_;
  uint32_t memory_;
  unsigned stages_, filling_ = 0, step_ = 0;
  Tile tile_;
  bool table_stays_, lapped_ = false;
};

template <typename Output>
__global__ void __launch_bounds__(kTileThreads, 1)
    multiply_tiles(const __grid_constant__ ByteProduct p, unsigned stages,
                   const __grid_constant__ Output output) {
  extern __shared__ uint8_t memory[];
  StageRing ring(p, (shared_address(memory) + kStageAlignment - 1) & -kStageAlignment, stages);
  for (Tile tile = Tile::first(p); tile.row < p.row_tiles(); tile.advance(p)) {
    output.prepare(tile);
    TileSums sums;
    for (uint32_t step = 0; step < p.steps(); step++) sums.add(ring.next(), [&] { ring.refill(); });
    output.write(tile, sums);
  }
}

// Queues the product. Every thread calls output.prepare(tile) before a tile's sums are formed, and
// output.write(tile, sums) afterwards. A row has at most kMostByteTerms bytes.
template <typename Output>
void multiply_bytes(pl_device *device, const ByteProduct &p, const Output &output) {
  if (device->err->status) return;
  unsigned stages =
      pl_clamp((device->shared_bytes - kStageAlignment) / kStageBytes, 2, kMostStages);
  unsigned bytes = stages * kStageBytes + kStageAlignment;
  if (!check(device, cudaFuncSetAttribute(multiply_tiles<Output>,
                                          cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)))
    return;
  size_t blocks = pl_min(size_t{p.row_tiles()} * p.col_tiles, device->multiprocessors);
  multiply_tiles<<<blocks, kTileThreads, bytes, stream(device)>>>(p, stages, output);
  check(device, cudaGetLastError());
}

}  // namespace pl

#endif
