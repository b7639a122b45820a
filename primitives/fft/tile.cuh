// What a thread block does with its tile of a pass. Lengths and radices are run-time values, so one
// kernel serves every plan.
#ifndef PL_PRIMITIVES_FFT_TILE_CUH
#define PL_PRIMITIVES_FFT_TILE_CUH

#include "primitives/fft/staging.cuh"

namespace pl::fft {

// Hides from the compiler where a value came from.
PL_FFT_INLINE uint32_t opaque(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Left to itself, the compiler works out each address from the start, in five instructions.
template <typename Number>
PL_FFT_INLINE void advance(Number *&at, uint32_t count) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(at) : "r"(count), "n"(sizeof *at));
  __builtin_assume(__isGlobal(at));
#else
  at += count;
#endif
}

// Calls `visit` with the number of each of a butterfly's R entries that is stored, and the entry.
template <unsigned R, typename Number, typename Visit>
PL_FFT_INLINE void visit_stored(Number *array, const pl_fft_side &side, pl_fft_line line,
                                uint32_t index, uint32_t butterflies, Visit visit) {
  uint32_t first = line.first + index * line.step, step = butterflies * line.step;
  Number *at = array + line.origin + size_t{first} * side.stride;
  auto visit_if = [&](unsigned k, bool is_stored) {
    if (is_stored) visit(k, *at);
    advance(at, step * side.stride);
  };
  if (first + (R - 1) * step < side.extent)
    unroll<R>([&](auto k) { visit_if(k.value, true); });
  else
    unroll<R - 1>([&](auto k) { visit_if(k.value, first + k.value * step < side.extent); });
}

// The first stage loads into registers and the last stores from them, where the sides allow it.
template <typename Real, typename Block, unsigned... kRadices>
struct Tile : Staging<Real, Block> {
  using Base = Staging<Real, Block>;
  using Base::pass, Base::block;
  using Number = Complex<Real>;

  PL_FFT_INLINE void transform() const {
    const pl_fft_stage *stage = pass.tile.stage, *last = stage + pass.tile.stages - 1;
    if (!pass.in.direct)
      Base::fill();
    else if (pass.in.format == PL_FFT_AS_PAIRED)
      run_stage<kLoadsPairs, kRadices...>(*stage++);
    else
      run_stage<kLoads, kRadices...>(*stage++);
    if (pass.tile.ahead && pass.in.direct) prefetch_columns();
    block.barrier();
    for (; stage + pass.out.direct <= last; stage++) {
      run_stage<kWithin, kRadices...>(*stage);
      block.barrier();
    }
    if (pass.out.direct)
      run_stage<kStores, kRadices...>(*last);
    else
      Base::drain();
  }

 private:
  enum Role { kLoads, kLoadsPairs, kWithin, kStores };

  // Finds the code for the stage's radix. Within the tile, lines that do not exist do no harm.
  template <Role kRole, unsigned R, unsigned... kOthers>
  PL_FFT_INLINE void run_stage(const pl_fft_stage &stage) const {
    if constexpr (sizeof...(kOthers) > 0)
      if (stage.radix != R) return run_stage<kRole, kOthers...>(stage);
    if constexpr (kRole != kLoadsPairs || R <= PL_FFT_MAX_PAIRED_RADIX)
      block.each(pass.tile.lines * stage.butterflies, [&](uint32_t n) {
        pl_fft_item item = pl_fft_deal(stage.order, n);
        if (kRole == kWithin || item.line < Base::lines()) run_butterfly<kRole, R>(stage, item);
      });
  }

  template <Role kRole, unsigned R>
  PL_FFT_INLINE void run_butterfly(const pl_fft_stage &stage, pl_fft_item item) const {
    pl_fft_slot slot = stage.slots[item.index];
    uint32_t first = item.line * pass.tile.pitch + slot.place;
    Number v[R] = {};
    if constexpr (kRole == kLoads)
      load(v, item, stage.butterflies);
    else if constexpr (kRole == kLoadsPairs)
      load_pairs(v, item, stage.butterflies);
    else
      unroll<R>([&](auto k) { v[k.value] = Base::tile[first + k.value * stage.step]; });
    butterfly(v);
    if constexpr (kRole == kStores) {
      store(v, item, stage.butterflies);
    } else {
      twiddle(v, stage.twiddles, slot.column);
      // Counting from the end keeps the R addresses from above out of the registers.
      uint32_t end = opaque(first + R * stage.step), step = opaque(stage.step);
      unroll<R>([&](auto k) { Base::tile[end - (R - k.value) * step] = v[k.value]; });
    }
  }

  template <unsigned R>
  static PL_FFT_INLINE void conjugate(Number (&v)[R]) {
    unroll<R>([&](auto k) { v[k.value] = v[k.value].conjugate(); });
  }

  template <unsigned R>
  PL_FFT_INLINE void load(Number (&v)[R], pl_fft_item item, uint32_t butterflies) const {
    pl_fft_line at = pl_fft_locate(&pass, false, Base::number(item));
    visit_stored<R>(static_cast<const Number *>(pass.from), pass.in, at, item.index, butterflies,
                    [&](unsigned k, Number z) { v[k] = z; });
    if (pass.in.conjugate) conjugate(v);
  }

  // Each entry is loaded twice, which costs less than a trip through the tile.
  template <unsigned R>
  PL_FFT_INLINE void load_pairs(Number (&v)[R], pl_fft_item item, uint32_t butterflies) const {
    pl_fft_line at = pl_fft_locate(&pass, false, Base::number(item));
    uint32_t first = at.first + item.index * at.step, step = butterflies * at.step;
    const Number *row = static_cast<const Number *>(pass.from) + at.origin;
    const Number *low = row + first, *high = row + (step - first);
    Number w = root<Real>(pass.in.roots, first);
    unroll<R>([&](auto k) {
      v[k.value] = *low;
      advance(low, step);
    });
    unroll<R>([&](auto i) {
      constexpr unsigned k = R - 1 - decltype(i)::value;
      v[k] = Pair<Real>{v[k], *high}.tangled(rotate<k, 2 * R>(w), k || first).low;
      advance(high, step);
    });
  }

  template <unsigned R>
  PL_FFT_INLINE void store(Number (&v)[R], pl_fft_item item, uint32_t butterflies) const {
    pl_fft_line at = pl_fft_locate(&pass, true, Base::number(item));
    if (pass.rest.value > 1) {  // the twiddles between this pass and the next
      Number common = root<Real>(pass.roots, at.column * item.index);
      twiddle(v, pass.twiddles, at.column);
      unroll<R>([&](auto k) { v[k.value] = v[k.value] * common; });
    }
    if (pass.out.conjugate) conjugate(v);
    visit_stored<R>(static_cast<Number *>(pass.to), pass.out, at, item.index, butterflies,
                    [&](unsigned k, Number &z) { z = v[k]; });
  }

  // Keeps memory busy while this block computes.
  PL_FFT_INLINE void prefetch_columns() const {
    const pl_fft_stage &stage = pass.tile.stage[0];
    block.each(pass.tile.lines * stage.butterflies, [&](uint32_t n) {
      pl_fft_item item = pl_fft_deal(stage.order, n);
      uint32_t line = Base::number(item) + pass.tile.ahead * pass.tile.lines;
      if (line >= pass.lines) return;
      pl_fft_line at = pl_fft_locate(&pass, false, line);
      const Number *from = static_cast<const Number *>(pass.from) + at.origin;
      uint32_t position = at.first + item.index * at.step;
      for (uint32_t k = 0; k < stage.radix && position < pass.in.extent;
           k++, position += stage.butterflies * at.step)
        block.prefetch(from + size_t{position} * pass.in.stride);
    });
  }
};

}  // namespace pl::fft

#endif
