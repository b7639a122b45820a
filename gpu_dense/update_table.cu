// An update as one product of bytes. If a = Σ aᵢ·256^i, then a·c = Σ aᵢ·(c·256^i mod p): so the
// block, read as it lies in memory, is multiplied by a table of the bytes of those multiples of the
// coefficients. An entry comes out below 2^23·p, and one step of Montgomery's reduction ends it.
#include "field/element.cuh"
#include "gpu_dense/byte_product.cuh"
#include "gpu_dense/products.cuh"

namespace pl {
namespace {

// A tile holds whole entries.
template <int N>
constexpr unsigned kEntriesPerTile = kTileCols / sizeof(Element<N>);

// A thread writes the table's four columns for one limb of the factor of one coefficient.
template <int N>
__global__ void __launch_bounds__(kThreads)
    expand(Field<N> field, Limb *table, uint32_t pitch, const Element<N> *right, uint32_t inner,
           uint32_t cols) {
  uint32_t i = thread_index(), limb = i % N, k = i / N % inner, col = i / N / inner;
  if (col >= cols) return;
  Element<N> c = field.to_montgomery(right[size_t{k} * cols + col]);
#pragma unroll 1
  for (uint32_t above = limb; above < N; above++) c = field.mul_limb(c, 1);

  // c has the factor 2^(32·limb + 64). Half of the excess goes here, and half in TableOutput.
  Element<N> multiple[4];
#pragma unroll
  for (int byte = 0; byte < 4; byte++) multiple[byte] = field.mul_limb(c, 1 << 8 * byte);

  size_t row = col / kEntriesPerTile<N> * kTileCols + col % kEntriesPerTile<N> * sizeof c;
  Limb *to = table + row * pitch + k * N + limb;
#pragma unroll
  for (unsigned byte = 0; byte < sizeof c; byte++) {
    auto pair = [&](int first) {
      return __byte_perm(multiple[first][byte / 4], multiple[first + 1][byte / 4],
                         0x40 + 0x11 * (byte % 4));
    };
    to[byte * pitch] = __byte_perm(pair(0), pair(2), 0x5410);
  }
}

// Σ sum[i]·256^i over a chunk's worth of columns.
struct Packed {
  static constexpr int kLimbs = kChunk / sizeof(Limb);
  Limb limb[kLimbs + 1];
};

constexpr int kChunksPerLane = TileSums::kCols / kChunk;

__device__ Packed pack(const TileSums &sums, int row, int chunk) {
  Packed packed;
  uint64_t carry = 0;
#pragma unroll
  for (int i = 0; i < Packed::kLimbs; i++) {
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
      carry += uint64_t{sums.at(row, chunk * kChunk + 4 * i + byte)} << 8 * byte;
    packed.limb[i] = static_cast<Limb>(carry);
    carry >>= 32;
  }
  packed.limb[Packed::kLimbs] = static_cast<Limb>(carry);
  return packed;
}

// Swaps `high` of the lane without that bit in its number with `low` of the lane with it.
__device__ void swap_across(unsigned bit, Packed &low, Packed &high) {
  bool upper = threadIdx.x & bit;
#pragma unroll
  for (int i = 0; i <= Packed::kLimbs; i++) {
    Limb received = __shfl_xor_sync(~0u, upper ? low.limb[i] : high.limb[i], bit);
    low.limb[i] = upper ? received : low.limb[i];
    high.limb[i] = upper ? high.limb[i] : received;
  }
}

// Transposes within each quad, so that lane r gets all of row r.
__device__ void gather_row(Packed (&row)[kChunksPerLine], const TileSums &sums) {
#pragma unroll
  for (int chunk = 0; chunk < kChunksPerLane; chunk++) {
    auto part = [&](int r) -> Packed & { return row[r * kChunksPerLane + chunk]; };
#pragma unroll
    for (int r = 0; r < TileSums::kQuad; r++) part(r) = pack(sums, r, chunk);
    swap_across(1, part(0), part(1));
    swap_across(1, part(2), part(3));
    swap_across(2, part(0), part(2));
    swap_across(2, part(1), part(3));
  }
}

// Adds up the overlapping chunks of one entry.
template <int N>
__device__ void join(Limb (&total)[N + 1], const Packed *chunks) {
  Chain chain;
  total[0] = chain.add_first(chunks[0].limb[0], 0);
#pragma unroll
  for (int i = 1; i < N; i++) {
    int chunk = i / Packed::kLimbs, limb = i % Packed::kLimbs;
    total[i] =
        chain.add(chunks[chunk].limb[limb], limb ? 0 : chunks[chunk - 1].limb[Packed::kLimbs]);
  }
  total[N] = chain.add_last(chunks[N / Packed::kLimbs - 1].limb[Packed::kLimbs], 0);
}

// A thread finishes one row of a tile.
template <int N>
struct TableOutput {
  Field<N> field;
  Element<N> *out;
  size_t rows;
  uint32_t cols;
  bool accumulate;

  // Null past the last row.
  __device__ Element<N> *entries(Tile tile) const {
    size_t row = size_t{tile.row} * kTileRows + TileSums::row(TileSums::lane());
    return row < rows ? out + row * cols + tile.col * kEntriesPerTile<N> : nullptr;
  }

  __device__ void prepare(Tile tile) const {
    if (accumulate && entries(tile)) prefetch(entries(tile));
  }

  __device__ void write(Tile tile, const TileSums &sums) const {
    Packed row[kChunksPerLine];
    gather_row(row, sums);
    Element<N> *to = entries(tile);
#pragma unroll
    for (unsigned j = 0; j < kEntriesPerTile<N>; j++) {
      if (!to || tile.col * kEntriesPerTile<N> + j >= cols) break;
      Limb total[N + 1];
      join<N>(total, row + j * N / Packed::kLimbs);
      Element<N> entry = field.drop_limb(total);
      to[j] = accumulate ? field.add(entry, to[j]) : entry;
    }
  }
};

ByteRows bytes_of(pl_block b) {
  return {reinterpret_cast<const uint8_t *>(b.data), static_cast<uint32_t>(pl_block_row_bytes(b))};
}

template <int N>
void update(pl_device *device, const Field<N> &field, pl_block out, const pl_update &in) {
  auto inner = static_cast<uint32_t>(in.right.rows), cols = static_cast<uint32_t>(out.cols);
  ByteProduct product = {};
  product.left = bytes_of(in.left), product.more = bytes_of(in.more), product.rows = out.rows;
  product.col_tiles = pl_ceil_div(cols, kEntriesPerTile<N>);
  product.tiles_per_table = product.row_tiles();
  auto *table = static_cast<Limb *>(pl_device_scratch(device, product.table_bytes()));
  product.tables = reinterpret_cast<const uint8_t *>(table);

  launch(device, expand<N>, size_t{cols} * inner * N, field, table, product.depth() / sizeof(Limb),
         elements(field, in.right.data), inner, cols);
  multiply_bytes(device, product,
                 TableOutput<N>{field, elements(field, out.data), out.rows, cols, in.accumulate});
}

}  // namespace

void update_by_table(pl_device *device, const pl_field *f, pl_block out, const pl_update &in) {
  with_field(f, [&](auto field) { update(device, field, out, in); });
}

}  // namespace pl
