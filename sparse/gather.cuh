// The product with the small coefficients, left unreduced. This is where a solve spends its time.
//
// The staged slices are bound by shared memory and the others by L2, so the two kernels run side by
// side on every multiprocessor, in little more than the time of the slower.
#ifndef PL_SPARSE_GATHER_CUH
#define PL_SPARSE_GATHER_CUH

#include "sparse/slices.cuh"

namespace pl {

// A quad is 16 bytes of an element. A product takes a tile of columns at a time, up to a cache
// line.
constexpr unsigned kTileQuads = 8;

struct SourceTile {
  const uint4 *in;  // the tile's first quad of source 0
  uint32_t pitch;   // quads from one source to the next
  uint32_t quads;
};

// Where the sums go. A quad's sum over a piece is the signed 160-bit number (high, low).
struct Sums {
  uint4 *low;                   // [piece][quad]
  int32_t *high;                // [piece][quad]
  unsigned long long *tallies;  // carry-free; zero between products
  uint32_t quads, first_piece;

  __device__ size_t index(uint32_t piece, uint32_t quad) const {
    return size_t{piece - first_piece} * quads + quad;
  }
  __device__ unsigned long long *tally(uint32_t index, uint32_t quad, int limb) const {
    return tallies + (size_t{index} * quads + quad) * 4 + limb;
  }
};

// The share of shared memory, in percent, that every kernel beside these two must ask for: a
// multiprocessor has one setting at a time.
int shared_percent(const pl_device *device, const Slices &slices);

void gather_staged(pl_device *device, const Slices &slices, SourceTile tile, Sums sums);
void gather_rest(pl_device *device, const Slices &slices, SourceTile tile, Sums sums);

}  // namespace pl

#endif
