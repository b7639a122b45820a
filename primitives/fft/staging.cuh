// A thread block's tile, and how it is filled and drained when no stage can do that by itself.
#ifndef PL_PRIMITIVES_FFT_STAGING_CUH
#define PL_PRIMITIVES_FFT_STAGING_CUH

#include "primitives/fft/lookup.cuh"

namespace pl::fft {

// A Block has an `index`; `each(count, body)`, which deals items to its threads; `barrier()`; and
// `prefetch(address)`.
template <typename Real, typename Block>
struct Staging {
  using Number = Complex<Real>;

  const pl_fft_pass &pass;
  Block block;
  Number *tile;

  // An item's line among all of the pass; and in the tile.
  PL_FFT_INLINE uint32_t number(pl_fft_item item) const {
    return block.index * pass.tile.lines + item.line;
  }
  PL_FFT_INLINE Number *line(pl_fft_item item) const { return tile + item.line * pass.tile.pitch; }

  // The lines of this tile. Only the last tile can have fewer than the others.
  PL_FFT_INLINE uint32_t lines() const {
    uint32_t left = pass.lines - number({});
    return left < pass.tile.lines ? left : pass.tile.lines;
  }

  PL_FFT_INLINE void fill() const {
    if (pass.in.format == PL_FFT_AS_PAIRED)
      fill_pairs();
    else if (is_rows(pass.in))
      fill_rows();
    else
      fill_entries();
  }

  PL_FFT_INLINE void drain() const {
    if (pass.out.format == PL_FFT_AS_PAIRED)
      pass.out.order.across ? drain_folded_pairs() : drain_pairs();
    else if (is_rows(pass.out))
      drain_rows();
    else
      drain_entries();
  }

 private:
  struct Entry {
    Number value;
    uint32_t position;
  };

  struct PairAt {
    Pair<Real> pair;
    size_t origin;
    uint32_t position;
  };

  PL_FFT_INLINE bool is_rows(const pl_fft_side &side) const {
    return side.format == PL_FFT_AS_COMPLEX && !pass.in.order.across && side.stride == 1;
  }

  PL_FFT_INLINE const Number *input(pl_fft_item item) const {
    return static_cast<const Number *>(pass.from) + number(item) * pass.in.outer_stride;
  }

  PL_FFT_INLINE Number *output(pl_fft_item item) const {
    return static_cast<Number *>(pass.to) + number(item) * pass.out.outer_stride;
  }

  PL_FFT_INLINE Number &before(pl_fft_item item, uint32_t n) const {
    return line(item)[pl_fft_first_place(&pass.tile, n)];
  }
  PL_FFT_INLINE Number after(pl_fft_item item, uint32_t k) const {
    return line(item)[pass.tile.results[k].place];
  }

  static PL_FFT_INLINE Number scaled(Number z, const pl_fft_side &side, uint32_t position) {
    return side.factors && position < side.extent ? z * look_up<Real>(side.factors, position) : z;
  }

  // A thread fetches a group of items before it puts any, to have several loads in flight. It
  // fetches the first item in place of those that do not exist, so that the loads need no branches.
  template <unsigned kGroup, typename Fetch, typename Put>
  PL_FFT_INLINE void move(pl_fft_order order, uint32_t items_in_line, Fetch fetch, Put put) const {
    uint32_t count = pass.tile.lines * items_in_line, groups = (count + kGroup - 1) / kGroup;
    block.each(groups, [&](uint32_t group) {
      pl_fft_item items[kGroup];
      bool exists[kGroup];
      decltype(fetch(items[0])) values[kGroup];
      unroll<kGroup>([&](auto i) {
        uint32_t n = group + i.value * groups;
        items[i.value] = pl_fft_deal(order, n);
        exists[i.value] = n < count && items[i.value].line < lines();
        values[i.value] = fetch(exists[i.value] ? items[i.value] : pl_fft_item{});
      });
      unroll<kGroup>([&](auto i) {
        if (exists[i.value]) put(items[i.value], values[i.value]);
      });
    });
  }

  PL_FFT_INLINE void fill_rows() const {
    const pl_fft_side &in = pass.in;
    move<8>(
        in.order, pass.tile.length,
        [&](pl_fft_item item) {
          return item.index < in.extent ? input(item)[item.index] : Number{};
        },
        [&](pl_fft_item item, Number z) {
          before(item, item.index) = scaled(z.conjugate_if(in.conjugate), in, item.index);
        });
  }

  PL_FFT_INLINE void drain_rows() const {
    const pl_fft_side &out = pass.out;
    move<4>(
        out.order, pass.tile.length,
        [&](pl_fft_item item) { return scaled(after(item, item.index), out, item.index); },
        [&](pl_fft_item item, Number z) {
          if (item.index < out.extent) output(item)[item.index] = z.conjugate_if(out.conjugate);
        });
  }

  PL_FFT_INLINE void fill_pairs() const {
    uint32_t length = pass.tile.length;
    move<5>(
        pass.in.order, length / 2 + 1,
        [&](pl_fft_item item) {
          return Pair<Real>{input(item)[item.index], input(item)[length - item.index]};
        },
        [&](pl_fft_item item, Pair<Real> pair) {
          pair = pair.tangled(root<Real>(pass.in.roots, item.index), item.index > 0);
          before(item, item.index) = pair.low;
          if (item.index) before(item, length - item.index) = pair.high;
        });
  }

  PL_FFT_INLINE void drain_pairs() const {
    uint32_t length = pass.tile.length;
    move<3>(
        pass.out.order, length / 2 + 1,
        [&](pl_fft_item item) {
          uint32_t k = item.index;
          return Pair<Real>{after(item, k), after(item, k ? length - k : 0)}.untangled(
              look_up<Real>(pass.out.roots.low, k));
        },
        [&](pl_fft_item item, Pair<Real> pair) {
          output(item)[item.index] = pair.low;
          output(item)[length - item.index] = pair.high;
        });
  }

  // In the last pass of a long axis, a pair comes from two lines.
  PL_FFT_INLINE void drain_folded_pairs() const {
    const pl_fft_side &out = pass.out;
    uint32_t half = pl_fft_half(&out);
    move<2>(
        out.order, pass.tile.length / 2 + 1,
        [&](pl_fft_item item) {
          pl_fft_line at = pl_fft_locate(&pass, true, number(item));
          pl_fft_item mirror = pl_fft_mirror(&pass, at, item);
          uint32_t k = at.first + item.index * at.step;
          Pair<Real> pair = {after(item, item.index), after(mirror, mirror.index)};
          return PairAt{pair.untangled(root<Real>(out.roots, k <= half / 2 ? k : 0)), at.origin, k};
        },
        [&](pl_fft_item, PairAt x) {
          if (x.position > half / 2) return;
          Number *row = static_cast<Number *>(pass.to) + x.origin;
          row[x.position] = x.pair.low;
          row[half - x.position] = x.pair.high;
        });
  }

  PL_FFT_INLINE bool is_mirrored(uint32_t position) const {
    return pass.in.format == PL_FFT_AS_HALF && 2 * position > pass.in.extent;
  }

  PL_FFT_INLINE Entry fetch_entry(pl_fft_item item) const {
    const pl_fft_side &in = pass.in;
    pl_fft_line at = pl_fft_locate(&pass, false, number(item));
    Entry entry = {{}, at.first + item.index * at.step};
    uint32_t stored = is_mirrored(entry.position) ? in.extent - entry.position : entry.position;
    size_t index = at.origin + size_t{stored} * in.stride;
    if (entry.position >= in.extent) return entry;
    if (in.format == PL_FFT_AS_REAL)
      entry.value.re = static_cast<const Real *>(pass.from)[index];
    else
      entry.value = static_cast<const Number *>(pass.from)[index];
    return entry;
  }

  PL_FFT_INLINE void fill_entries() const {
    const pl_fft_side &in = pass.in;
    move<4>(
        in.order, pass.tile.length, [&](pl_fft_item item) { return fetch_entry(item); },
        [&](pl_fft_item item, Entry entry) {
          Number z = entry.value.conjugate_if(in.conjugate != is_mirrored(entry.position));
          before(item, item.index) = scaled(z, in, entry.position);
        });
  }

  PL_FFT_INLINE void put_entry(pl_fft_item item, Number z) const {
    const pl_fft_side &out = pass.out;
    pl_fft_line at = pl_fft_locate(&pass, true, number(item));
    uint32_t position = at.first + item.index * at.step;
    if (position >= out.extent) return;
    z = scaled(z, out, position);
    size_t index = at.origin + size_t{position} * out.stride;
    if (out.format == PL_FFT_AS_REAL)
      static_cast<Real *>(pass.to)[index] = z.re;
    else
      static_cast<Number *>(pass.to)[index] = z.conjugate_if(out.conjugate);
  }

  PL_FFT_INLINE void drain_entries() const {
    move<4>(
        pass.out.order, pass.tile.length, [&](pl_fft_item item) { return after(item, item.index); },
        [&](pl_fft_item item, Number z) { put_entry(item, z); });
  }
};

}  // namespace pl::fft

#endif
