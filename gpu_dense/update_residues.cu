// An update as an integer product, found modulo many 16-bit primes. A term then takes 16N + 8
// products of bytes instead of 16N², but each element costs about four multiplications to convert,
// which only wide shapes repay. For each prime the product is formed as in update_table.cu.
#include "gpu_dense/basis.cuh"
#include "gpu_dense/byte_product.cuh"
#include "gpu_dense/products.cuh"

namespace pl {
namespace {

using Residue = uint16_t;

constexpr unsigned kResiduesPerChunk = kChunk / sizeof(Residue);
constexpr unsigned kResiduesPerTile = kTileCols / sizeof(Residue);

// A tall block goes a slab of rows at a time, with about this much scratch space for each
// multiprocessor: enough for some ten tiles each.
constexpr size_t kSlabBytesPerMultiprocessor = 1 << 20;

// A matrix of residues for each prime.
struct Planes {
  Residue *data;
  size_t rows, cols;

  __host__ __device__ size_t size() const { return rows * cols; }
  __device__ Residue *at(size_t row, size_t col) const { return data + row * cols + col; }
};

// A coefficient c becomes the 2 × 2 bytes of c and 256·c, twisted ready for Basis::combine.
template <int N>
__global__ void __launch_bounds__(kThreads)
    split_right(const Basis<N> *__restrict__ basis, Planes tables, const Element<N> *right,
                size_t inner, size_t cols) {
  size_t k = thread_index() % inner, col = thread_index() / inner;
  if (col >= cols) return;
  Element<N> c = right[k * cols + col];
  Residue *to = tables.at(2 * col, k);
#pragma unroll 2
  for (int i = 0; i < kModuli<N>; i++, to += tables.size()) {
    Modulus modulus = basis->modulus[i];
    uint32_t once = modulus.reduce(basis->residue(c, i) * modulus.twist);
    uint32_t shifted = modulus.reduce(once << 8);
    to[0] = __byte_perm(once, shifted, 0x40);
    to[tables.cols] = __byte_perm(once, shifted, 0x51);
  }
}

// Rows are padded with zeros.
template <int N>
__global__ void __launch_bounds__(kThreads)
    split_left(const Basis<N> *__restrict__ basis, Planes factors, pl_block left, pl_block more) {
  size_t k = thread_index() % factors.cols, row = thread_index() / factors.cols;
  if (row >= left.rows) return;
  Element<N> a = {};
  if (k < left.cols)
    a = reinterpret_cast<const Element<N> *>(left.data)[row * left.cols + k];
  else if (k - left.cols < more.cols)
    a = reinterpret_cast<const Element<N> *>(more.data)[row * more.cols + k - left.cols];
  Residue *to = factors.at(row, k);
#pragma unroll 2
  for (int i = 0; i < kModuli<N>; i++, to += factors.size()) *to = basis->residue(a, i);
}

// The planes have whole tiles, and lie one below the other.
struct ResidueOutput {
  const Modulus *moduli;
  Planes products;

  __device__ void prepare(Tile) const {}

  __device__ void write(Tile tile, const TileSums &sums) const {
    constexpr int kCount = TileSums::kCols / sizeof(Residue);
    Modulus modulus = moduli[tile.row / static_cast<uint32_t>(products.rows / kTileRows)];
#pragma unroll
    for (int r = 0; r < TileSums::kQuad; r++) {
      auto residue = [&](int j) {
        return modulus.reduce(sums.at(r, 2 * j) + (modulus.reduce(sums.at(r, 2 * j + 1)) << 8));
      };
      Element<kCount / 2> pairs;
#pragma unroll
      for (int j = 0; j < kCount; j += 2) pairs[j / 2] = residue(j) | residue(j + 1) << 16;
      Residue *to = products.at(size_t{tile.row} * kTileRows + TileSums::row(r),
                                tile.col * kResiduesPerTile + TileSums::lane() * kCount);
      *reinterpret_cast<decltype(pairs) *>(to) = pairs;
    }
  }
};

template <int N>
__global__ void __launch_bounds__(kThreads)
    combine(Field<N> field, const Basis<N> *__restrict__ basis, pl_block out, Planes products,
            bool accumulate) {
  size_t i = thread_index(), row = i / out.cols, col = i % out.cols;
  if (row >= out.rows) return;
  Element<N> entry = basis->combine(field, products.at(row, col), products.size());
  auto *to = reinterpret_cast<Element<N> *>(out.data) + i;
  *to = accumulate ? field.add(entry, *to) : entry;
}

size_t round_up(size_t x, size_t step) { return pl_ceil_div(x, step) * step; }

template <int N>
struct Workspace {
  Basis<N> *basis;
  Planes tables, factors, products;

  // False after a failure.
  bool allocate(pl_device *device, pl_block out, size_t inner) {
    factors.cols = round_up(inner, kResiduesPerChunk);
    products.cols = round_up(out.cols, kResiduesPerTile);
    tables = {nullptr, 2 * products.cols, round_up(inner, kLine / sizeof(Residue))};
    size_t row_bytes = kModuli<N> * (factors.cols + products.cols) * sizeof(Residue);
    size_t slab = kSlabBytesPerMultiprocessor * device->multiprocessors / row_bytes;
    factors.rows = products.rows = round_up(pl_clamp(slab, 1, out.rows), kTileRows);

    size_t head = round_up(sizeof *basis, kLine);
    size_t residues = kModuli<N> * (tables.size() + products.size() + factors.size());
    void *memory = pl_device_scratch(device, head + residues * sizeof(Residue));
    if (!memory) return false;
    basis = static_cast<Basis<N> *>(memory);
    tables.data = static_cast<Residue *>(memory) + head / sizeof(Residue);
    products.data = tables.data + kModuli<N> * tables.size();
    factors.data = products.data + kModuli<N> * products.size();
    return true;
  }
};

template <int N>
void update_slab(pl_device *device, const Field<N> &field, Workspace<N> w, pl_block out,
                 pl_block left, pl_block more, bool accumulate) {
  w.factors.rows = w.products.rows = round_up(out.rows, kTileRows);
  ByteProduct product = {};
  product.left.data = reinterpret_cast<const uint8_t *>(w.factors.data);
  product.left.bytes = w.factors.cols * sizeof(Residue);
  product.rows = kModuli<N> * w.factors.rows;
  product.tables = reinterpret_cast<const uint8_t *>(w.tables.data);
  product.col_tiles = w.products.cols / kResiduesPerTile;
  product.tiles_per_table = w.factors.rows / kTileRows;

  launch(device, split_left<N>, out.rows * w.factors.cols, w.basis, w.factors, left, more);
  multiply_bytes(device, product, ResidueOutput{w.basis->modulus, w.products});
  launch(device, combine<N>, out.rows * out.cols, field, w.basis, out, w.products, accumulate);
}

template <int N>
void update(pl_device *device, const Field<N> &field, pl_block out, const pl_update &in) {
  static constexpr SmallPrimes kPrimes;
  Workspace<N> w;
  size_t inner = in.right.rows;
  if (!w.allocate(device, out, inner)) return;
  launch(device, fill_basis<N>, kModuli<N> + 1, field, kPrimes, w.basis);
  launch(device, split_right<N>, inner * out.cols, w.basis, w.tables,
         elements(field, in.right.data), inner, out.cols);
  for (size_t first = 0; first < out.rows; first += w.factors.rows) {
    auto slab = [&](pl_block b) {
      return pl_block_rows(b, first, pl_min(w.factors.rows, out.rows - first));
    };
    update_slab(device, field, w, slab(out), slab(in.left), slab(in.more), in.accumulate);
  }
}

}  // namespace

void update_by_residues(pl_device *device, const pl_field *f, pl_block out, const pl_update &in) {
  with_field(f, [&](auto field) { update(device, field, out, in); });
}

}  // namespace pl
