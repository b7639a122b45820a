// A Gram matrix from the Gram matrix of the blocks' bytes, whose anti-diagonals are the digits of
// its entries. A thread block forms one tile of that over a slab of rows, and adds its diagonals to
// carry-free sums. Only the last kernel, which reduces those, depends on the width of the field.
#include "field/element.cuh"
#include "gpu_dense/products.cuh"

namespace pl {
namespace {

// A tile covers kLine bytes of each block, and each of four warps has a quarter of it.
constexpr unsigned kWarpChunks = kChunksPerLine / 2;
// The most that fit in static shared memory, and in registers.
constexpr unsigned kStageRows = 64, kStages = 3, kBlocksPerMultiprocessor = 3;
constexpr unsigned kOperandBytes = kStageRows * kLine, kStageBytes = 2 * kOperandBytes;
// Fewer rows than these take less time than a tile's diagonals.
constexpr size_t kLeastSlabRows = 2 * kStageRows;

// Digit d of an entry has the weight 2^(16·d). Even 2^32 rows leave it below 2^56.
using Digit = unsigned long long;

struct Operands {
  const uint8_t *left, *right;
  size_t rows, slab_rows;
  uint32_t left_cols, right_cols, element_bytes;
  bool symmetric;
};

// Part of a row of a block, in bytes.
struct Span {
  uint32_t begin, end;

  __device__ Span cut(uint32_t first, uint32_t count) const {
    return {max(begin, first), min(end, first + count)};
  }
  __device__ bool empty() const { return begin >= end; }
};

// Whether the products of those bytes belong to any entry that is computed.
__device__ bool wanted(const Operands &g, Span left, Span right) {
  return !left.empty() && !right.empty() &&
         (!g.symmetric || left.begin / g.element_bytes <= (right.end - 1) / g.element_bytes);
}

// Starts copying that span of the first kStageRows rows; zeros stand for what is missing.
__device__ void load_operand(uint32_t to, const uint8_t *from, uint32_t pitch, Span span,
                             int rows) {
  constexpr int kLinesAtOnce = kThreads / kChunksPerLine;
  int line = threadIdx.x / kChunksPerLine;
  uint32_t chunk = threadIdx.x % kChunksPerLine, byte = span.begin + chunk * kChunk;
#pragma unroll
  for (int i = 0; i < kStageRows; i += kLinesAtOnce)
    copy_chunk(to + swizzled(line, chunk) + i * kLine, from + size_t{pitch} * (line + i) + byte,
               line + i < rows && byte < span.end);
}

// mma wants four rows of one byte in a register, and ldmatrix transposes only pairs of bytes.
// Lane 4g + t gets byte 2g of the chunk in the even registers, and byte 2g + 1 in the odd ones.
__device__ void load_columns(uint32_t (&columns)[4], uint32_t tile, unsigned chunk) {
  uint32_t pairs[4];
  load_matrices_transposed(pairs, tile + swizzled(threadIdx.x % kWarp, chunk));
#pragma unroll
  for (int i = 0; i < 4; i += 2) {
    columns[i] = __byte_perm(pairs[i], pairs[i + 1], 0x6420);
    columns[i + 1] = __byte_perm(pairs[i], pairs[i + 1], 0x7531);
  }
}

// A tile as the sums of products of 16 bits on the left and 32 on the right. A spare column
// spreads the diagonals over the banks.
using Cells = uint64_t[kLine / 2][kLine / 4 + 1];

class WarpSums {
 public:
  __device__ static unsigned left_chunk() { return threadIdx.x / kWarp / 2 * kWarpChunks; }
  __device__ static unsigned right_chunk() { return threadIdx.x / kWarp % 2 * kWarpChunks; }

  __device__ void add(uint32_t stage) {
#pragma unroll
    for (unsigned row = 0; row < kStageRows; row += kMmaDepth) {
      uint32_t a[4], b[kWarpChunks][4], tile = stage + row * kLine;
#pragma unroll
      for (int j = 0; j < kWarpChunks; j++)
        load_columns(b[j], tile + kOperandBytes, right_chunk() + j);
#pragma unroll
      for (int i = 0; i < kWarpChunks; i++) {
        load_columns(a, tile, left_chunk() + i);
#pragma unroll
        for (int j = 0; j < kWarpChunks; j++)
          for (int odd = 0; odd < 2; odd++) mma(sums_[i][j][odd], a, b[j][odd], b[j][odd + 2]);
      }
    }
  }

  // For each pair of chunks, a lane has the 2 × 4 sums of one cell.
  __device__ void store(Cells &cells) const {
    unsigned lane = threadIdx.x % kWarp;
#pragma unroll
    for (int i = 0; i < kWarpChunks; i++) {
#pragma unroll
      for (int j = 0; j < kWarpChunks; j++) {
        uint64_t cell = 0;
#pragma unroll
        for (int a = 0; a < 2; a++)
          for (int b = 0; b < 4; b++)
            cell += uint64_t{sums_[i][j][b % 2][2 * a + b / 2]} << 8 * (a + b);
        cells[(left_chunk() + i) * 8 + lane / 4][(right_chunk() + j) * 4 + lane % 4] = cell;
      }
    }
  }

 private:
  uint32_t sums_[kWarpChunks][kWarpChunks][2][4] = {};
};

// A thread takes one digit of one entry at a time: the low halves of the cells on its diagonal, and
// the high halves of those two digits below.
__device__ void add_diagonals(const Operands &g, Digit *digits, const Cells &cells, Span left,
                              Span right) {
  uint32_t size = g.element_bytes, top = left.begin / size, first = right.begin / size;
  uint32_t rows = (left.end - 1) / size + 1 - top, cols = (right.end - 1) / size + 1 - first;
  for (uint32_t i = threadIdx.x; i < rows * cols * size; i += kThreads) {
    uint32_t digit = i % size, row = top + i / size / cols, col = first + i / size % cols;
    if (g.symmetric && row > col) continue;
    Span a = left.cut(row * size, size), b = right.cut(col * size, size);
    Digit sum = 0;
#pragma unroll 4
    for (uint32_t y = b.begin; y < b.end; y += 4) {
      for (uint32_t high = 0; high < 2; high++) {
        uint32_t x = (row + col) * size + 2 * digit - 4 * high - y;
        if (x >= a.begin && x < a.end)
          sum += static_cast<uint32_t>(cells[(x - left.begin) / 2][(y - right.begin) / 4] >>
                                       32 * high);
      }
    }
    if (sum) atomicAdd(digits + (size_t{row} * g.right_cols + col) * size + digit, sum);
  }
}

// Thread blocks that start together share a slab, and so find most of it in L2.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    sum_tiles(Operands g, Digit *digits) {
  __shared__ union alignas(kLine) {
    uint8_t stages[kStages * kStageBytes];
    Cells cells;
  } memory;
  uint32_t left_pitch = g.left_cols * g.element_bytes, right_pitch = g.right_cols * g.element_bytes;
  uint32_t down = (left_pitch + kLine - 1) / kLine, across = (right_pitch + kLine - 1) / kLine;
  Span left = Span{0, left_pitch}.cut(blockIdx.x / across % down * kLine, kLine);
  Span right = Span{0, right_pitch}.cut(blockIdx.x % across * kLine, kLine);
  if (!wanted(g, left, right)) return;
  bool busy = wanted(g, left.cut(left.begin + WarpSums::left_chunk() * kChunk, kLine / 2),
                     right.cut(right.begin + WarpSums::right_chunk() * kChunk, kLine / 2));

  size_t first = blockIdx.x / across / down * g.slab_rows;
  int rows = min(g.slab_rows, g.rows - first);
  auto stage = [&](unsigned row) {
    return shared_address(memory.stages) + row / kStageRows % kStages * kStageBytes;
  };
  auto load = [&](int row) {
    if (row < rows) {
      load_operand(stage(row), g.left + (first + row) * left_pitch, left_pitch, left, rows - row);
      load_operand(stage(row) + kOperandBytes, g.right + (first + row) * right_pitch, right_pitch,
                   right, rows - row);
    }
    end_copy_group();
  };

  constexpr int kAhead = (kStages - 1) * kStageRows;
  for (int row = 0; row < kAhead; row += kStageRows) load(row);
  WarpSums sums;
  for (int row = 0; row < rows; row += kStageRows) {
    await_copies<kStages - 2>();
    __syncthreads();
    load(row + kAhead);
    if (busy) sums.add(stage(row));
  }
  __syncthreads();
  sums.store(memory.cells);
  __syncthreads();
  add_diagonals(g, digits, memory.cells, left, right);
}

// A thread for each entry.
template <int N>
__global__ void __launch_bounds__(kThreads)
    reduce_digits(Field<N> field, Operands g, Element<N> *out, const ulonglong2 *digits) {
  size_t i = thread_index(), row = i / g.right_cols, col = i % g.right_cols;
  if (row >= g.left_cols || (g.symmetric && row > col)) return;
  Accumulator<N> acc;
  uint64_t carry = 0;
#pragma unroll
  for (int l = 0; l < 2 * N; l++) {
    ulonglong2 pair = digits[2 * N * i + l];
    carry += pair.x + static_cast<Limb>(pair.y << 16);
    acc.limb[l] = static_cast<Limb>(carry);
    carry = (carry >> 32) + (pair.y >> 16);
  }
  acc.limb[2 * N] = static_cast<Limb>(carry);
  Element<N> entry = field.to_montgomery(field.reduce(acc));
  out[i] = entry;
  if (g.symmetric) out[col * g.right_cols + row] = entry;
}

// Slabs of equal height that fill the GPU a whole number of times, and overflow no sum.
size_t slab_rows(const pl_device *device, size_t rows, size_t tiles) {
  size_t resident = kBlocksPerMultiprocessor * device->multiprocessors;
  size_t least = pl_ceil_div(rows, kMostByteTerms);
  size_t slabs = pl_ceil_div(least * tiles, resident) * resident / tiles;
  return pl_max(pl_ceil_div(rows, slabs * kStageRows) * kStageRows, kLeastSlabRows);
}

}  // namespace

bool has_tensor_cores(pl_device *device) {
  cudaFuncAttributes code;
  return check(device, cudaFuncGetAttributes(&code, sum_tiles)) && code.ptxVersion >= 80;
}

void gram_by_bytes(pl_device *device, const pl_field *f, pl_block out, const pl_gram &in) {
  size_t down = pl_ceil_div(pl_block_row_bytes(in.left), kLine);
  size_t tiles = down * pl_ceil_div(pl_block_row_bytes(in.right), kLine);
  Operands g = {reinterpret_cast<const uint8_t *>(in.left.data),
                reinterpret_cast<const uint8_t *>(in.right.data),
                in.left.rows,
                slab_rows(device, in.left.rows, in.symmetric ? (tiles + down) / 2 : tiles),
                static_cast<uint32_t>(out.rows),
                static_cast<uint32_t>(out.cols),
                static_cast<uint32_t>(pl_field_bytes(f)),
                in.symmetric};
  size_t bytes = pl_block_bytes(out) * sizeof(Digit);  // an entry has as many digits as bytes
  void *digits = pl_device_scratch(device, bytes);
  pl_device_zero_2d(device, digits, bytes, {1, bytes});
  launch_grid(device, sum_tiles, tiles * pl_ceil_div(g.rows, g.slab_rows), g,
              static_cast<Digit *>(digits));
  with_field(f, [&](auto field) {
    launch(device, reduce_digits<field.kLimbs>, out.rows * out.cols, field, g,
           elements(field, out.data), static_cast<const ulonglong2 *>(digits));
  });
}

}  // namespace pl
