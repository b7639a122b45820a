// A thread sums one quad over one piece, so adjacent threads read a source with one request. No
// carry passes between limbs, and the kernel is the same for every width of prime.
#include "sparse/gather.cuh"

namespace pl {
namespace {

// Σ c·limb for four limbs. The multiplier wants both factors signed, so each limb is taken less
// 2^31, and 2^31·Σc is added back at the end.
class QuadSum {
 public:
  __device__ void add(uint4 x, int32_t c) {
    const uint32_t limbs[] = {x.x, x.y, x.z, x.w};
#pragma unroll
    for (int l = 0; l < 4; l++) sum_[l] += int64_t{static_cast<int32_t>(limbs[l] ^ 1U << 31)} * c;
    total_ += c;
  }

  __device__ int64_t limb(int l) const { return sum_[l] + total_ * (int64_t{1} << 31); }

 private:
  int64_t sum_[4] = {};
  int32_t total_ = 0;
};

struct Sources {
  const char *first;
  uint32_t pitch;  // in bytes

  __device__ uint4 operator[](uint32_t i) const {
    return __ldg(reinterpret_cast<const uint4 *>(first + uint64_t{i} * pitch));
  }
};

// The matrix is read once: it is streamed, to leave the caches to the sources.
__device__ void sum_narrow(QuadSum &sum, const uint4 *step, uint32_t steps, Sources x,
                           uint32_t offset_bits) {
  const uint32_t mask = (1U << offset_bits) - 1;
  uint4 next = __ldcs(step);
#pragma unroll 1
  while (steps--) {
    const uint32_t words[] = {next.x, next.y, next.z, next.w};
    uint4 gathered[kStepWords];
#pragma unroll
    for (unsigned k = 0; k < kStepWords; k++) gathered[k] = x[words[k] & mask];
    if (steps) next = __ldcs(step += kSlicePieces);
#pragma unroll
    for (unsigned k = 0; k < kStepWords; k++)
      sum.add(gathered[k], static_cast<int32_t>(words[k]) >> offset_bits);
  }
}

__device__ void sum_wide(QuadSum &sum, const uint4 *step, uint32_t steps, Sources x) {
#pragma unroll 1
  for (; steps--; step += kSlicePieces) {
    uint4 words = __ldcs(step);
    sum.add(x[words.x], static_cast<int32_t>(words.y));
    sum.add(x[words.z], static_cast<int32_t>(words.w));
  }
}

__device__ void store(const QuadSum &sum, uint4 *low, int32_t *high) {
  uint32_t limbs[4];
  int64_t carry = 0;
#pragma unroll
  for (int l = 0; l < 4; l++) {
    carry += sum.limb(l);
    limbs[l] = static_cast<uint32_t>(carry);
    carry >>= 32;
  }
  __stcs(low, make_uint4(limbs[0], limbs[1], limbs[2], limbs[3]));
  __stcs(high, static_cast<int32_t>(carry));
}

__global__ void __launch_bounds__(kThreads) sum_pieces(Slices s, Tile tile, Sums sums) {
  // A slice is `quads` whole warps, which keeps the divisions 32 bits wide.
  uint32_t warp = blockIdx.x * (kThreads / kWarp) + threadIdx.x / kWarp, slice = warp / tile.quads;
  if (slice >= s.pieces / kSlicePieces) return;
  uint32_t lane = warp % tile.quads * kWarp + threadIdx.x % kWarp;
  uint32_t in_slice = lane / tile.quads, quad = lane % tile.quads;

  Piece piece = s.piece[slice * kSlicePieces + in_slice];
  const uint4 *step = s.steps + s.first_step[slice] * kSlicePieces + in_slice;
  auto steps = static_cast<uint32_t>(s.first_step[slice + 1] - s.first_step[slice]);
  Sources x = {reinterpret_cast<const char *>(tile.in + quad),
               static_cast<uint32_t>(tile.pitch * sizeof(uint4))};
  QuadSum sum;
  if (piece.first_source == kNone) {
    sum_wide(sum, step, steps, x);
  } else {
    x.first += uint64_t{piece.first_source} * x.pitch;
    sum_narrow(sum, step, steps, x, s.offset_bits);
  }

  if (piece.tally == kNone) {
    store(sum, sums.low + thread_index(), sums.high + thread_index());
  } else {
    unsigned long long *tally = sums.tallies + (size_t{piece.tally} * tile.quads + quad) * 4;
#pragma unroll
    for (int l = 0; l < 4; l++) atomicAdd(tally + l, static_cast<unsigned long long>(sum.limb(l)));
  }
}

}  // namespace

void gather(pl_device *device, const Slices &slices, Tile tile, Sums sums) {
  launch(device, sum_pieces, size_t{slices.pieces} * tile.quads, slices, tile, sums);
}

}  // namespace pl
