// Builds the layout on the device. The entries stream through twice, to be counted and then placed,
// so the build needs little more memory than its result.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "sparse/slices.cuh"

namespace pl {
namespace {

constexpr size_t kChunkEntries = size_t{1} << 22;
constexpr unsigned kMaxOffsetBits = 24;  // leaves 8 for the coefficient
// Each cell costs about as much traffic as this many entries; with fewer, bands do not pay.
constexpr size_t kLeastCellEntries = 8;
// Short pieces keep a small matrix's threads busy; long ones leave fewer sums to add.
constexpr size_t kShortestPiece = 64, kLongestPiece = 512;
// Pieces are sorted by length among this many cells, so that nearby lines' sums stay close.
constexpr unsigned kWindowBits = 13, kLengthBits = 8;
static_assert(kLongestPiece / kStepWords < (1 << kLengthBits));

struct Plan {
  bool forward;
  uint32_t lines, bands, narrow_bands, band_sources, offset_bits, piece_words;

  __host__ __device__ size_t cells() const { return size_t{bands} * lines; }
  __host__ __device__ bool is_narrow(int64_t value) const {
    return (value < 0 ? -value : value) < int64_t{1} << (31 - offset_bits);
  }
  __device__ uint32_t source(pl_entry e) const { return forward ? e.col : e.row; }
  __device__ uint32_t words(pl_entry e) const { return is_narrow(e.value) ? 1 : 2; }
  __device__ size_t cell(pl_entry e) const {
    size_t band = is_narrow(e.value) ? source(e) / band_sources : narrow_bands;
    return band * lines + (forward ? e.row : e.col);
  }
};

Plan make_plan(const pl_device *device, const pl_strip *strip, pl_direction direction,
               size_t source_bytes) {
  size_t lines = pl_strip_lines(strip, direction), entries = strip->small.count;
  size_t sources = pl_max(pl_strip_sources(strip, direction), 1);

  // Data that the whole GPU reads is cached in both halves of L2.
  size_t bands = pl_ceil_div(sources * source_bytes, pl_max(device->cache_bytes / 2, 1));
  if (bands * lines * kLeastCellEntries > entries) bands = 1;
  bands = pl_max(bands, pl_ceil_div(sources, size_t{1} << kMaxOffsetBits));

  size_t per_thread = entries * (source_bytes / sizeof(uint4)) / device->resident_threads;
  Plan plan = {};
  plan.forward = direction == PL_FORWARD;
  plan.lines = static_cast<uint32_t>(lines);
  plan.narrow_bands = static_cast<uint32_t>(bands);
  plan.band_sources = static_cast<uint32_t>(pl_ceil_div(sources, bands));
  while ((uint32_t{1} << plan.offset_bits) < plan.band_sources) plan.offset_bits++;
  plan.bands = plan.narrow_bands + !plan.is_narrow(strip->largest_small);
  plan.piece_words = static_cast<uint32_t>(pl_clamp(per_thread, kShortestPiece, kLongestPiece) /
                                           kStepWords * kStepWords);
  return plan;
}

// The tables that the build needs and the product does not. A piece's "number" is its place in the
// order of the cells, before sorting.
struct Tables {
  uint32_t *cell_words;
  uint32_t *first_number;  // of each cell, and the total
  uint32_t *tally_rank;    // 1 for a line with a tally, then scanned; and the total
  uint32_t *position;      // of each number, after sorting
};

__global__ void count_words(Plan plan, Tables t, const pl_entry *entries, size_t count) {
  size_t i = thread_index();
  if (i < count) atomicAdd(&t.cell_words[plan.cell(entries[i])], plan.words(entries[i]));
}

__global__ void count_pieces(Plan plan, Tables t) {
  size_t cell = thread_index();
  if (cell >= plan.cells()) return;
  uint32_t pieces = (t.cell_words[cell] + plan.piece_words - 1) / plan.piece_words;
  t.first_number[cell] = pieces;
  if (pieces > 1) atomicExch(&t.tally_rank[cell % plan.lines], 1);
}

__global__ void mark_runs(Tables t, const pl_large_run *runs, size_t count) {
  size_t i = thread_index();
  if (i < count) atomicExch(&t.tally_rank[runs[i].line], 1);
}

__global__ void name_tallies(Tables t, Slices s) {
  size_t line = thread_index();
  if (line >= s.lines) return;
  s.line_tally[line] = t.tally_rank[line + 1] > t.tally_rank[line] ? t.tally_rank[line] : kNone;
}

// A key is the window, then the complement of the length in steps: longest first.
__global__ void make_keys(Plan plan, Tables t, uint64_t *keys, uint32_t *numbers) {
  size_t cell = thread_index();
  if (cell >= plan.cells()) return;
  uint32_t number = t.first_number[cell];
  for (uint32_t done = 0; done < t.cell_words[cell]; done += plan.piece_words, number++) {
    uint32_t steps =
        (min(t.cell_words[cell] - done, plan.piece_words) + kStepWords - 1) / kStepWords;
    keys[number] = cell >> kWindowBits << kLengthBits | static_cast<uint8_t>(~steps);
    numbers[number] = number;
  }
}

// A warp for each slice.
__global__ void measure_slices(Tables t, Slices s, const uint64_t *keys, const uint32_t *numbers,
                               uint32_t count) {
  using Reduce = cub::WarpReduce<uint32_t>;
  __shared__ Reduce::TempStorage storage[kThreads / kWarp];
  static_assert(kSlicePieces == kWarp);
  size_t i = thread_index();
  if (i >= s.pieces) return;
  uint32_t steps = 0;
  if (i < count) {
    steps = static_cast<uint8_t>(~keys[i]);
    t.position[numbers[i]] = static_cast<uint32_t>(i);
  } else {
    s.piece[i] = {0, kNone};
  }
  steps = Reduce(storage[threadIdx.x / kWarp]).Reduce(steps, [](uint32_t a, uint32_t b) {
    return max(a, b);
  });
  if (i % kSlicePieces == 0) s.first_step[i / kSlicePieces] = steps;
}

__global__ void describe_pieces(Plan plan, Tables t, Slices s) {
  size_t cell = thread_index();
  if (cell >= plan.cells()) return;
  auto band = static_cast<uint32_t>(cell / plan.lines);
  uint32_t first = t.first_number[cell], count = t.first_number[cell + 1] - first;
  Piece piece = {band < plan.narrow_bands ? band * plan.band_sources : kNone,
                 count > 1 ? s.line_tally[cell % plan.lines] : kNone};
  for (uint32_t k = 0; k < count; k++) s.piece[t.position[first + k]] = piece;
  s.cell_piece[cell] = count == 1 ? t.position[first] : kNone;
  t.cell_words[cell] = 0;  // now the number placed so far
}

__global__ void place_entries(Plan plan, Tables t, Slices s, const pl_entry *entries,
                              size_t count) {
  size_t i = thread_index();
  if (i >= count) return;
  pl_entry e = entries[i];
  size_t cell = plan.cell(e);
  uint32_t at = atomicAdd(&t.cell_words[cell], plan.words(e));
  uint32_t piece = t.position[t.first_number[cell] + at / plan.piece_words];
  uint64_t step = s.first_step[piece / kSlicePieces] + at % plan.piece_words / kStepWords;
  uint32_t *word = &s.steps[step * kSlicePieces + piece % kSlicePieces].x + at % kStepWords;
  auto value = static_cast<uint32_t>(e.value);
  if (plan.is_narrow(e.value)) {
    word[0] = value << plan.offset_bits | plan.source(e) % plan.band_sources;
  } else {
    word[0] = plan.source(e);
    word[1] = value;
  }
}

// Runs a device-wide CUB algorithm, which is called once to size its storage and once to work.
template <typename Algorithm>
void run_cub(pl_device *device, Algorithm algorithm) {
  size_t bytes = 0;
  if (device->err->status || !check(device, algorithm(nullptr, bytes))) return;
  if (void *storage = pl_device_scratch(device, bytes)) check(device, algorithm(storage, bytes));
}

// Turns `count` sizes into offsets, with their total after them, and returns the total.
template <typename T>
T scan(pl_device *device, T *sizes, size_t count) {
  T total = 0;
  run_cub(device, [&](void *storage, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, sizes, count + 1, stream(device));
  });
  if (sizes) pl_device_copy(device, &total, sizes + count, sizeof total);
  return pl_device_wait(device) ? 0 : total;
}

template <typename Kernel, typename... Arguments>
void for_entries(pl_device *device, const pl_strip *strip, pl_entry *chunk, Kernel kernel,
                 Arguments... args) {
  for (size_t first = 0; first < strip->small.count; first += kChunkEntries) {
    size_t count = pl_min(kChunkEntries, strip->small.count - first);
    pl_device_copy(device, chunk, static_cast<const pl_entry *>(strip->small.items) + first,
                   count * sizeof *chunk);
    launch(device, kernel, count, args..., chunk, count);
  }
}

// Fills in `position`, and the length of each slice.
void sort_pieces(pl_device *device, const Plan &plan, const Tables &t, const Slices &s,
                 uint32_t count) {
  pl_pool pool = {device, nullptr};
  cub::DoubleBuffer keys(allocate<uint64_t>(&pool, count), allocate<uint64_t>(&pool, count));
  cub::DoubleBuffer numbers(allocate<uint32_t>(&pool, count), allocate<uint32_t>(&pool, count));
  launch(device, make_keys, plan.cells(), plan, t, keys.Current(), numbers.Current());
  run_cub(device, [&](void *storage, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, numbers, count, 0,
                                           32 - kWindowBits + kLengthBits, stream(device));
  });
  launch(device, measure_slices, s.pieces, t, s, keys.Current(), numbers.Current(), count);
  pl_pool_release(&pool);
}

}  // namespace

Slices build_slices(pl_pool *pool, const pl_strip *strip, pl_direction direction,
                    size_t source_bytes, const pl_large_run *runs, size_t run_count) {
  pl_device *device = pool->device;
  const Plan plan = make_plan(device, strip, direction, source_bytes);
  if (plan.cells() + 2 * strip->small.count / plan.piece_words + kSlicePieces >= kNone)
    pl_fail(device->err, PL_FAILED, "the matrix is too large for one GPU; use more strips");

  pl_pool temporary = {device, nullptr};
  pl_entry *chunk = allocate<pl_entry>(&temporary, pl_min(kChunkEntries, strip->small.count));
  Tables t = {allocate<uint32_t>(&temporary, plan.cells()),
              allocate<uint32_t>(&temporary, plan.cells() + 1),
              allocate<uint32_t>(&temporary, size_t{plan.lines} + 1), nullptr};
  for_entries(device, strip, chunk, count_words, plan, t);
  launch(device, count_pieces, plan.cells(), plan, t);
  launch(device, mark_runs, run_count, t, runs, run_count);
  uint32_t pieces = scan(device, t.first_number, plan.cells());
  size_t slices = pl_ceil_div(pieces, kSlicePieces);

  Slices s = {};
  s.lines = plan.lines;
  s.bands = plan.bands;
  s.offset_bits = plan.offset_bits;
  s.pieces = static_cast<uint32_t>(slices * kSlicePieces);
  s.tallies = scan(device, t.tally_rank, plan.lines);
  s.first_step = allocate<uint64_t>(pool, slices + 1);
  s.piece = allocate<Piece>(pool, s.pieces);
  s.cell_piece = allocate<uint32_t>(pool, plan.cells());
  s.line_tally = allocate<uint32_t>(pool, plan.lines);
  t.position = allocate<uint32_t>(&temporary, pieces);

  launch(device, name_tallies, s.lines, t, s);
  sort_pieces(device, plan, t, s, pieces);
  launch(device, describe_pieces, plan.cells(), plan, t, s);
  s.steps = allocate<uint4>(pool, scan(device, s.first_step, slices) * kSlicePieces);
  for_entries(device, strip, chunk, place_entries, plan, t, s);
  pl_pool_release(&temporary);
  return s;
}

}  // namespace pl
