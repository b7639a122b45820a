// The Walsh transform of numbers on a GPU. A tile lives in registers, 16 vectors of 16 bytes to a
// thread, and the bits of a position in it are, from the lowest:
//
//   within a vector | 5 for the lane | 4 for the thread's vectors | up to 4 for the warp
//
// Stages on the lane's bits are shuffles. For the warp's bits, the last two fields change places
// through shared memory, so a tile of 128 KB takes one barrier.
#include "primitives/butterfly/tile.cuh"

extern "C" {
#include "primitives/walsh/boolean.h"
}

namespace pl::butterfly {
namespace {

constexpr unsigned kHeldBits = 4, kHeld = 1 << kHeldBits;
constexpr unsigned kWarpTileBits = kLaneBits + kHeldBits;  // of vectors
constexpr unsigned kMostThreads = kWarp << kHeldBits;

// The butterflies. `pair` has both entries; `across` has one, with the `weight` of its side, and
// what the partner lane has `sent` for the other. Integers are unsigned, to wrap around.
template <typename T>
struct Sums {
  using Number = T;

  __device__ static void pair(T &a, T &b) {
    const T difference = a - b;
    a = a + b, b = difference;
  }

  __device__ static T weight(bool upper) { return static_cast<T>(upper ? -1 : 1); }
  __device__ static T sent(T own) { return own; }
  __device__ static T across(T own, T weight, T received) { return own * weight + received; }
};

// (a − b)/2 and (a + b)/2 without overflow, exact if a and b have the same parity.
template <typename T>
struct Means {
  using Number = T;

  __device__ static T half(T x) {
    return static_cast<T>(static_cast<std::make_signed_t<T>>(x) >> 1);
  }

  __device__ static void pair(T &a, T &b) {
    b = half(a) - half(b);
    a -= b;
  }

  // As a product, the choice runs beside the shifts, in another unit.
  __device__ static T weight(bool upper) { return opaque(upper ? 0U : 1U); }
  __device__ static T sent(T own) { return half(own); }

  __device__ static T across(T own, T weight, T received) {
    return own * weight + received - half(own);
  }
};

template <>
struct Means<float> : Sums<float> {
  // The intrinsic does not fuse with the next stage's sum, so it rounds as the CPU does.
  __device__ static float half(float x) { return __fmul_rn(x, 0.5F); }

  __device__ static void pair(float &a, float &b) {
    Sums::pair(a, b);
    a = half(a), b = half(b);
  }

  __device__ static float across(float own, float weight, float received) {
    return half(Sums::across(own, weight, received));
  }
};

template <typename T>
struct alignas(16) Vector {
  static constexpr unsigned kSize = 16 / sizeof(T), kBits = floor_log(kSize);
  T at[kSize];
};

// A thread's share of a tile. Each kind of stage takes a mask of those that are wanted.
template <typename Butterfly>
struct Share {
  using T = typename Butterfly::Number;
  using V = Vector<T>;
  V held[kHeld];

  __device__ void within_vectors(unsigned stages) {
    PL_UNROLL
    for (unsigned half = 1; half < V::kSize; half *= 2) {
      if (!(stages & half)) continue;
      PL_UNROLL
      for (V &v : held) {
        PL_UNROLL
        for (unsigned i = 0; i < V::kSize; i++)
          if (!(i & half)) Butterfly::pair(v.at[i], v.at[i + half]);
      }
    }
  }

  __device__ void across_lanes(unsigned stages) {
    PL_UNROLL
    for (unsigned half = 1; half < kWarp; half *= 2) {
      if (!(stages & half)) continue;
      const T weight = Butterfly::weight(threadIdx.x & half);
      PL_UNROLL
      for (V &v : held) {
        V other;
        PL_UNROLL
        for (unsigned i = 0; i < V::kSize; i++) other.at[i] = Butterfly::sent(v.at[i]);
        other = shuffle(other, half);
        PL_UNROLL
        for (unsigned i = 0; i < V::kSize; i++)
          v.at[i] = Butterfly::across(v.at[i], weight, other.at[i]);
      }
    }
  }

  __device__ void across_vectors(unsigned stages) {
    PL_UNROLL
    for (unsigned half = 1; half < kHeld; half *= 2) {
      if (!(stages & half)) continue;
      PL_UNROLL
      for (unsigned r = 0; r < kHeld; r++) {
        PL_UNROLL
        for (unsigned i = 0; i < V::kSize; i++)
          if (!(r & half)) Butterfly::pair(held[r].at[i], held[r + half].at[i]);
      }
    }
  }
};

// Where a thread's vectors are in the tile: at first, first + step, and so on.
struct Layout {
  unsigned first, step;
};

// Calls whole(vector, memory) for each vector held. In a tile that is cut short or not aligned, it
// calls single(number, memory) for each number that exists.
template <typename T, typename Whole, typename Single>
__device__ void visit(Vector<T> (&held)[kHeld], T *data, size_t total, Tile tile, Layout layout,
                      Whole whole, Single single) {
  using V = Vector<T>;
  const size_t origin = tile.origin(blockIdx.x);
  const size_t start = origin + tile.offset(layout.first * V::kSize);
  if (origin + tile.size() <= total && reinterpret_cast<uintptr_t>(data) % sizeof(V) == 0) {
    PL_UNROLL
    for (unsigned r = 0; r < kHeld; r++)
      whole(held[r],
            *reinterpret_cast<V *>(data + start + tile.offset(r * layout.step * V::kSize)));
    return;
  }
  PL_UNROLL
  for (unsigned r = 0; r < kHeld; r++) {
    const size_t index = start + tile.offset(r * layout.step * V::kSize);
    PL_UNROLL
    for (unsigned i = 0; i < V::kSize; i++)
      if (index + i < total) single(held[r].at[i], data[index + i]);
  }
}

// Runs of 64 bytes are taken only where they save a pass.
constexpr unsigned kShortestRun = 64, kGoodRun = 128;

struct Pass {
  Tile tile;
  unsigned stages;  // a mask of the bits of a position
  unsigned lead;    // if not 0, each block asks L2 for the tile of the block that many later
};

template <typename T>
__device__ void prefetch_tile(const T *data, size_t total, Tile tile, unsigned number) {
  constexpr unsigned kRun = kPrefetchBytes / sizeof(T);
  const size_t origin = tile.origin(number);
  if (origin + tile.size() > total) return;
  for (unsigned i = threadIdx.x * kRun; i < tile.size(); i += blockDim.x * kRun)
    prefetch_to_l2(data + origin + tile.offset(i));
}

template <typename V>
__device__ void change_layout(V (&held)[kHeld], Layout from, Layout to) {
  V *board = shared_memory<V>();
  PL_UNROLL
  for (unsigned r = 0; r < kHeld; r++) board[from.first + r * from.step] = held[r];
  __syncthreads();
  PL_UNROLL
  for (unsigned r = 0; r < kHeld; r++) held[r] = board[to.first + r * to.step];
}

template <typename Butterfly>
__global__ void __launch_bounds__(kMostThreads)
    walsh_pass(typename Butterfly::Number *data, size_t total, Pass pass) {
  constexpr unsigned kBits = Share<Butterfly>::V::kBits;
  const auto load = [](auto &held, auto &memory) { held = memory; };
  const auto store = [](auto &held, auto &memory) { memory = held; };
  const Layout by_warp = {threadIdx.x / kWarp << kWarpTileBits | threadIdx.x % kWarp, kWarp};
  const Layout by_block = {threadIdx.x, blockDim.x};
  const unsigned warp_stages = pass.stages & ~low_bits(kBits + kWarpTileBits);
  Share<Butterfly> x = {};
  visit(x.held, data, total, pass.tile, by_warp, load, load);
  x.within_vectors(pass.stages);
  if (pass.lead) prefetch_tile(data, total, pass.tile, blockIdx.x + pass.lead);
  x.across_lanes(pass.stages >> kBits);
  x.across_vectors(pass.stages >> (kBits + kLaneBits));
  if (warp_stages) {
    change_layout(x.held, by_warp, by_block);
    x.across_vectors(warp_stages >> (pass.tile.bits() - kHeldBits));
  }
  visit(x.held, data, total, pass.tile, warp_stages ? by_block : by_warp, store, store);
}

// The smallest tile that needs no more passes than the largest: small ones overlap better.
template <typename T>
unsigned tile_bits(const pl_device *device, unsigned stages) {
  const auto passes = [&](unsigned bits, unsigned run) {
    return stages <= bits ? 1 : 1 + count_passes(stages - bits, bits - floor_log(run / sizeof(T)));
  };
  unsigned bits = Vector<T>::kBits + kWarpTileBits;
  const unsigned most = std::min(bits + kHeldBits, floor_log(device->shared_bytes / sizeof(T)));
  while (bits < most && passes(bits, kGoodRun) > passes(most, kShortestRun)) bits++;
  return bits;
}

template <typename Butterfly>
void run_passes(pl_device *device, void *data, pl_shape rows) {
  using T = typename Butterfly::Number;
  constexpr unsigned kOneWarpBits = Vector<T>::kBits + kWarpTileBits;
  constexpr unsigned kRunBits = floor_log(kShortestRun / sizeof(T));
  const unsigned stages = pl_log(rows.length), bits = tile_bits<T>(device, stages);
  const size_t total = pl_entries(rows);
  const Grid grid = {pl_ceil_div(total, pl_power(bits)), kWarp << (bits - kOneWarpBits),
                     bits > kOneWarpBits ? sizeof(T) << bits : 0};
  // The largest block has a multiprocessor to itself, and so nothing to hide its loads behind.
  const auto lead =
      static_cast<unsigned>(grid.threads == kMostThreads ? device->multiprocessors / 4 : 0);
  const auto run = [&](Tile tile, unsigned mask) {
    launch_blocks(device, walsh_pass<Butterfly>, grid, static_cast<T *>(data), total,
                  Pass{tile, mask, lead});
  };

  run(Tile::contiguous(bits), low_bits(std::min(stages, bits)));
  for (unsigned done = bits; done < stages;) {
    const unsigned count = next_pass(stages - done, bits - kRunBits);
    run(Tile::strided(bits, done, count), low_bits(count) << (bits - count));
    done += count;
  }
}

template <typename T>
void transform(pl_device *device, void *data, pl_shape rows, bool inverse) {
  (inverse ? run_passes<Means<T>> : run_passes<Sums<T>>)(device, data, rows);
}

constexpr unsigned kSignsPerThread = 8;

__global__ void make_signs(int32_t *out, pl_functions functions, unsigned log_length) {
  const size_t first = size_t{blockIdx.x} * kEntryThreads * kSignsPerThread + threadIdx.x;
  const size_t total = pl_entries(functions.rows);
  int32_t signs[kSignsPerThread];
  PL_UNROLL
  for (unsigned r = 0; r < kSignsPerThread; r++)
    signs[r] = pl_sign_at(functions, log_length, min(first + r * kEntryThreads, total - 1));
  PL_UNROLL
  for (unsigned r = 0; r < kSignsPerThread; r++)
    if (first + r * kEntryThreads < total) out[first + r * kEntryThreads] = signs[r];
}

__global__ void find_distances(uint32_t *out, const int32_t *ends, pl_shape rows) {
  const size_t i = entry_index();
  if (i < rows.batch) out[i] = pl_distance(ends + 2 * i, rows.length);
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

void pl_walsh_gpu(pl_device *device, pl_walsh_type type, void *data, pl_shape rows, bool inverse) {
  switch (type) {
    case PL_WALSH_INT32: transform<uint32_t>(device, data, rows, inverse); break;
    case PL_WALSH_INT64: transform<uint64_t>(device, data, rows, inverse); break;
    case PL_WALSH_FLOAT: transform<float>(device, data, rows, inverse); break;
  }
}

void pl_signs_gpu(pl_device *device, int32_t *out, pl_functions functions) {
  const size_t threads = pl_ceil_div(pl_entries(functions.rows), kSignsPerThread);
  launch_blocks(device, make_signs, grid_of_entries(threads), out, functions,
                pl_log(functions.rows.length));
}

void pl_distances_gpu(pl_device *device, uint32_t *out, const int32_t *ends, pl_shape rows) {
  launch_blocks(device, find_distances, grid_of_entries(rows.batch), out, ends, rows);
}
