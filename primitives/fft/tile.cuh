// What a thread block does with its tile of a pass. Lengths and radices are run-time values, so one
// kernel serves every plan. A C++ compiler can build this too, for the tests' emulation.
#ifndef PL_PRIMITIVES_FFT_TILE_CUH
#define PL_PRIMITIVES_FFT_TILE_CUH

#include "primitives/fft/sides.cuh"

namespace pl::fft {

// Multiplies v[k] by w^k, for the root w in that column of the stage's table.
template <unsigned R, typename Real>
PL_FFT_INLINE void twiddle(Complex<Real> (&v)[R], const pl_fft_stage &stage, uint32_t column) {
  Complex<Real> w[R];
  unroll<R>([&](auto i) {
    constexpr unsigned k = decltype(i)::value;
    if constexpr (k > 4 && k % 4 != 0)
      w[k] = w[k % 4] * w[k - k % 4];
    else if constexpr (k > 0)
      w[k] = look_up<Real>(stage.twiddles, pl_fft_twiddle_row(k) * stage.columns + column);
    if constexpr (k > 0) v[k] = v[k] * w[k];
  });
}

template <typename Real, typename Block>
class Tile : Sides<Real, Block> {
  using Base = Sides<Real, Block>;
  using Base::block_, Base::first_line_, Base::pass_;

 public:
  using Base::Base;

  PL_FFT_INLINE void transform() const {
    if (!pass_.in.direct) Base::fill();
    for (uint32_t s = 0; s < pass_.tile.stages; s++) {
      if (s || !pass_.in.direct) block_.barrier();
      run_stage<1, PL_FFT_MAX_RADIX>(s);
#ifdef __CUDA_ARCH__
      if (!s && pass_.ahead) Base::prefetch();
#endif
    }
    if (pass_.out.direct) return;
    block_.barrier();
    Base::drain();
  }

 private:
  // Finds the code for the stage's radix by bisection.
  template <unsigned kLeast, unsigned kMost>
  PL_FFT_INLINE void run_stage(uint32_t s) const {
    constexpr unsigned kMiddle = (kLeast + kMost) / 2;
    const pl_fft_stage &stage = pass_.tile.stage[s];
    if constexpr (kLeast == kMost) {
      bool loads = s == 0 && pass_.in.direct, stores = s + 1 == pass_.tile.stages && pass_.out.direct;
      block_.each(pass_.tile.lines * stage.butterflies, [&](uint32_t n) {
        pl_fft_item item = pl_fft_deal(stage.order, n);
        if (Base::exists(item)) run_butterfly<kLeast>(stage, item, loads, stores);
      });
    } else if (stage.radix <= kMiddle) {
      run_stage<kLeast, kMiddle>(s);
    } else {
      run_stage<kMiddle + 1, kMost>(s);
    }
  }

  // Butterflies are numbered by the output digits that are known, and then by the input digits that
  // remain. So the first stage reads adjacent entries, and the last writes adjacent entries.
  template <unsigned R>
  PL_FFT_INLINE void run_butterfly(const pl_fft_stage &stage, pl_fft_item item, bool loads,
                                   bool stores) const {
    uint32_t column = item.index, known = pl_fft_take_digit(&column, stage.done);
    Complex<Real> *slot = Base::line(item) + Base::place(known) + column, v[R];
    if (loads)
      Base::load(v, item, stage.butterflies);
    else
      unroll<R>([&](auto k) { v[k.value] = slot[k.value * stage.step]; });
    butterfly(v);
    if (!stores) {
      if (stage.twiddles) twiddle(v, stage, column);
      unroll<R>([&](auto k) { slot[k.value * stage.step] = v[k.value]; });
      return;
    }
    pl_fft_line at = pl_fft_locate(&pass_, true, first_line_ + item.line);
    if (stage.twiddles) {  // those between this pass and the next
      Complex<Real> common = root<Real>(pass_.roots, at.column * item.index);
      twiddle(v, stage, at.column);
      unroll<R>([&](auto k) { v[k.value] = v[k.value] * common; });
    }
    Base::store(v, at, item.index, stage.butterflies);
  }
};

}  // namespace pl::fft

#endif
