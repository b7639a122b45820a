// How a pass's numbers get from memory into a tile or into registers, and back.
#ifndef PL_PRIMITIVES_FFT_SIDES_CUH
#define PL_PRIMITIVES_FFT_SIDES_CUH

#include "primitives/fft/butterfly.cuh"

extern "C" {
#include "primitives/fft/pass.h"
}

#ifndef LDMODE
#define LDMODE ".L1::no_allocate"
#endif
#ifndef PAIRS
#define PAIRS 5
#endif

namespace pl::fft {

// Reads a number that is needed once, so that it does not push the tables out of L1.
template <typename Number>
PL_FFT_INLINE Number read_once(const Number *at) {
#ifdef __CUDA_ARCH__
  Number z;
  if constexpr (std::is_same_v<Number, Complex<float>>)
    asm volatile("ld.global" LDMODE ".v2.f32 {%0, %1}, [%2];" : "=f"(z.re), "=f"(z.im) : "l"(at));
  else
    asm volatile("ld.global" LDMODE ".v2.f64 {%0, %1}, [%2];" : "=d"(z.re), "=d"(z.im) : "l"(at));
  return z;
#else
  return *at;
#endif
}

template <typename Real>
PL_FFT_INLINE Complex<Real> look_up(const void *table, uint32_t index) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(table));
#endif
  return static_cast<const Complex<Real> *>(table)[index];
}

template <typename Real>
PL_FFT_INLINE Complex<Real> root(const pl_fft_roots &roots, uint32_t power) {
  Complex<Real> low = look_up<Real>(roots.low, power & ((1U << roots.low_bits) - 1));
  return roots.high ? low * look_up<Real>(roots.high, power >> roots.low_bits) : low;
}

// Entries k and length − k of a line.
template <typename Real>
struct Pair {
  Complex<Real> low, high;

  // From the spectrum of reals taken in pairs to twice that of the reals; or, between conjugates,
  // the way back.
  PL_FFT_INLINE Pair mixed(const pl_fft_roots &roots, uint32_t k) const {
    Complex<Real> even = low + high.conjugate();
    Complex<Real> odd = (low - high.conjugate()).over_i() * root<Real>(roots, k);
    return {even + odd, (even - odd).conjugate()};
  }

  PL_FFT_INLINE Pair untangled(const pl_fft_roots &roots, uint32_t k) const {
    Pair twice = mixed(roots, k);
    return {twice.low * Real{0.5}, twice.high * Real{0.5}};
  }

  // The result is conjugated, for an inverse transform. The spectrum's two ends are taken as real.
  PL_FFT_INLINE Pair tangled(const pl_fft_roots &roots, uint32_t k) const {
    return Pair{{low.re, k ? -low.im : 0}, {high.re, k ? -high.im : 0}}.mixed(roots, k);
  }
};

// One pair of a pass that has no stages.
template <typename Real>
PL_FFT_INLINE void convert_pair(const pl_fft_pass &pass, uint32_t n) {
  pl_fft_item item = pl_fft_deal(pass.in.order, n);
  if (item.line >= pass.lines) return;
  auto *from = static_cast<const Complex<Real> *>(pass.from) + item.line * pass.in.outer_stride;
  auto *to = static_cast<Complex<Real> *>(pass.to) + item.line * pass.out.outer_stride;
  uint32_t k = item.index, mirror = pass.tile.length - k;
  bool tangles = pass.in.format == PL_FFT_AS_PAIRED;
  Pair<Real> pair = {from[k], from[k || tangles ? mirror : 0]};
  pair = tangles ? pair.tangled(pass.roots, k) : pair.untangled(pass.roots, k);
  to[k] = pair.low;
  if (k || !tangles) to[mirror] = pair.high;
}

// Calls `move` with each v[k] whose entry index + k·span of the line is stored, and its address.
template <unsigned R, typename Number, typename Pointer, typename Move>
PL_FFT_INLINE void walk(Number (&v)[R], const pl_fft_side &side, Pointer array, pl_fft_line at, uint32_t index, uint32_t span, Move move) {
  uint32_t first = at.first + index * at.step, step = span * at.step, jump = step * side.stride;
  auto start = reinterpret_cast<uintptr_t>(array + at.origin + first * side.stride);
  auto address = [&](unsigned k) { 
    auto p = reinterpret_cast<Pointer>(start + uint64_t{jump} * (k * sizeof(Number)));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(p));
#endif
   return p; };
  if (first + (R - 1) * step < side.extent) {
    unroll<R>([&](auto k) { move(v[k.value], address(k.value)); });
  } else {
    unroll<R - 1>([&](auto k) {
      if (first + k.value * step < side.extent) move(v[k.value], address(k.value));
    });
  }
}

// A Block has `index`, `each(count, body)`, which deals items to its threads, and `barrier()`.
template <typename Real, typename Block>
class Sides {
  using Number = Complex<Real>;

 public:
  PL_FFT_INLINE Sides(const pl_fft_pass &pass, Block block, Number *tile)
      : pass_(pass), block_(block), tile_(tile), first_line_(block.index * pass.tile.lines) {}

 protected:
  PL_FFT_INLINE bool exists(pl_fft_item item) const { return first_line_ + item.line < pass_.lines; }
  PL_FFT_INLINE Number *line(pl_fft_item item) const { return tile_ + item.line * pass_.tile.pitch; }
  PL_FFT_INLINE uint32_t place(uint32_t k) const { return k ? pass_.tile.places[k] : 0; }

  // Loads every `span`th entry of a line, starting with the item.
  template <unsigned R>
  PL_FFT_INLINE void load(Number (&v)[R], pl_fft_item item, uint32_t span) const {
    pl_fft_line at = pl_fft_locate(&pass_, false, first_line_ + item.line);
    unroll<R>([&](auto k) { v[k.value] = {}; });
    walk(v, pass_.in, static_cast<const Number *>(pass_.from), at, item.index, span,
         [](Number &z, const Number *from) { z = read_once(from); });
    if (pass_.in.conjugate) unroll<R>([&](auto k) { v[k.value] = v[k.value].conjugate(); });
  }

  template <unsigned R>
  PL_FFT_INLINE void store(Number (&v)[R], pl_fft_line at, uint32_t index, uint32_t span) const {
    if (pass_.out.conjugate) unroll<R>([&](auto k) { v[k.value] = v[k.value].conjugate(); });
    walk(v, pass_.out, static_cast<Number *>(pass_.to), at, index, span, [](Number &z, Number *to) { *to = z; });
  }

#ifdef __CUDA_ARCH__
  PL_FFT_INLINE void prefetch() const {
    const pl_fft_stage &stage = pass_.tile.stage[0];
    const pl_fft_side &in = pass_.in;
    block_.each(pass_.tile.lines * stage.butterflies, [&](uint32_t n) {
      pl_fft_item item = pl_fft_deal(stage.order, n);
      item.line += pass_.ahead * pass_.tile.lines;
      if (!exists(item)) return;
      pl_fft_line at = pl_fft_locate(&pass_, false, first_line_ + item.line);
      uint32_t first = at.first + item.index * at.step, step = stage.butterflies * at.step;
      const Number *from = static_cast<const Number *>(pass_.from) + at.origin + first * in.stride;
      for (uint32_t k = 0; k < stage.radix && first < in.extent; k++, first += step, from += step * in.stride)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(from));
    });
  }
#endif

  PL_FFT_INLINE void fill() const {
    if (pass_.in.format == PL_FFT_AS_PAIRED)
      fill_pairs();
    else
      fill_entries();
  }

  PL_FFT_INLINE void drain() const {
    bool paired = pass_.out.format == PL_FFT_AS_PAIRED;
    if (paired)
      block_.each(pass_.tile.lines * pairs(), [&](uint32_t n) { drain_pair(pl_fft_deal(pass_.out.order, n)); });
    else
      block_.each(pass_.tile.lines * pass_.tile.length, [&](uint32_t n) { drain_entry(pl_fft_deal(pass_.out.order, n)); });
  }

  const pl_fft_pass &pass_;
  Block block_;
  Number *tile_;
  uint32_t first_line_;

 private:
  struct Entry {
    Number value;
    uint32_t position;
  };

  PL_FFT_INLINE uint32_t pairs() const { return pass_.tile.length / 2 + 1; }

  // A thread fetches several items before it puts any, to keep enough loads in flight.
  template <unsigned kGroup, typename Fetch, typename Put>
  PL_FFT_INLINE void gather(uint32_t items_in_line, Fetch fetch, Put put) const {
    uint32_t count = pass_.tile.lines * items_in_line, groups = (count + kGroup - 1) / kGroup;
    block_.each(groups, [&](uint32_t group) {
      decltype(fetch(pl_fft_item{})) fetched[kGroup] = {};
      auto for_items = [&](auto body) {
        unroll<kGroup>([&](auto i) {
          uint32_t n = group + i.value * groups;
          pl_fft_item item = pl_fft_deal(pass_.in.order, n);
          if (n < count && exists(item)) body(item, fetched[i.value]);
        });
      };
      for_items([&](pl_fft_item item, auto &value) { value = fetch(item); });
      for_items(put);
    });
  }

  PL_FFT_INLINE bool is_mirrored(uint32_t position) const {
    return pass_.in.format == PL_FFT_AS_HALF && 2 * position > pass_.in.extent;
  }

  PL_FFT_INLINE Entry fetch_entry(pl_fft_item item) const {
    const pl_fft_side &in = pass_.in;
    pl_fft_line at = pl_fft_locate(&pass_, false, first_line_ + item.line);
    Entry entry = {{}, at.first + item.index * at.step};
    uint32_t stored = is_mirrored(entry.position) ? in.extent - entry.position : entry.position;
    size_t index = at.origin + stored * in.stride;
    if (entry.position >= in.extent) return entry;
    if (in.format == PL_FFT_AS_REAL)
      entry.value.re = static_cast<const Real *>(pass_.from)[index];
    else
      entry.value = read_once(static_cast<const Number *>(pass_.from) + index);
    return entry;
  }

  PL_FFT_INLINE void fill_entries() const {
    const pl_fft_side &in = pass_.in;
    gather<8>(
        pass_.tile.length, [&](pl_fft_item item) { return fetch_entry(item); },
        [&](pl_fft_item item, Entry entry) {
          Number z = in.conjugate != is_mirrored(entry.position) ? entry.value.conjugate() : entry.value;
          if (in.factors && entry.position < in.extent) z = z * look_up<Real>(in.factors, entry.position);
          line(item)[pl_fft_first_place(&pass_.tile, item.index)] = z;
        });
  }

  PL_FFT_INLINE void fill_pairs() const {
    const pl_fft_tile &tile = pass_.tile;
    gather<PAIRS>(
        pairs(),
        [&](pl_fft_item item) {
          auto *row = static_cast<const Number *>(pass_.from) + (first_line_ + item.line) * pass_.in.outer_stride;
          return Pair<Real>{read_once(row + item.index), read_once(row + (tile.length - item.index))};
        },
        [&](pl_fft_item item, Pair<Real> pair) {
          pair = pair.tangled(pass_.roots, item.index);
          line(item)[pl_fft_first_place(&tile, item.index)] = pair.low;
          if (item.index) line(item)[pl_fft_first_place(&tile, tile.length - item.index)] = pair.high;
        });
  }

  PL_FFT_INLINE void drain_entry(pl_fft_item item) const {
    const pl_fft_side &out = pass_.out;
    pl_fft_line at = pl_fft_locate(&pass_, true, first_line_ + item.line);
    uint32_t position = at.first + item.index * at.step;
    if (!exists(item) || position >= out.extent) return;
    Number z = line(item)[place(item.index)];
    if (out.factors) z = z * look_up<Real>(out.factors, position);
    size_t index = at.origin + position * out.stride;
    if (out.format == PL_FFT_AS_REAL)
      static_cast<Real *>(pass_.to)[index] = z.re;
    else
      static_cast<Number *>(pass_.to)[index] = out.conjugate ? z.conjugate() : z;
  }

  PL_FFT_INLINE void drain_pair(pl_fft_item item) const {
    if (!exists(item)) return;
    uint32_t k = item.index, mirror = pass_.tile.length - k;
    Pair<Real> pair = {line(item)[place(k)], line(item)[place(k ? mirror : 0)]};
    pair = pair.untangled(pass_.roots, k);
    Number *row = static_cast<Number *>(pass_.to) + (first_line_ + item.line) * pass_.out.outer_stride;
    row[k] = pair.low;
    row[mirror] = pair.high;
  }
};

}  // namespace pl::fft

#endif
