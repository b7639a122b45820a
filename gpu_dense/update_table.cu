// An update as one product of bytes. If a = Σ aᵢ·256^i, then a·c = Σ aᵢ·(c·256^i mod p): so the
// block, read as it lies in memory, is multiplied by a table of the bytes of those multiples of the
// coefficients. An entry comes out below 2^23·p, and one step of Montgomery's reduction ends it.
#include "gpu_dense/byte_product.cuh"
#include "gpu_dense/products.cuh"
#include "gpu_dense/warp_field.cuh"

namespace pl {
namespace {

// A tile holds whole entries.
template <int N>
constexpr unsigned kEntriesPerTile = kTileCols / sizeof(Element<N>);

constexpr int kLimbsPerChunk = kChunk / sizeof(Limb);
using Chunk = Element<kLimbsPerChunk>;

// That byte of each of four limbs.
__device__ Limb select_bytes(const Limb (&x)[4], unsigned byte) {
  unsigned pair = 0x40 + 0x11 * byte;
  return __byte_perm(__byte_perm(x[0], x[1], pair), __byte_perm(x[2], x[3], pair), 0x5410);
}

// The table holds c·256^i·2^32, with a row for each of its bytes and a column for each i. A warp
// writes a chunk of columns for one c, from the highest down.
__global__ void __launch_bounds__(kThreads)
    expand(const __grid_constant__ WarpField::Constants constants, Chunk *table, uint32_t pitch,
           pl_block right) {
  WarpField field(constants);
  uint32_t limbs = field.limbs(), lane = field.lane(), chunks = limbs / kLimbsPerChunk;
  uint32_t warp = warp_index(), length = right.rows * chunks;
  uint32_t col = warp / length, k = warp % length / chunks, chunk = warp % chunks;
  if (col >= right.cols) return;
  const Limb *from = reinterpret_cast<const Limb *>(right.data) + (k * right.cols + col) * limbs;
  Limb own = lane < limbs ? from[lane] : 0;
  auto next = [&](unsigned i) { return __shfl_sync(~0u, i < limbs ? own : 0, i); };
  Limb c = field.reduce(next, (chunk + 1) * kLimbsPerChunk + 1);

  Chunk rows[sizeof(Limb)];
#pragma unroll
  for (int limb = kLimbsPerChunk - 1; limb >= 0; limb--) {
    Limb multiples[4];
    for (int byte = 0; byte < 4; byte++) multiples[byte] = field.mul_limb(c, 1 << 8 * byte);
    for (int byte = 0; byte < 4; byte++) rows[byte][limb] = select_bytes(multiples, byte);
    c = multiples[0];
  }
  if (lane >= limbs) return;
  uint32_t per_tile = kChunksPerLine / chunks;
  size_t first = col / per_tile * kTileCols + (col % per_tile * limbs + lane) * sizeof(Limb);
  for (int byte = 0; byte < 4; byte++) table[(first + byte) * pitch + warp % length] = rows[byte];
}

// Σ sum[i]·256^i over a chunk's worth of columns.
struct Packed {
  Limb limb[kLimbsPerChunk + 1];
};

constexpr int kChunksPerLane = TileSums::kCols / kChunk;

__device__ Packed pack(const TileSums &sums, int row, int chunk) {
  Packed packed;
  uint64_t carry = 0;
#pragma unroll
  for (int i = 0; i < kLimbsPerChunk; i++) {
#pragma unroll
    for (int byte = 0; byte < 4; byte++)
      carry += uint64_t{sums.at(row, chunk * kChunk + 4 * i + byte)} << 8 * byte;
    packed.limb[i] = static_cast<Limb>(carry);
    carry >>= 32;
  }
  packed.limb[kLimbsPerChunk] = static_cast<Limb>(carry);
  return packed;
}

__device__ void swap_across(unsigned bit, Packed &low, Packed &high) {
#pragma unroll
  for (int i = 0; i <= kLimbsPerChunk; i++) pl::swap_across(bit, low.limb[i], high.limb[i]);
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
    int chunk = i / kLimbsPerChunk, limb = i % kLimbsPerChunk;
    total[i] =
        chain.add(chunks[chunk].limb[limb], limb ? 0 : chunks[chunk - 1].limb[kLimbsPerChunk]);
  }
  total[N] = chain.add_last(chunks[N / kLimbsPerChunk - 1].limb[kLimbsPerChunk], 0);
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
      join<N>(total, row + j * N / kLimbsPerChunk);
      Element<N> entry = field.drop_limb(total);
      to[j] = accumulate ? field.add(entry, to[j]) : entry;
    }
  }
};

ByteRows bytes_of(pl_block b) {
  return {reinterpret_cast<const uint8_t *>(b.data), static_cast<uint32_t>(pl_block_row_bytes(b))};
}

// All but the table's address.
ByteProduct product_of(pl_block out, const pl_update &in) {
  ByteProduct product = {};
  product.left = bytes_of(in.left);
  product.more = bytes_of(in.more);
  product.rows = out.rows;
  product.col_tiles = pl_ceil_div(out.cols, kTileCols / (out.words * sizeof(pl_word)));
  product.tiles_per_table = product.row_tiles();
  return product;
}

}  // namespace

size_t table_bytes(pl_block out, const pl_update &in) { return product_of(out, in).table_bytes(); }

void update_by_table(pl_device *device, const pl_field *f, pl_block out, const pl_update &in) {
  ByteProduct product = product_of(out, in);
  void *table = pl_device_scratch(device, product.table_bytes());
  product.tables = static_cast<const uint8_t *>(table);
  launch(device, expand, pl_block_bytes(in.right) / kChunk * kWarp, WarpField::Constants(*f),
         static_cast<Chunk *>(table), product.depth() / kChunk, in.right);
  with_field(f, [&](auto field) {
    multiply_bytes(device, product,
                   TableOutput<field.kLimbs>{field, elements(field, out.data), out.rows,
                                             static_cast<uint32_t>(out.cols), in.accumulate});
  });
}

}  // namespace pl
