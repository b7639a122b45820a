// Batcher's sorting network on a GPU. Level k merges blocks of 2^k keys, in the stages k − 1 to 0.
//
// The low stages come up most often, so a thread holds 16 adjacent items. It gets its partner's for
// a higher stage by shuffles, or through shared memory from another warp. Within a tile every
// comparator points the same way: the first four levels are odd-even merges, and each later one is
// a bitonic merge that starts by reading its second half backwards.
//
// Beyond a tile, blocks ascend and descend in turn instead. A row is padded in thought with
// greatest keys, and the block with its last column always ascends, so the padding never moves and
// needs no global memory.
#include "primitives/sort/window.cuh"

namespace pl::butterfly {
namespace {

constexpr unsigned kLeastTileBits = 10, kMostTileBits = 13, kRunBits = 5;

// A thread's items.
template <typename Item>
struct Share {
  Board<Item> board;
  Item held[kHeld];

  __device__ static unsigned first_slot(unsigned thread) {
    return Board<Item>::slot(kHeld * thread);
  }

  __device__ void take() {
    PL_UNROLL
    for (unsigned r = 0; r < kHeld; r++) held[r] = board.get(first_slot(threadIdx.x) + r);
  }

  __device__ void show() const {
    PL_UNROLL
    for (unsigned r = 0; r < kHeld; r++) board.put(first_slot(threadIdx.x) + r, held[r]);
  }

  __device__ void pad() const {
    PL_UNROLL
    for (unsigned r = 0; r < kHeld; r++) board.put(first_slot(threadIdx.x) + r, Item::greatest());
  }

  // Merges each two sorted runs of `run` items.
  __device__ void merge_runs(unsigned run) {
    PL_UNROLL
    for (unsigned stage = 1; stage <= kHeldBits; stage++) {
      const unsigned half = kHeld >> stage;
      PL_UNROLL
      for (unsigned r = 0; r + half < kHeld; r++)
        if (half == run ? !(r & half) : r & half && r % (2 * run) + half < 2 * run)
          Item::put_in_order(held[r], held[r + half]);
    }
  }

  // The last four stages of a bitonic merge.
  __device__ void finish_merge() {
    PL_UNROLL
    for (unsigned stage = 1; stage <= kHeldBits; stage++) {
      const unsigned half = kHeld >> stage;
      PL_UNROLL
      for (unsigned r = 0; r < kHeld; r++)
        if (!(r & half)) Item::put_in_order(held[r], held[r + half]);
    }
  }

  // Compares item r with item r ^ kMirror of a partner; `other` fetches that by its number.
  template <unsigned kMirror, typename Other>
  __device__ void compare_with(bool is_upper, Other other) {
    PL_UNROLL
    for (unsigned r = 0; r < kHeld / 2; r++) {
      const unsigned s = kHeld - 1 - r;
      const Item for_r = other(r ^ kMirror), for_s = other(s ^ kMirror);
      held[r] = Item::extreme(is_upper, held[r], for_r);
      held[s] = Item::extreme(is_upper, held[s], for_s);
    }
  }

  // A stage between threads. Mirrored, all the lower bits of the positions differ too.
  template <bool kMirrored>
  __device__ void across_threads(unsigned stage) {
    constexpr unsigned kMirror = kMirrored ? kHeld - 1 : 0;
    const unsigned half = 1U << (stage - kHeldBits), distance = kMirrored ? 2 * half - 1 : half;
    const bool is_upper = threadIdx.x & half;
    if (half < kWarp) {
      compare_with<kMirror>(is_upper, [&](unsigned r) { return shuffle(held[r], distance); });
      return;
    }
    show();
    __syncthreads();
    const unsigned partner = first_slot(threadIdx.x ^ distance);
    compare_with<kMirror>(is_upper, [&](unsigned r) { return board.get(partner + r); });
    __syncthreads();
  }

  // The stages of a bitonic merge from below `end` down to `lowest`, which is 0 or at least 4.
  __device__ void merge(unsigned end, unsigned lowest) {
    for (unsigned stage = end; stage-- > max(lowest, kHeldBits);) across_threads<false>(stage);
    if (!lowest) finish_merge();
  }

  __device__ void sort(unsigned levels) {
    PL_UNROLL
    for (unsigned level = 1; level <= kHeldBits; level++)
      if (level <= levels) merge_runs(1U << (level - 1));
    for (unsigned level = kHeldBits + 1; level <= levels; level++) {
      across_threads<true>(level - 1);
      merge(level - 1, 0);
    }
  }
};

// The first pass does every level up to its own. A later one does those stages of its level that
// are the bits of a position from `lowest` on.
struct Pass {
  Tile tile;
  unsigned level, lowest;
  bool is_first, is_last;
};

// Two of the largest blocks share a multiprocessor, unless their items alone fill the registers.
template <typename Item>
__global__ void __launch_bounds__(1 << (kMostTileBits - kHeldBits), Item::kWords < 3 ? 2 : 1)
    network_pass(Rows<typename Item::Key> rows, Pass pass) {
  const Window<Item> window(rows, pass.tile);
  if (window.first_column() >= rows.length) return;
  const bool descends = (window.first_column() ^ (rows.length - 1)) >> pass.level & 1;
  Share<Item> x;
  if (rows.length & (rows.length - 1)) {
    x.pad();
    __syncthreads();
  }
  window.load(x.board, descends, pass.is_first);
  if (Item::kPlaced && pass.is_first && pass.is_last) window.prefetch_values();
  __syncthreads();
  x.take();
  pass.is_first ? x.sort(pass.level) : x.merge(pass.tile.bits(), pass.lowest);
  x.show();
  __syncthreads();
  window.store(x.board, descends, pass.is_last);
}

// Places last from pass to pass, and the last pass fetches values from all over a row.
template <typename Key>
void keep_values_aside(pl_device *device, Rows<Key> &rows) {
  const size_t total = rows.length * rows.batch, bytes = total * rows.value_bytes;
  auto *scratch = static_cast<char *>(pl_device_scratch(device, bytes + total * sizeof(uint32_t)));
  if (!scratch) return;
  pl_device_copy(device, scratch, rows.values, bytes);
  rows.old_values = scratch;
  rows.places = reinterpret_cast<uint32_t *>(scratch + bytes);
}

// The largest tile is halved if it would leave most of the GPU idle.
template <typename Item>
unsigned tile_bits(const pl_device *device, unsigned levels, size_t batch) {
  const bool is_small = (batch << levels >> kMostTileBits) < device->multiprocessors / 2;
  unsigned bits = std::clamp(levels, kLeastTileBits, kMostTileBits - is_small);
  while (Board<Item>::bytes(bits) > device->shared_bytes) bits--;
  return bits;
}

template <typename Item>
void sort_rows(pl_device *device, Rows<typename Item::Key> rows) {
  const unsigned levels = rows.log_length, bits = tile_bits<Item>(device, levels, rows.batch);
  const Grid grid = {pl_ceil_div(rows.batch << levels, pl_power(bits)), 1U << (bits - kHeldBits),
                     Board<Item>::bytes(bits)};
  const auto run = [&](Pass pass) { launch_blocks(device, network_pass<Item>, grid, rows, pass); };

  if (levels < bits)
    rows.reciprocal = static_cast<unsigned>(pl_ceil_div(pl_power(32), rows.length));
  if (levels > bits && Item::kPlaced) keep_values_aside(device, rows);
  run({Tile::contiguous(bits), std::min(levels, bits), 0, true, levels <= bits});
  for (unsigned level = bits + 1; level <= levels; level++) {
    for (unsigned left = level; left > bits;) {
      const unsigned stages = next_pass(left - bits, bits - kRunBits);
      const unsigned high = std::max(stages, kHeldBits);
      run({Tile::strided(bits, left - high, high), level, bits - stages, false, false});
      left -= stages;
    }
    run({Tile::contiguous(bits), level, 0, false, level == levels});
  }
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

void pl_network_gpu(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  with_item(shape, [&](auto item) {
    using Key = typename decltype(item)::Key;
    sort_rows<decltype(item)>(
        device, {Order<Key>(shape.key_type), static_cast<Key *>(keys), nullptr, values, values,
                 shape.batch, static_cast<unsigned>(shape.value_bytes),
                 static_cast<unsigned>(shape.length), pl_log(shape.length), 0});
  });
}
