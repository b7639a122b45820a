// Butterflies over a prime field on a GPU: the NTT, and the Walsh transform, which is an NTT whose
// roots are all 1.
//
// Stages run from the highest down. A butterfly (a, b) becomes (a + r·b, a − r·b), and its root r
// depends only on the index bits above the stage, so passes need no twiddles between them. That
// leaves a row in bit-reversed order, which the last pass undoes as it writes. The inverse NTT is
// the forward one with its outputs at negated indices, divided by the length.
//
// A product takes far longer than a trip to shared memory. So a tile stays there, and the kernel is
// a loop around one product, which keeps it small at every width.
#include "field/element.cuh"
#include "primitives/butterfly/tile.cuh"

namespace pl::butterfly {
namespace {

constexpr size_t kTileBytes = 16 << 10, kRunBytes = 64;
constexpr unsigned kMostThreads = 128;

using Quad = Element<4>;

struct Pass {
  Tile tile;
  unsigned first, stages;  // among the bits of a position in the tile
  unsigned log_length;
  size_t total;
  bool reverses;
  Limb scale;  // the last pass of an inverse multiplies by scale/2^32; 0 for any other
};

// A tile in shared memory, with each quad of the elements in a plane of its own.
template <int N>
class Board {
 public:
  static constexpr unsigned kQuads = N / 4;

  static size_t bytes(Tile tile) { return kQuads * pitch_for(tile) * sizeof(Quad); }

  __device__ explicit Board(Tile tile) : quads_(shared_memory<Quad>()), pitch_(pitch_for(tile)) {}

  // Eight lanes that skip one of the low four bits of a position still cover all the banks.
  __device__ Quad &at(unsigned position, unsigned quad) const {
    return quads_[quad * pitch_ + (position ^ (position >> 3 & 1) * 7)];
  }

  __device__ Element<N> get(unsigned position) const {
    Element<N> x;
    PL_UNROLL
    for (unsigned q = 0; q < kQuads; q++) {
      const Quad quad = at(position, q);
      memcpy(x.limb + 4 * q, &quad, sizeof quad);
    }
    return x;
  }

  __device__ void put(unsigned position, const Element<N> &x) const {
    PL_UNROLL
    for (unsigned q = 0; q < kQuads; q++)
      at(position, q) = {{x.limb[4 * q], x.limb[4 * q + 1], x.limb[4 * q + 2], x.limb[4 * q + 3]}};
  }

 private:
  // The padding spreads the quads of adjacent elements over the banks.
  PL_INLINE static unsigned pitch_for(Tile tile) { return tile.size() + (8 + kQuads - 1) / kQuads; }

  Quad *quads_;
  unsigned pitch_;
};

// x with its low `bits` bits reversed, for at least one.
__device__ unsigned reverse_low(unsigned x, unsigned bits) {
  return (x & ~low_bits(bits)) | __brev(x) >> (32 - bits);
}

template <int N>
__device__ void load_tile(Board<N> board, const Quad *in, Tile tile, unsigned count) {
  constexpr unsigned kQuads = Board<N>::kQuads, kInFlight = 8;
  for (unsigned first = threadIdx.x; first < count * kQuads; first += kInFlight * blockDim.x) {
    Quad quads[kInFlight];
    PL_UNROLL
    for (unsigned r = 0; r < kInFlight; r++) {
      const unsigned i = min(first + r * blockDim.x, count * kQuads - 1);
      quads[r] = in[size_t{tile.offset(i / kQuads)} * kQuads + i % kQuads];
    }
    PL_UNROLL
    for (unsigned r = 0; r < kInFlight; r++) {
      const unsigned i = first + r * blockDim.x;
      if (i < count * kQuads) board.at(i / kQuads, i % kQuads) = quads[r];
    }
  }
}

// When it reverses, adjacent threads take the positions that become adjacent.
template <int N>
__device__ void store_tile(Quad *out, Board<N> board, const Pass &pass, size_t origin,
                           unsigned count) {
  constexpr unsigned kQuads = Board<N>::kQuads;
  const unsigned columns = low_bits(pass.log_length);
  for (unsigned i = threadIdx.x; i < count * kQuads; i += blockDim.x) {
    unsigned position = i / kQuads;
    if (pass.reverses) position = reverse_low(position, min(pass.log_length, pass.tile.bits()));
    size_t index = origin + pass.tile.offset(position);
    if (pass.reverses) {
      const unsigned column = reverse_low(static_cast<unsigned>(index), pass.log_length);
      index = (index & ~size_t{columns}) | ((pass.scale ? 0 - column : column) & columns);
    }
    out[index * kQuads + i % kQuads] = board.at(position, i % kQuads);
  }
}

template <int N>
__global__ void __launch_bounds__(kMostThreads)
    modular_pass(Field<N> field, Quad *out, const Quad *in, const Element<N> *roots, Pass pass) {
  const Tile tile = pass.tile;
  const Board<N> board(tile);
  const size_t origin = tile.origin(blockIdx.x);
  const auto count = static_cast<unsigned>(min(size_t{tile.size()}, pass.total - origin));
  const unsigned columns = roots ? low_bits(pass.log_length) : 0;
  load_tile(board, in + origin * Board<N>::kQuads, tile, count);
  __syncthreads();
  for (unsigned bit = pass.first + pass.stages; bit-- > pass.first;) {
    const unsigned stage = bit < tile.low ? bit : bit - tile.low + tile.shift;
    for (unsigned pair = threadIdx.x; pair < count / 2; pair += blockDim.x) {
      const unsigned lower = pair + (pair >> bit << bit), upper = lower + (1U << bit);
      const unsigned column = (static_cast<unsigned>(origin) + tile.offset(lower)) & columns;
      Element<N> b = board.get(upper);
      if (const unsigned root = column >> stage >> 1) b = field.mul(b, roots[root]);
      const Element<N> a = board.get(lower);
      board.put(lower, field.add(a, b));
      board.put(upper, field.sub(a, b));
    }
    __syncthreads();
  }
  if (pass.scale) {
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x)
      board.put(i, field.mul_limb(board.get(i), pass.scale));
    __syncthreads();
  }
  store_tile(out, board, pass, origin, count);
}

// The passes of one transform.
template <int N>
class Transform {
 public:
  Transform(pl_device *device, const Field<N> &field, pl_shape rows, const pl_word *roots)
      : device_(device),
        field_(field),
        roots_(reinterpret_cast<const Element<N> *>(roots)),
        log_length_(pl_log(rows.length)),
        total_(pl_entries(rows)) {}

  // Reversal moves entries between tiles, so an NTT of several passes goes by way of scratch.
  void run(Quad *data, bool inverse) const {
    const unsigned most = kTileBits - kRunBits;
    const unsigned last_most = roots_ && log_length_ > kTileBits ? most : kTileBits;
    Quad *work = data;
    if (roots_ && log_length_ > kTileBits)
      work = static_cast<Quad *>(pl_device_scratch(device_, total_ * sizeof(Element<N>)));
    const Quad *in = data;
    unsigned left = log_length_;
    for (unsigned stages; left > last_most; in = work) {
      stages = roots_ ? next_pass(left, most) : next_pass(left - last_most, most);
      left -= stages;
      const Tile tile = Tile::strided(tile_bits(stages + kRunBits, left + stages), left, stages);
      launch(work, in, {tile, tile.low, stages, log_length_, total_, false, 0});
    }
    const Limb scale = inverse ? Limb{1} << (32 - log_length_) : 0;
    launch(data, in, {last_tile(left), 0, left, log_length_, total_, roots_ != nullptr, scale});
  }

 private:
  static constexpr unsigned kTileBits = floor_log(kTileBytes / sizeof(Element<N>));
  static constexpr unsigned kRunBits = floor_log(kRunBytes / sizeof(Element<N>));

  // Tiles shrink until there are enough to fill the GPU.
  unsigned tile_bits(unsigned least, unsigned most) const {
    const unsigned spread = floor_log(total_ / (2 * device_->multiprocessors));
    return std::min({std::max({spread, least, kLaneBits + 1}), most, kTileBits});
  }

  // The top bits of a row become the lowest on reversal, and so make the runs of the output.
  Tile last_tile(unsigned stages) const {
    if (!roots_ || stages == log_length_) return Tile::contiguous(tile_bits(stages, kTileBits));
    const unsigned top = tile_bits(stages + kRunBits, log_length_) - stages;
    return {stages, log_length_ - top, top};
  }

  void launch(Quad *out, const Quad *in, const Pass &pass) const {
    const unsigned size = pass.tile.size();
    const Grid grid = {pl_ceil_div(total_, size), std::min(size / 2, kMostThreads),
                       Board<N>::bytes(pass.tile)};
    launch_blocks(device_, modular_pass<N>, grid, field_, out, in, roots_, pass);
  }

  pl_device *device_;
  Field<N> field_;
  const Element<N> *roots_;
  unsigned log_length_;
  size_t total_;
};

template <int N>
__global__ void multiply_entries(Field<N> field, pl_word *out, const pl_word *a, const pl_word *b,
                                 size_t b_step, size_t count) {
  using E = Element<N>;
  const size_t i = entry_index();
  if (i >= count) return;
  reinterpret_cast<E *>(out)[i] =
      field.mul(reinterpret_cast<const E *>(a)[i], reinterpret_cast<const E *>(b)[i * b_step]);
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

void pl_modular_gpu(pl_device *device, const pl_field *f, pl_word *data, pl_shape rows,
                    const pl_word *roots, bool inverse) {
  pl::with_field(f, [&](auto field) {
    Transform(device, field, rows, roots).run(reinterpret_cast<Quad *>(data), inverse);
  });
}

void pl_products_gpu(pl_device *device, const pl_field *f, pl_word *out, const pl_word *a,
                     const pl_word *b, size_t b_step, size_t count) {
  pl::with_field(f, [&](auto field) {
    launch_blocks(device, multiply_entries<decltype(field)::kLimbs>, grid_of_entries(count), field,
                  out, a, b, b_step, count);
  });
}
