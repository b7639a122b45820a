// Builds the layout on the device. The entries stream through twice, to be counted and then placed,
// so the build needs little more memory than its result.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "sparse/cells.cuh"

namespace pl {
namespace {

constexpr size_t kChunkEntries = size_t{1} << 22;
// Pieces are sorted by length among this many cells, so that nearby lines' sums stay close.
constexpr unsigned kWindowBits = 13, kLengthBits = 8;
static_assert(PL_LONGEST_PIECE < 1 << kLengthBits);

// A piece's "number" is its place in the order of the cells, before sorting.
struct Build {
  pl_plan plan;
  Slices out;
  uint32_t *cell_units;
  uint32_t *first_number;  // of each cell, and the total
  uint32_t *band_pieces;
  uint32_t *tally_rank;  // 1 for a line with a tally, then scanned
  uint32_t *position;    // of each number, after sorting
  uint64_t *first_step;  // of each slice

  __device__ uint32_t piece_units() const { return plan.piece_steps * kStepUnits; }
};

__global__ void count_units(Build b, const pl_entry *entries, size_t count) {
  if (thread_index() >= count) return;
  Packed entry = pack(b.plan, entries[thread_index()]);
  atomicAdd(&b.cell_units[entry.cell], entry.units);
}

__global__ void count_pieces(Build b) {
  size_t index = thread_index();
  if (index >= b.plan.cells || !b.cell_units[index]) return;
  Cell cell = describe(b.plan, index);
  uint32_t pieces = (b.cell_units[index] - 1) / b.piece_units() + 1;
  b.first_number[index] = pieces;
  atomicAdd(&b.band_pieces[cell.band], pieces);
  if (pieces > 1 || cell.always_tallied)
    atomicExch(&b.tally_rank[cell.line], 1);
  else
    atomicAdd(&b.out.line_start[cell.line], 1);
}

// Empty pieces fill each band's last slice.
__global__ void pad_bands(Build b) {
  size_t index = thread_index();
  if (index >= b.plan.cells) return;
  Cell cell = describe(b.plan, index);
  if (cell.line == PL_NONE) b.first_number[index] = -b.band_pieces[cell.band] % kSlicePieces;
}

__global__ void mark_runs(Build b, const pl_large_run *runs, size_t count) {
  if (thread_index() < count) atomicExch(&b.tally_rank[runs[thread_index()].line], 1);
}

__global__ void name_tallies(Build b) {
  size_t line = thread_index();
  if (line >= b.plan.lines) return;
  b.out.line_tally[line] =
      b.tally_rank[line + 1] > b.tally_rank[line] ? b.tally_rank[line] : PL_NONE;
}

// A key is the band, the window, and the complement of the length: longest first.
__global__ void make_keys(Build b, uint64_t *keys, uint32_t *numbers) {
  size_t index = thread_index();
  if (index >= b.plan.cells) return;
  Cell cell = describe(b.plan, index);
  uint64_t window = uint64_t{cell.band} << (32 - kWindowBits) | cell.place >> kWindowBits;
  uint32_t steps = (b.cell_units[index] + kStepUnits - 1) / kStepUnits;
  for (uint32_t number = b.first_number[index]; number < b.first_number[index + 1]; number++) {
    uint32_t length = min(steps, b.plan.piece_steps);
    steps -= length;
    keys[number] = window << kLengthBits | static_cast<uint8_t>(~length);
    numbers[number] = number;
  }
}

// A warp for each slice.
__global__ void measure_slices(Build b, const uint64_t *keys, const uint32_t *numbers) {
  using Reduce = cub::WarpReduce<uint32_t>;
  __shared__ Reduce::TempStorage storage[kThreads / kWarp];
  static_assert(kSlicePieces == kWarp);
  size_t piece = thread_index(), slice = piece / kSlicePieces;
  if (slice >= b.out.slices) return;
  b.position[numbers[piece]] = static_cast<uint32_t>(piece);
  uint32_t steps = Reduce(storage[threadIdx.x / kWarp])
                       .Reduce(static_cast<uint8_t>(~keys[piece]),
                               [](uint32_t x, uint32_t y) { return max(x, y); });
  if (piece % kSlicePieces == 0) b.first_step[slice] = steps;
}

// `line_filled` counts what each line has been given so far.
__global__ void link_pieces(Build b, uint32_t *line_filled) {
  size_t index = thread_index();
  if (index >= b.plan.cells) return;
  Cell cell = describe(b.plan, index);
  uint32_t first = b.first_number[index], end = b.first_number[index + 1];
  bool padding = cell.line == PL_NONE;
  uint32_t tally = PL_NONE;
  if (padding && cell.always_tallied) tally = 0;  // it adds zeros
  if (!padding && (end - first > 1 || cell.always_tallied)) tally = b.out.line_tally[cell.line];
  for (uint32_t number = first; number < end; number++) {
    uint32_t piece = b.position[number], slice = piece / kSlicePieces;
    b.out.piece_tally[piece] = tally;
    if (!padding && tally == PL_NONE)
      b.out.line_piece[b.out.line_start[cell.line] + atomicAdd(&line_filled[cell.line], 1)] = piece;
    if (piece % kSlicePieces == 0)
      b.out.slice[slice] = {b.first_step[slice],
                            static_cast<uint32_t>(b.first_step[slice + 1] - b.first_step[slice]),
                            cell.first_source};
  }
  if (padding) b.out.band_end[cell.band] = end / kSlicePieces;
  b.cell_units[index] = 0;  // from here on, those that have been placed
}

// Cuts the staged slices into shares of equal work. Starting a slice costs a few steps' time.
__global__ void share_staged(Build b) {
  constexpr uint64_t kStartSteps = 3;
  if (thread_index() > b.out.shares) return;
  auto work_before = [&](uint32_t slice) { return b.first_step[slice] + kStartSteps * slice; };
  uint64_t target = work_before(b.out.staged_slices) * thread_index() / b.out.shares;
  uint32_t low = 0, high = b.out.staged_slices;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (work_before(middle) < target)
      low = middle + 1;
    else
      high = middle;
  }
  b.out.share_start[thread_index()] = low;
}

__global__ void place_entries(Build b, const pl_entry *entries, size_t count) {
  if (thread_index() >= count) return;
  Packed entry = pack(b.plan, entries[thread_index()]);
  uint32_t at = atomicAdd(&b.cell_units[entry.cell], entry.units);
  uint32_t piece = b.position[b.first_number[entry.cell] + at / b.piece_units()];
  uint64_t step = b.first_step[piece / kSlicePieces] + at % b.piece_units() / kStepUnits;
  auto *units = reinterpret_cast<Unit *>(b.out.steps + step * kSlicePieces + piece % kSlicePieces);
  for (uint32_t k = 0; k < entry.units; k++)
    units[at % kStepUnits + k] = static_cast<Unit>(entry.bits >> 16 * k);
}

// Shared memory serves kBankQuads threads at once, if they read different banks. So neighbouring
// pieces take turns at the banks, as far as their entries allow. A thread for each piece.
__global__ void spread_over_banks(Slices s) {
  constexpr uint32_t kBankQuads = 8;
  if (thread_index() >= size_t{s.staged_slices} * kSlicePieces) return;
  Slice slice = s.slice[thread_index() / kSlicePieces];
  uint32_t piece = thread_index() % kSlicePieces, length = slice.steps * kStepUnits;
  uint4 *first = s.steps + slice.first_step * kSlicePieces + piece;
  auto unit = [&](uint32_t at) -> Unit & {
    return reinterpret_cast<Unit *>(first + at / kStepUnits * kSlicePieces)[at % kStepUnits];
  };

  Unit entries[PL_LONGEST_PIECE * kStepUnits];
  for (uint32_t k = 0; k < length; k++) entries[k] = unit(k), unit(k) = 0;
  uint32_t placed[kBankQuads] = {}, left_over = 0;
  for (uint32_t k = 0; k < length; k++) {
    if (!entries[k]) continue;
    uint32_t turn = (entries[k] - piece) % kBankQuads, at = placed[turn]++ * kBankQuads + turn;
    (at < length ? unit(at) : entries[left_over++]) = entries[k];
  }
  for (uint32_t at = length; left_over;)
    if (!unit(--at)) unit(at) = entries[--left_over];
}

// Runs a device-wide CUB algorithm, which is called once to size its storage and once to work.
template <typename Algorithm>
void run_cub(pl_device *device, Algorithm algorithm) {
  size_t bytes = 0;
  if (device->err->status || !check(device, algorithm(nullptr, bytes))) return;
  if (void *storage = pl_device_scratch(device, bytes)) check(device, algorithm(storage, bytes));
}

// array[index], or 0 after a failure.
template <typename T>
T fetch(pl_device *device, const T *array, size_t index) {
  T value = 0;
  if (array) pl_device_copy(device, &value, array + index, sizeof value);
  return pl_device_wait(device) ? 0 : value;
}

// Turns `count` sizes into offsets, with their total after them, and returns the total.
template <typename T>
T scan(pl_device *device, T *sizes, size_t count) {
  run_cub(device, [&](void *storage, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, sizes, count + 1, stream(device));
  });
  return fetch(device, sizes, count);
}

void for_entries(pl_device *device, void (*kernel)(Build, const pl_entry *, size_t), const Build &b,
                 const pl_strip *strip) {
  size_t total = strip->small.count;
  auto *chunk = static_cast<pl_entry *>(
      pl_device_scratch(device, pl_min(kChunkEntries, total) * sizeof(pl_entry)));
  for (size_t first = 0; first < total; first += kChunkEntries) {
    size_t count = pl_min(kChunkEntries, total - first);
    pl_device_copy(device, chunk, static_cast<const pl_entry *>(strip->small.items) + first,
                   count * sizeof *chunk);
    launch(device, kernel, count, b, chunk, count);
  }
}

// Fills in `position`, and the length of each slice.
void sort_pieces(pl_device *device, const Build &b) {
  pl_pool pool = {device, nullptr};
  uint32_t count = b.out.slices * kSlicePieces;
  cub::DoubleBuffer keys(allocate<uint64_t>(&pool, count), allocate<uint64_t>(&pool, count));
  cub::DoubleBuffer numbers(allocate<uint32_t>(&pool, count), allocate<uint32_t>(&pool, count));
  launch(device, make_keys, b.plan.cells, b, keys.Current(), numbers.Current());
  run_cub(device, [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, numbers, count, 0, 64,
                                           stream(device));
  });
  launch(device, measure_slices, count, b, keys.Current(), numbers.Current());
  pl_pool_release(&pool);
}

Build start_build(pl_pool *pool, pl_pool *temporary, const pl_strip *strip, pl_direction direction,
                  size_t source_bytes) {
  Build b = {};

  pl_plan &plan = b.plan;
  if (pl_plan_make(&plan, temporary, strip, direction, source_bytes)) return {};
  if (plan.cells + size_t{plan.bands} * kSlicePieces + strip->small.count / plan.piece_steps >=
      PL_NONE)
    pl_fail(pool->device->err, PL_FAILED, "the matrix is too large for one GPU; use more strips");
  move_to_device(temporary, plan.line_at, plan.lines);
  move_to_device(temporary, plan.rank_of, plan.lines);
  move_to_device(temporary, plan.slot_of, pl_strip_sources(strip, direction));
  move_to_device(pool, plan.source_at, plan.staged_sources);

  b.cell_units = allocate<uint32_t>(temporary, plan.cells);
  b.first_number = allocate<uint32_t>(temporary, plan.cells + 1);
  b.band_pieces = allocate<uint32_t>(temporary, plan.bands);
  b.tally_rank = allocate<uint32_t>(temporary, size_t{plan.lines} + 1);
  b.out.offset_bits = plan.offset_bits;
  b.out.warm_sources = plan.warm_sources;
  b.out.staged_sources = plan.staged_sources;
  b.out.band_sources = plan.region[PL_STAGED].band_sources;
  b.out.source_at = plan.source_at;
  b.out.band_end = allocate<uint32_t>(pool, plan.bands);
  b.out.mostly_staged = plan.mostly_staged;
  b.out.shares = pl_max(pool->device->multiprocessors * sizeof(uint4) / source_bytes, 1);
  b.out.share_start = allocate<uint32_t>(pool, b.out.shares + 1);
  b.out.lines = plan.lines;
  b.out.line_start = allocate<uint32_t>(pool, size_t{plan.lines} + 1);
  b.out.line_tally = allocate<uint32_t>(pool, plan.lines);
  return b;
}

}  // namespace

Slices build_slices(pl_pool *pool, const pl_strip *strip, pl_direction direction,
                    size_t source_bytes, const pl_large_run *runs, size_t run_count) {
  pl_device *device = pool->device;
  pl_pool temporary = {device, nullptr};
  Build b = start_build(pool, &temporary, strip, direction, source_bytes);
  const pl_plan &plan = b.plan;
  Slices &out = b.out;

  for_entries(device, count_units, b, strip);
  launch(device, count_pieces, plan.cells, b);
  launch(device, pad_bands, plan.cells, b);
  launch(device, mark_runs, run_count, b, runs, run_count);
  uint32_t pieces = scan(device, b.first_number, plan.cells);
  out.slices = pieces / kSlicePieces;
  out.staged_slices = fetch(device, b.first_number, plan.region[PL_NEAR].first_cell) / kSlicePieces;
  out.first_stored = plan.region[PL_STAGED].bands > 1 ? out.staged_slices * kSlicePieces : 0;
  out.tallies = scan(device, b.tally_rank, plan.lines);
  out.line_piece = allocate<uint32_t>(pool, scan(device, out.line_start, plan.lines));
  out.slice = allocate<Slice>(pool, out.slices);
  out.piece_tally = allocate<uint32_t>(pool, pieces);
  b.position = allocate<uint32_t>(&temporary, pieces);
  b.first_step = allocate<uint64_t>(&temporary, size_t{out.slices} + 1);

  launch(device, name_tallies, plan.lines, b);
  sort_pieces(device, b);
  out.steps = allocate<uint4>(pool, scan(device, b.first_step, out.slices) * kSlicePieces);
  launch(device, link_pieces, plan.cells, b, allocate<uint32_t>(&temporary, plan.lines));
  launch(device, share_staged, out.shares + 1, b);
  for_entries(device, place_entries, b, strip);
  launch(device, spread_over_banks, size_t{out.staged_slices} * kSlicePieces, out);
  pl_pool_release(&temporary);
  return out;
}

}  // namespace pl
