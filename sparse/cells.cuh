// A plan's cells, on the device: which one an entry belongs to, and which line and band one is.
#ifndef PL_SPARSE_CELLS_CUH
#define PL_SPARSE_CELLS_CUH

#include "sparse/slices.cuh"

namespace pl {

// Entries are measured in units of 16 bits.
using Unit = uint16_t;
constexpr unsigned kStepUnits = sizeof(uint4) / sizeof(Unit);

struct Packed {
  uint64_t cell, bits;
  uint32_t units;
};

__device__ inline bool fits(int32_t value, uint32_t bits) {
  return static_cast<uint32_t>(abs(value)) >> (bits - 1) == 0;
}

__device__ inline Packed pack(const pl_region &region, uint32_t rank, uint32_t source,
                              int32_t value, uint32_t offset_bits, uint32_t units) {
  uint64_t band = source / region.band_sources;
  return {region.first_cell + band * (region.lines + uint64_t{1}) + (rank - region.first_rank),
          static_cast<uint64_t>(value) << offset_bits | source % region.band_sources, units};
}

__device__ inline Packed pack(const pl_plan &plan, pl_entry e) {
  uint32_t rank = plan.rank_of[plan.forward ? e.row : e.col], source = plan.forward ? e.col : e.row;
  if (rank < plan.region[PL_STAGED].lines && fits(e.value, 16 - PL_STAGED_OFFSET_BITS)) {
    uint32_t slot = plan.slot_of ? plan.slot_of[source] : source;
    if (slot != PL_NONE)
      return pack(plan.region[PL_STAGED], rank, slot, e.value, PL_STAGED_OFFSET_BITS, 1);
  }
  if (!fits(e.value, 32 - plan.offset_bits))
    return pack(plan.region[PL_WIDE], rank, source, e.value, 32, 4);
  if (rank < plan.region[PL_NEAR].lines)
    return pack(plan.region[PL_NEAR], rank, source, e.value, plan.offset_bits, 2);
  return pack(plan.region[PL_FAR], rank, source, e.value, plan.offset_bits, 2);
}

struct Cell {
  uint32_t band;   // counted over all the regions
  uint32_t place;  // in the band
  uint32_t line;   // PL_NONE for the padding
  uint32_t first_source;
  bool always_tallied;
};

__device__ inline Cell describe(const pl_plan &plan, uint64_t cell) {
  int kind = PL_WIDE;
  while (cell < plan.region[kind].first_cell) kind--;
  const pl_region &region = plan.region[kind];
  auto band = static_cast<uint32_t>((cell - region.first_cell) / (region.lines + uint64_t{1}));
  auto place = static_cast<uint32_t>((cell - region.first_cell) % (region.lines + uint64_t{1}));
  return {region.first_band + band, place,
          place < region.lines ? plan.line_at[region.first_rank + place] : PL_NONE,
          kind == PL_WIDE ? PL_NONE : band * region.band_sources,
          kind == PL_STAGED && region.bands > 1};
}

}  // namespace pl

#endif
