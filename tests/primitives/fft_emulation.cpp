#include <cmath>
#include <vector>

#include "primitives/fft/tile.cuh"

extern "C" {
#include "tests/primitives/fft_emulation.h"
}

namespace {

// Odd blocks take their items backwards, so items that depend on each other go wrong in some block.
struct EmulatedBlock {
  uint32_t index;

  template <typename Body>
  void each(uint32_t count, Body body) const {
    for (uint32_t n = 0; n < count; n++) body(index % 2 ? count - 1 - n : n);
  }

  void barrier() const {}

  // This reads, so that the sanitizers see an address that is out of bounds.
  void prefetch(const void *at) const { (void)*static_cast<const volatile char *>(at); }
};

template <typename Real, unsigned... kRadices>
void emulate(const pl_fft_pass &pass) {
  using namespace pl::fft;
  if (!pass.tile.stages) {
    for (uint32_t n = 0; n <= pass.lines * (pass.tile.length / 2 + 1); n++)
      convert_pair<Real>(pass, n);
    return;
  }
  for (uint32_t block = 0; block * pass.tile.lines < pass.lines; block++) {
    std::vector<Complex<Real>> tile(pass.tile.lines * pass.tile.pitch, {NAN, NAN});
    Tile<Real, EmulatedBlock, kRadices...>{{pass, {block}, tile.data()}}.transform();
  }
}

}  // namespace

void fft_pass_emulated(pl_device *device, const pl_fft_pass *pass) {
  const pl_fft_tile &tile = pass->tile;
  if (tile.lines * tile.pitch * pl_fft_complex_bytes(pass->precision) > device->shared_bytes)
    pl_fail(device->err, PL_FAILED, "a tile is larger than shared memory");
  if (pass->precision == PL_FFT_DOUBLE)
    emulate<double, PL_FFT_RADIX_LIST>(*pass);
  else if (pl_fft_is_wide(&tile))
    emulate<float, PL_FFT_WIDE_RADIX_LIST>(*pass);
  else
    emulate<float, PL_FFT_RADIX_LIST>(*pass);
}
