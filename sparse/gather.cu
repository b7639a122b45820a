// A thread sums one quad over one piece, so adjacent threads read a source with one request. No
// carry passes between limbs, and the kernels are the same for every width of prime.
#include "sparse/gather.cuh"

#if CUDART_VERSION < 12040
#define __maxnreg__(registers)
#endif

namespace pl {
namespace {

// The staged kernel leaves most of a multiprocessor's threads and registers to the other, unless it
// has most of the work.
constexpr unsigned kStagedThreads = 256, kMostStagedThreads = 512;
// Each thread block reserves a KiB of shared memory; this is for all that share a multiprocessor.
constexpr size_t kReservedShared = 16 << 10;

// The multiplier wants both factors signed, so each limb is taken less 2^31.
__device__ uint4 centre(uint4 x) {
  constexpr uint32_t kHalf = 1U << 31;
  return {x.x ^ kHalf, x.y ^ kHalf, x.z ^ kHalf, x.w ^ kHalf};
}

// Σ c·limb for four limbs.
class QuadSum {
 public:
  __device__ void add(uint4 centred, int32_t c) {
    const uint32_t limbs[] = {centred.x, centred.y, centred.z, centred.w};
#pragma unroll
    for (int l = 0; l < 4; l++) sum_[l] += int64_t{static_cast<int32_t>(limbs[l])} * c;
    total_ += c;
  }

  __device__ int64_t limb(int l) const { return sum_[l] + total_ * (int64_t{1} << 31); }

 private:
  int64_t sum_[4] = {};
  int32_t total_ = 0;
};

// A thread's place. A slice is `quads` whole warps.
struct Lane {
  uint32_t slice, piece, quad;  // the piece is counted within the slice

  __device__ Lane(uint32_t warp, uint32_t quads) : slice(warp / quads) {
    uint32_t lane = warp % quads * kWarp + threadIdx.x % kWarp;
    piece = lane / quads, quad = lane % quads;
  }
  __device__ uint32_t index() const { return slice * kSlicePieces + piece; }
};

// L2 takes a sector's atomics as one. So four lanes transpose their sums, and add a quad at a time.
__device__ void add_to_tallies(const QuadSum &sum, Sums sums, uint32_t quad, uint32_t tally) {
  int64_t limbs[] = {sum.limb(0), sum.limb(1), sum.limb(2), sum.limb(3)};
  swap_across(1, limbs[0], limbs[1]), swap_across(1, limbs[2], limbs[3]);
  swap_across(2, limbs[0], limbs[2]), swap_across(2, limbs[1], limbs[3]);
#pragma unroll
  for (int lane = 0; lane < 4; lane++) {
    uint32_t their_tally = __shfl_sync(~0U, tally, lane, 4),
             their_quad = __shfl_sync(~0U, quad, lane, 4);
    if (their_tally != PL_NONE)
      atomicAdd(sums.tally(their_tally, their_quad, threadIdx.x % 4),
                static_cast<unsigned long long>(limbs[lane]));
  }
}

// By whole warps.
__device__ void deliver(const QuadSum &sum, Sums sums, uint32_t piece, uint32_t quad,
                        uint32_t tally) {
  if (__any_sync(~0U, tally != PL_NONE)) add_to_tallies(sum, sums, quad, tally);
  if (tally != PL_NONE) return;
  uint32_t limbs[4];
  int64_t carry = 0;
#pragma unroll
  for (int l = 0; l < 4; l++) {
    carry += sum.limb(l);
    limbs[l] = static_cast<uint32_t>(carry);
    carry >>= 32;
  }
  size_t at = sums.index(piece, quad);
  __stcs(sums.low + at, make_uint4(limbs[0], limbs[1], limbs[2], limbs[3]));
  __stcs(sums.high + at, static_cast<int32_t>(carry));
}

// A load whose line is the first to leave L2, and never enters L1.
__device__ uint4 load_in_passing(const uint4 *from) {
#if __CUDA_ARCH__ >= 800
  uint64_t policy;
  uint4 x;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
      : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
      : "l"(from), "l"(policy));
  return x;
#else
  return __ldcs(from);
#endif
}

struct Sources {
  const char *first;
  uint32_t pitch;  // in bytes

  __device__ const uint4 *at(uint32_t i) const {
    return reinterpret_cast<const uint4 *>(first + uint64_t{i} * pitch);
  }
  __device__ uint4 operator[](uint32_t i) const { return __ldg(at(i)); }
};

// Sources of which only the first few are worth caching. The others must not evict them.
struct SkewedSources : Sources {
  uint32_t warm;

  __device__ uint4 operator[](uint32_t i) const {
    return i < warm ? __ldg(at(i)) : load_in_passing(at(i));
  }
};

// The matrix is read once: it is streamed, to leave the caches to the sources.
template <typename From>
__device__ void sum_narrow(QuadSum &sum, const uint4 *step, uint32_t steps, From x,
                           uint32_t offset_bits) {
  const uint32_t mask = (1U << offset_bits) - 1;
  uint4 next = __ldcs(step);
#pragma unroll 1
  while (steps--) {
    const uint32_t words[] = {next.x, next.y, next.z, next.w};
    uint4 gathered[4];
#pragma unroll
    for (int k = 0; k < 4; k++) gathered[k] = x[words[k] & mask];
    if (steps) next = __ldcs(step += kSlicePieces);
#pragma unroll
    for (int k = 0; k < 4; k++)
      sum.add(centre(gathered[k]), static_cast<int32_t>(words[k]) >> offset_bits);
  }
}

__device__ void sum_wide(QuadSum &sum, const uint4 *step, uint32_t steps, Sources x) {
#pragma unroll 1
  for (; steps--; step += kSlicePieces) {
    uint4 words = __ldcs(step);
    sum.add(centre(x[words.x]), static_cast<int32_t>(words.y));
    sum.add(centre(x[words.z]), static_cast<int32_t>(words.w));
  }
}

template <bool kSkewed>
__global__ void __maxnreg__(kSkewed ? 48 : 40) sum_pieces(Slices s, SourceTile tile, Sums sums) {
  Lane lane(s.staged_slices * tile.quads + static_cast<uint32_t>(thread_index() / kWarp),
            tile.quads);
  if (lane.slice >= s.slices) return;
  Slice slice = s.slice[lane.slice];
  uint32_t tally = __ldcs(s.piece_tally + lane.index());
  const uint4 *step = s.steps + slice.first_step * kSlicePieces + lane.piece;
  Sources x = {reinterpret_cast<const char *>(tile.in + lane.quad),
               static_cast<uint32_t>(tile.pitch * sizeof(uint4))};
  QuadSum sum;
  if (slice.first_source == PL_NONE) {
    sum_wide(sum, step, slice.steps, x);
  } else {
    x.first += uint64_t{slice.first_source} * x.pitch;
    asm("" : "+l"(x.first));  // or the compiler adds the offset again for every entry
    if constexpr (kSkewed)
      sum_narrow(sum, step, slice.steps, SkewedSources{x, slice.first_source ? 0 : s.warm_sources},
                 s.offset_bits);
    else
      sum_narrow(sum, step, slice.steps, x, s.offset_bits);
  }
  deliver(sum, sums, lane.index(), lane.quad, tally);
}

// One quad of each source, in shared memory and already centred.
struct Band {
  const uint4 *quads;

  __device__ void add(QuadSum &sum, uint32_t entry) const {
    constexpr uint32_t kMask = (1U << PL_STAGED_OFFSET_BITS) - 1;
    sum.add(quads[entry & kMask], static_cast<int16_t>(entry) >> PL_STAGED_OFFSET_BITS);
  }

  __device__ void add(QuadSum &sum, uint4 step) const {
#pragma unroll
    for (uint32_t word : {step.x, step.y, step.z, step.w}) add(sum, word), add(sum, word >> 16);
  }
};

// Few threads have to cover the latency of the matrix, so each reads a step while it adds another.
__device__ void sum_staged(QuadSum &sum, const uint4 *step, uint32_t steps, Band band) {
  uint4 even = __ldcs(step), odd;
#pragma unroll 1
  for (; steps >= 2; steps -= 2, step += 2 * kSlicePieces) {
    odd = __ldcs(step + kSlicePieces);
    band.add(sum, even);
    if (steps > 2) even = __ldcs(step + 2 * kSlicePieces);
    band.add(sum, odd);
  }
  if (steps) band.add(sum, even);
}

__device__ void stage_band(uint4 *band, const Slices &s, SourceTile tile, uint32_t quad,
                           uint32_t first) {
  uint32_t count = min(s.band_sources, s.staged_sources - first);
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
    uint32_t source = s.source_at ? __ldg(s.source_at + first + i) : first + i;
    band[i] = centre(__ldg(tile.in + size_t{source} * tile.pitch + quad));
  }
}

// A thread block for each multiprocessor. Its warps take the next slice as they come free.
__global__ void __maxnreg__(48) sum_staged_pieces(Slices s, SourceTile tile, Sums sums) {
  extern __shared__ uint4 band[];
  __shared__ uint32_t next_slice;
  uint32_t quad = blockIdx.x, lane = threadIdx.x % kWarp, first = s.share_start[blockIdx.y];
  for (uint32_t end = s.share_start[blockIdx.y + 1], stop; first < end; first = stop) {
    uint32_t first_source = s.slice[first].first_source;
    stop = min(end, s.band_end[first_source / s.band_sources]);
    __syncthreads();
    stage_band(band, s, tile, quad, first_source);
    if (threadIdx.x == 0) next_slice = first + blockDim.x / kWarp;
    __syncthreads();

    for (uint32_t index = first + threadIdx.x / kWarp; index < stop;) {
      Slice slice = s.slice[index];
      uint32_t piece = index * kSlicePieces + lane, tally = __ldcs(s.piece_tally + piece);
      QuadSum sum;
      sum_staged(sum, s.steps + slice.first_step * kSlicePieces + lane, slice.steps, {band});
      deliver(sum, sums, piece, quad, tally);
      index = __shfl_sync(~0U, lane ? 0 : atomicAdd(&next_slice, 1), 0);
    }
  }
}

size_t band_bytes(const Slices &slices) { return slices.band_sources * sizeof(uint4); }

}  // namespace

int shared_percent(const pl_device *device, const Slices &slices) {
  if (!slices.staged_slices) return cudaSharedmemCarveoutDefault;
  size_t bytes = band_bytes(slices) + kReservedShared;
  return static_cast<int>(pl_min(pl_ceil_div(100 * bytes, device->shared_bytes), 100));
}

void gather_staged(pl_device *device, const Slices &slices, SourceTile tile, Sums sums) {
  size_t bytes = band_bytes(slices);
  prefer_shared(device, sum_staged_pieces, shared_percent(device, slices));
  if (device->err->status ||
      !check(device,
             cudaFuncSetAttribute(sum_staged_pieces, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(bytes))))
    return;
  dim3 grid(tile.quads, slices.shares);
  sum_staged_pieces<<<grid, slices.mostly_staged ? kMostStagedThreads : kStagedThreads, bytes,
                      stream(device)>>>(slices, tile, sums);
  check(device, cudaGetLastError());
}

void gather_rest(pl_device *device, const Slices &slices, SourceTile tile, Sums sums) {
  auto kernel = slices.warm_sources ? sum_pieces<true> : sum_pieces<false>;
  prefer_shared(device, kernel, shared_percent(device, slices));
  launch(device, kernel, size_t{slices.slices - slices.staged_slices} * kSlicePieces * tile.quads,
         slices, tile, sums);
}

}  // namespace pl
