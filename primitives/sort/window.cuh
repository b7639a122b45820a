// Between rows of keys in global memory and a tile of items in shared memory, where each row is
// padded to a power of two.
#ifndef PL_PRIMITIVES_SORT_WINDOW_CUH
#define PL_PRIMITIVES_SORT_WINDOW_CUH

#include "primitives/sort/item.cuh"

namespace pl::butterfly {

constexpr unsigned kHeldBits = 4, kHeld = 1 << kHeldBits;  // items for each thread of a block

template <typename Key>
struct Rows {
  Order<Key> order;
  Key *keys;
  uint32_t *places;  // between passes, if there are several
  void *values;
  const void *old_values;
  size_t batch;
  unsigned value_bytes, length, log_length;
  unsigned reciprocal;  // ⌈2^32/length⌉ if a tile has several rows, or else 0
};

// Each word of the items has a plane of its own. A gap after every 32 words lets the lanes take
// adjacent items, or every sixteenth, from different banks.
template <typename Item>
class Board {
 public:
  PL_INLINE static unsigned slot(unsigned position) { return position + position / 32; }
  static size_t bytes(unsigned tile_bits) { return slot(1U << tile_bits) * sizeof(Item); }

  __device__ Item get(unsigned at) const {
    Item x;
    PL_UNROLL
    for (unsigned w = 0; w < Item::kWords; w++) x.word[w] = words_[w * pitch_ + at];
    return x;
  }

  __device__ void put(unsigned at, Item x) const {
    PL_UNROLL
    for (unsigned w = 0; w < Item::kWords; w++) words_[w * pitch_ + at] = x.word[w];
  }

 private:
  uint32_t *words_ = shared_memory<uint32_t>();
  unsigned pitch_ = slot(kHeld * blockDim.x);
};

// The keys that a block's tile covers: whole rows, or a part of one. Threads take them in turns, so
// that memory is read and written in runs, and padding costs nothing here. The turns must be
// evenly spaced: the top four bits of a position lie in one of the tile's two fields.
template <typename Item>
class Window {
 public:
  using Key = typename Item::Key;

  __device__ Window(const Rows<Key> &rows, Tile tile) : rows_(rows), tile_(tile) {
    const size_t origin = tile.origin(blockIdx.x), row = origin >> rows.log_length;
    const size_t whole_rows = max(tile.size() >> rows.log_length, 1U);
    column_ = static_cast<unsigned>(origin) & low_bits(rows.log_length);
    row_start_ = row * rows.length;
    extent_ = static_cast<unsigned>(min(rows.batch - row, whole_rows)) * rows.length;
  }

  __device__ unsigned first_column() const { return column_; }

  // With `descends`, items are complemented on their way in and out, which turns their order round.
  __device__ void load(Board<Item> board, bool descends, bool is_first) const {
    const Order<Key> order = rows_.order.turned(0 - Key{descends});
    const Key *keys = in_rows(rows_.keys);
    const uint32_t *places = in_rows(rows_.places);
    Key own_keys[kHeld];
    uint32_t own_places[kHeld];
    fetch(own_keys, [&](Entry entry) { return keys[entry.at]; });
    if (Item::kPlaced && !is_first)
      fetch(own_places, [&](Entry entry) { return places[entry.at]; });
    else
      fetch(own_places, [&](Entry entry) { return entry.at; });
    for_each([&](unsigned turn, Entry entry) {
      const uint32_t place = own_places[turn] ^ (0U - descends);
      board.put(entry.slot, Item::make(order.rank(own_keys[turn]), place));
    });
  }

  // For a tile of whole rows, whose values will be wanted as soon as it is sorted.
  __device__ void prefetch_values() const {
    const auto *values = static_cast<const char *>(rows_.values) + row_start_ * rows_.value_bytes;
    const unsigned bytes = extent_ * rows_.value_bytes, step = blockDim.x * kPrefetchBytes;
    for (unsigned at = threadIdx.x * kPrefetchBytes; at < bytes; at += step)
      prefetch_to_l2(values + at);
  }

  __device__ void store(Board<Item> board, bool descends, bool is_last) const {
    const Order<Key> order = rows_.order.turned(0 - Key{descends});
    Key *keys = in_rows(rows_.keys);
    uint32_t *places = in_rows(rows_.places);
    for_each([&](unsigned /*turn*/, Entry entry) {
      const Item x = board.get(entry.slot);
      keys[entry.at] = order.key(x.rank());
      if (Item::kPlaced && !is_last) places[entry.at] = x.place() ^ (0U - descends);
    });
    if (!Item::kPlaced || !is_last) return;
    rows_.value_bytes == 4 ? move_values<uint32_t>(board) : move_values<uint64_t>(board);
  }

 private:
  struct Entry {
    unsigned at;  // from the start of the tile's first row; places count from there too
    unsigned slot;
  };

  template <typename T>
  __device__ T *in_rows(T *array) const {
    return array ? opaque(array + row_start_) : nullptr;
  }

  __device__ Entry entry_of(unsigned thread, unsigned turn) const {
    const unsigned i = thread + turn * blockDim.x, row = __umulhi(i, rows_.reciprocal);
    const unsigned padding = (1U << rows_.log_length) - rows_.length;
    return {column_ + tile_.offset(thread) + turn * tile_.offset(blockDim.x),
            Board<Item>::slot(i + row * padding)};
  }

  // These two find the entries afresh: kept, they would take the registers that the items need.
  template <typename Body>
  __device__ void for_each(Body body) const {
    const unsigned thread = opaque(threadIdx.x);
    PL_UNROLL
    for (unsigned turn = 0; turn < kHeld; turn++) {
      if (entry_of(thread, turn).at >= extent_) return;
      body(turn, entry_of(thread, turn));
    }
  }

  template <typename T, typename Read>
  __device__ void fetch(T (&out)[kHeld], Read read) const {
    const unsigned thread = opaque(threadIdx.x);
    PL_UNROLL
    for (unsigned turn = 0; turn < kHeld; turn++)
      out[turn] = entry_of(thread, turn).at < extent_ ? read(entry_of(thread, turn)) : 0;
  }

  // The old values are the same array as the new, if the tile has whole rows.
  template <typename Value>
  __device__ void move_values(Board<Item> board) const {
    const Value *from = in_rows(static_cast<const Value *>(rows_.old_values));
    Value *to = in_rows(static_cast<Value *>(rows_.values));
    Value values[kHeld];
    fetch(values, [&](Entry entry) { return from[board.get(entry.slot).place()]; });
    __syncthreads();
    for_each([&](unsigned turn, Entry entry) { to[entry.at] = values[turn]; });
  }

  const Rows<Key> &rows_;
  Tile tile_;
  size_t row_start_;
  unsigned column_, extent_;
};

}  // namespace pl::butterfly

#endif
