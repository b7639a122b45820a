// What a comparator compares: a key's rank and, if there are values, the key's place in its row.
// The place breaks ties and finds the value at the end, so values never go through a network.
#ifndef PL_PRIMITIVES_SORT_ITEM_CUH
#define PL_PRIMITIVES_SORT_ITEM_CUH

#include "primitives/butterfly/tile.cuh"

extern "C" {
#include "primitives/sort/order.h"
}

namespace pl::butterfly {

// A pl_order for keys whose bits are a Key.
template <typename Key>
class Order {
 public:
  explicit Order(pl_key_type type) : Order(pl_order_of(type)) {}

  // With all bits set in `mask`, the opposite order: each rank is the complement of this one's.
  __device__ Order turned(Key mask) const {
    Order other = *this;
    other.sign_ ^= mask;
    other.nans_ = (nans_ ^ mask) - mask;
    return other;
  }

  __device__ Key rank(Key key) const { return (mirror(key) ^ sign_) - nans_; }
  __device__ Key key(Key rank) const { return mirror((rank + nans_) ^ sign_); }

 private:
  explicit Order(pl_order order)
      : sign_(static_cast<Key>(order.sign)),
        magnitude_(static_cast<Key>(order.magnitude)),
        nans_(static_cast<Key>(order.nans)) {}

  __device__ Key mirror(Key x) const {
    const auto signs = static_cast<std::make_signed_t<Key>>(x) >> (8 * sizeof x - 1);
    return x ^ (static_cast<Key>(signs) & magnitude_);
  }

  Key sign_, magnitude_, nans_;
};

// One number of 32, 64 or 96 bits: the rank, above the place.
template <typename KeyBits, bool kHasPlace>
struct Item {
  using Key = KeyBits;
  static constexpr bool kPlaced = kHasPlace;
  static constexpr unsigned kWords = sizeof(Key) / 4 + kPlaced;
  uint32_t word[kWords];

  __device__ static Item make(Key rank, uint32_t place) {
    Item item = {{place}};
    memcpy(item.word + kPlaced, &rank, sizeof rank);
    return item;
  }

  __device__ static Item greatest() { return make(~Key{0}, ~0U); }

  __device__ uint32_t place() const { return word[0]; }

  __device__ Key rank() const {
    Key rank;
    memcpy(&rank, word + kPlaced, sizeof rank);
    return rank;
  }

  // The compiler would spend seven instructions on 96 bits, where a chain of borrows takes three.
  __device__ bool operator<(const Item &other) const {
    if constexpr (!kPlaced) {
      return rank() < other.rank();
    } else if constexpr (kWords == 2) {
      return (uint64_t{rank()} << 32 | place()) < (uint64_t{other.rank()} << 32 | other.place());
    } else {
      Chain chain;
      chain.sub_first(word[0], other.word[0]);
      chain.sub(word[1], other.word[1]);
      chain.sub(word[2], other.word[2]);
      return chain.sub_last(0, 0);
    }
  }

  __device__ static Item select(bool first, Item a, Item b) {
    PL_UNROLL
    for (unsigned w = 0; w < kWords; w++) a.word[w] = first ? a.word[w] : b.word[w];
    return a;
  }

  // One output of a comparator.
  __device__ static Item extreme(bool greater, Item a, Item b) {
    return select((a < b) != greater, a, b);
  }

  __device__ static void put_in_order(Item &lower, Item &upper) {
    const Item a = lower, b = upper;
    if constexpr (kWords == 1) {
      lower = {{min(a.rank(), b.rank())}}, upper = {{max(a.rank(), b.rank())}};
    } else {
      const bool keep = a < b;
      lower = select(keep, a, b), upper = select(keep, b, a);
    }
  }
};

// Calls body(an Item of the right kind).
template <typename Body>
void with_item(pl_sort_shape shape, Body body) {
  if (pl_key_bytes(shape.key_type) == 4)
    shape.value_bytes ? body(Item<uint32_t, true>{}) : body(Item<uint32_t, false>{});
  else
    shape.value_bytes ? body(Item<uint64_t, true>{}) : body(Item<uint64_t, false>{});
}

}  // namespace pl::butterfly

#endif
