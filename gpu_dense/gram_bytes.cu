// A Gram matrix from the Gram matrix of the blocks' bytes, whose anti-diagonals are the digits of
// its entries. A thread block forms one tile of that over a slab of rows, and adds its diagonals to
// carry-free sums. A second kernel reduces those. The width of the field is a run-time value.
#include "gpu_dense/products.cuh"
#include "gpu_dense/warp_field.cuh"

namespace pl {
namespace {

// A tile covers kLine bytes of each block, and each of four warps has a quarter of it.
constexpr unsigned kWarpChunks = kChunksPerLine / 2;
// The most that fit in static shared memory, and in registers.
constexpr unsigned kStageRows = 64, kStages = 3, kBlocksPerMultiprocessor = 3;
constexpr unsigned kOperandBytes = kStageRows * kLine, kStageBytes = 2 * kOperandBytes;
// A tile's diagonals take about as long as this many of its rows.
constexpr size_t kRowsForDiagonals = 512;
// Below this, more thread blocks only add to the contention for the digits.
constexpr size_t kLeastSlabRows = 2 * kStageRows;

// Digit d of an entry has the weight 2^(16·d). Even 2^32 rows leave it below 2^56.
using Digit = unsigned long long;

// Part of a row of a block, in bytes.
struct Span {
  uint32_t begin, end;

  PL_INLINE Span part(uint32_t offset, uint32_t count) const {
    return {begin + offset, min(end, begin + offset + count)};
  }
  PL_INLINE Span overlap(Span other) const {
    return {max(begin, other.begin), min(end, other.end)};
  }
  PL_INLINE bool empty() const { return begin >= end; }
};

// One block, or two side by side.
struct Operand {
  const uint8_t *data, *more;
  uint32_t cols, pitch, first_pitch;

  explicit Operand(pl_block b, pl_block beside = {})
      : data(reinterpret_cast<const uint8_t *>(b.data)),
        more(reinterpret_cast<const uint8_t *>(beside.data)),
        cols(b.cols + beside.cols),
        pitch(pl_block_row_bytes(b) + pl_block_row_bytes(beside)),
        first_pitch(pl_block_row_bytes(b)) {}

  PL_INLINE uint32_t tiles() const { return (pitch + kLine - 1) / kLine; }
  PL_INLINE Span tile(uint32_t index) const { return Span{0, pitch}.part(index * kLine, kLine); }
};

struct Operands {
  Operand left, right;
  size_t rows;
  uint32_t element_bytes;
  bool symmetric;

  // Whether the products of those bytes belong to any entry that is computed.
  PL_INLINE bool wanted(Span a, Span b) const {
    if (a.empty() || b.empty()) return false;
    bool in_both = a.begin < left.first_pitch && a.end > left.first_pitch;
    return in_both || computed(a.begin / element_bytes, (b.end - 1) / element_bytes);
  }

  PL_INLINE bool computed(uint32_t row, uint32_t col) const {
    return !symmetric || row % right.cols <= col;
  }
};

// Starts copying that span of a stage's rows, from `first` on; zeros stand for what is missing.
__device__ void load_operand(uint32_t to, Operand x, Span span, size_t first, int rows) {
  constexpr int kLinesAtOnce = kThreads / kChunksPerLine;
  int line = threadIdx.x / kChunksPerLine;
  uint32_t chunk = threadIdx.x % kChunksPerLine, byte = span.begin + chunk * kChunk;
  bool in_first = byte < x.first_pitch;
  size_t pitch = in_first ? x.first_pitch : x.pitch - x.first_pitch;
  const uint8_t *from =
      (in_first ? x.data + byte : x.more + (byte - x.first_pitch)) + (first + line) * pitch;
#pragma unroll
  for (int i = 0; i < kStageRows; i += kLinesAtOnce)
    copy_chunk(to + swizzled(line, chunk) + i * kLine, from + pitch * i,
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
    if (!g.computed(row, col)) continue;
    Span a = left.overlap({row * size, (row + 1) * size});
    Span b = right.overlap({col * size, (col + 1) * size});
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
    if (sum) atomicAdd(digits + (size_t{row} * g.right.cols + col) * size + digit, sum);
  }
}

// Thread blocks that start together share a slab, and so find most of it in L2.
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    sum_tiles(Operands g, size_t slab_rows, Digit *digits) {
  __shared__ union alignas(kLine) {
    uint8_t stages[kStages * kStageBytes];
    Cells cells;
  } memory;
  uint32_t down = g.left.tiles(), across = g.right.tiles();
  Span left = g.left.tile(blockIdx.x / across % down), right = g.right.tile(blockIdx.x % across);
  if (!g.wanted(left, right)) return;
  bool busy = g.wanted(left.part(WarpSums::left_chunk() * kChunk, kWarpChunks * kChunk),
                       right.part(WarpSums::right_chunk() * kChunk, kWarpChunks * kChunk));

  size_t first = blockIdx.x / across / down * slab_rows;
  int rows = min(slab_rows, g.rows - first);
  auto stage = [&](unsigned row) {
    return shared_address(memory.stages) + row / kStageRows % kStages * kStageBytes;
  };
  auto load = [&](int row) {
    if (row < rows) {
      load_operand(stage(row), g.left, left, first + row, rows - row);
      load_operand(stage(row) + kOperandBytes, g.right, right, first + row, rows - row);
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

// A warp for each entry.
__global__ void __launch_bounds__(kThreads)
    reduce_digits(const __grid_constant__ WarpField::Constants constants, Operands g, Limb *out,
                  const ulonglong2 *digits) {
  __shared__ ulonglong2 copies[kThreads / kWarp][WarpField::steps(PL_MAX_LIMBS)];
  WarpField field(constants);
  uint32_t limbs = field.limbs(), lane = field.lane();
  uint32_t row = warp_index() / g.right.cols, col = warp_index() % g.right.cols;
  size_t entry = warp_index();
  if (row >= g.left.cols || !g.computed(row, col)) return;
  ulonglong2 *pairs = copies[threadIdx.x / kWarp];
  for (uint32_t i = lane; i < field.steps(limbs); i += kWarp)
    pairs[i] = i < 2 * limbs ? digits[2 * limbs * entry + i] : ulonglong2{};
  __syncwarp();

  uint64_t carry = 0;
  auto next = [&](unsigned i) {
    ulonglong2 pair = pairs[i];
    uint64_t sum = carry + pair.x + static_cast<Limb>(pair.y << 16);
    carry = (sum >> 32) + (pair.y >> 16);
    return static_cast<Limb>(sum);
  };
  Limb limb = field.reduce(next, 0);
  if (lane >= limbs) return;
  out[entry * limbs + lane] = limb;
  uint32_t within = row % g.right.cols;
  if (g.symmetric) out[(size_t{row - within + col} * g.right.cols + within) * limbs + lane] = limb;
}

size_t wanted_tiles(const Operands &g) {
  size_t count = 0;
  for (uint32_t i = 0; i < g.left.tiles(); i++)
    for (uint32_t j = 0; j < g.right.tiles(); j++)
      count += g.wanted(g.left.tile(i), g.right.tile(j));
  return count;
}

// Thread blocks run in waves that fill the GPU, and a last wave that is part empty takes as long.
// This tries the fewest waves that overflow no sum, and a few more.
size_t choose_slab_rows(const pl_device *device, const Operands &g) {
  constexpr size_t kTries = 4;
  size_t tiles = wanted_tiles(g), wave = kBlocksPerMultiprocessor * device->multiprocessors;
  size_t fewest = pl_ceil_div(pl_ceil_div(g.rows, kMostByteTerms) * tiles, wave);
  size_t best = 0, least_time = SIZE_MAX;
  for (size_t waves = fewest; waves < fewest + kTries; waves++) {
    size_t rows = pl_ceil_div(g.rows, waves * wave / tiles * kStageRows) * kStageRows;
    size_t time = waves * (rows + kRowsForDiagonals);
    if (time < least_time) best = rows, least_time = time;
  }
  return pl_max(best, kLeastSlabRows);
}

}  // namespace

bool has_tensor_cores(pl_device *device) {
  cudaFuncAttributes code;
  return check(device, cudaFuncGetAttributes(&code, sum_tiles)) && code.ptxVersion >= 80;
}

void gram_by_bytes(pl_device *device, const pl_field *f, pl_block out, const pl_gram &in) {
  Operands g = {Operand(in.left, in.more), Operand(in.right), in.left.rows,
                static_cast<uint32_t>(pl_field_bytes(f)), in.symmetric};
  size_t slab_rows = choose_slab_rows(device, g);
  size_t blocks = pl_ceil_div(g.rows, slab_rows) * g.left.tiles() * g.right.tiles();
  size_t bytes = pl_block_bytes(out) * sizeof(Digit);  // an entry has as many digits as bytes
  void *digits = pl_device_scratch(device, bytes);
  pl_device_zero_2d(device, digits, bytes, {1, bytes});
  launch_grid(device, sum_tiles, blocks, g, slab_rows, static_cast<Digit *>(digits));
  launch(device, reduce_digits, out.rows * out.cols * kWarp, WarpField::Constants(*f), g,
         reinterpret_cast<Limb *>(out.data), static_cast<const ulonglong2 *>(digits));
}

}  // namespace pl
