// The product with the small coefficients, left unreduced. This is where a solve spends its time.
#ifndef PL_SPARSE_GATHER_CUH
#define PL_SPARSE_GATHER_CUH

#include "sparse/slices.cuh"

namespace pl {

// A quad is 16 bytes of an element. A product takes a tile of columns at a time, up to a cache
// line.
constexpr unsigned kTileQuads = 8;

struct Tile {
  const uint4 *in;  // the tile's first quad of source 0
  uint32_t pitch;   // quads from one source to the next
  uint32_t quads;
};

// Where the sums go. A quad's sum over a piece is the signed 160-bit number (high, low).
struct Sums {
  uint4 *low;                   // [piece][quad]
  int32_t *high;                // [piece][quad]
  unsigned long long *tallies;  // [tally][quad][limb], carry-free; zero between products
};

void gather(pl_device *device, const Slices &slices, Tile tile, Sums sums);

}  // namespace pl

#endif
