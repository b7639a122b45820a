/* The constants here were chosen with `planczos bench sparse`. */
#include "sparse/plan.h"

#include "base/util.h"

enum {
  QUAD_BYTES = 16,
  MAX_BAND = 1 << 24, /* sources; that leaves 8 bits for the coefficient */
  MAX_STAGED_BAND = 1 << PL_STAGED_OFFSET_BITS,
  SHORTEST_PIECE = 16, /* steps; short pieces keep a small matrix's threads busy */
  /* A cell's sum goes through memory, which pays only for this many entries or more. */
  LEAST_NEAR_CELL = 8,
  LEAST_STORED_CELL = 12, /* staged */
  LEAST_TALLIED_CELL = 18,
  /* Each copy of a band must use a source this often, to do better than L1 would by itself. */
  LEAST_STAGED_USES = 30
};

typedef struct {
  const pl_weight *of;
  size_t count;
} weights;

/* How many weigh `least` or more, and how many entries those hold. */
typedef struct {
  size_t least, count, entries;
} selection;

static selection select_heavy(weights w, size_t least) {
  selection s = {.least = least};
  for (size_t i = 0; i < w.count; i++)
    if (w.of[i].entries >= least) s.count++, s.entries += w.of[i].entries;
  return s;
}

/* As many of the heaviest as `room` holds, with no tie split. */
static selection select_heaviest(weights w, size_t room, size_t entries) {
  size_t low = 0, high = entries / room + 1;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(select_heavy(w, middle).count > room ? &low : &high) = middle;
  }
  return select_heavy(w, high);
}

static void list_sources(pl_plan *plan, pl_pool *pool, weights sources, selection hot) {
  plan->source_at = pl_alloc(pool, PL_HOST, hot.count, sizeof *plan->source_at);
  plan->slot_of = pl_alloc(pool, PL_HOST, sources.count, sizeof *plan->slot_of);
  for (uint32_t j = 0, slot = 0; plan->slot_of && j < sources.count; j++) {
    plan->slot_of[j] = sources.of[j].entries >= hot.least ? slot : PL_NONE;
    if (plan->slot_of[j] != PL_NONE) plan->source_at[slot++] = j;
  }
}

static pl_region region(size_t first_rank, size_t lines, size_t sources, size_t bands) {
  return (pl_region){.first_rank = (uint32_t)first_rank,
                     .lines = (uint32_t)lines,
                     .bands = lines ? (uint32_t)bands : 0,
                     .band_sources = (uint32_t)pl_ceil_div(sources, bands)};
}

/* The sources of which a multiprocessor can hold one quad each. The rest of its memory is L1, where
 * the other regions' gathers land. */
static size_t staged_room(const pl_device *device) {
  return pl_clamp(device->shared_bytes * 5 / 8 / QUAD_BYTES, 1, MAX_STAGED_BAND);
}

static void stage(pl_plan *plan, size_t lines, size_t sources, size_t bands) {
  plan->staged_sources = (uint32_t)sources;
  plan->region[PL_STAGED] = region(0, lines, sources, bands);
}

/* Stages the heaviest sources or the heaviest lines, whichever have more entries. Returns the least
 * weight of a line that must come first. */
static size_t plan_staged(pl_plan *plan, pl_pool *pool, weights lines, weights sources,
                          size_t entries, size_t source_bytes) {
  size_t room = staged_room(pool->device), bands = pl_max(pl_ceil_div(sources.count, room), 1);
  size_t copies = pool->device->multiprocessors * QUAD_BYTES / source_bytes;
  selection hot = select_heaviest(sources, room, entries);
  selection heavy = select_heavy(lines, LEAST_TALLIED_CELL * bands);
  if (hot.entries < LEAST_STORED_CELL * lines.count) hot.entries = 0;
  size_t most = pl_max(hot.entries, heavy.entries);
  if (!copies || most < LEAST_STAGED_USES * room * copies) return SIZE_MAX;

  plan->mostly_staged = 5 * most > 3 * entries;
  if (heavy.entries > hot.entries) {
    stage(plan, heavy.count, sources.count, bands);
    return heavy.least;
  }
  stage(plan, lines.count, hot.count, 1);
  list_sources(plan, pool, sources, hot);
  return SIZE_MAX;
}

static void rank_lines(pl_plan *plan, weights lines, size_t least_staged, size_t least_near) {
  const size_t bounds[] = {SIZE_MAX, least_staged, pl_min(least_near, least_staged), 0};
  uint32_t rank = 0;
  for (size_t k = 0; k + 1 < PL_LENGTH(bounds); k++)
    for (uint32_t i = 0; i < lines.count; i++)
      if (lines.of[i].entries < bounds[k] && lines.of[i].entries >= bounds[k + 1])
        plan->line_at[plan->rank_of[i] = rank++] = i;
}

/* The share of the entries that the first `count` sources have, the staged ones aside. */
static double share_of_first(const pl_plan *plan, weights sources, size_t count) {
  double first = 0, all = 1;
  for (size_t j = 0; j < sources.count; j++) {
    if (plan->slot_of && plan->slot_of[j] != PL_NONE) continue;
    all += sources.of[j].entries;
    if (j < count) first += sources.of[j].entries;
  }
  return first / all;
}

/* Returns the least weight of a near line. */
static size_t plan_gathered(pl_plan *plan, const pl_device *device, weights lines, weights sources,
                            size_t least_staged, size_t source_bytes) {
  size_t count = pl_max(sources.count, 1);
  /* Data that the whole GPU reads is cached in both halves of L2. */
  size_t cached = pl_clamp(device->cache_bytes / 2 / source_bytes, 1, MAX_BAND);
  size_t near_bands = pl_ceil_div(count, cached), far_bands = pl_ceil_div(count, MAX_BAND);
  size_t least = near_bands > far_bands ? pl_min(LEAST_NEAR_CELL * near_bands, least_staged) : 0;

  /* Misses in a light tail hide behind the hits, and cost less than more cells would. */
  double share = share_of_first(plan, sources, cached);
  bool mostly_far = 2 * select_heavy(lines, least).count < lines.count;
  if (near_bands > 1 && least_staged == SIZE_MAX && mostly_far && share > 1.0 / 3) {
    plan->warm_sources = (uint32_t)(cached * 7 / 8);
    least = SIZE_MAX;
  }

  size_t near = select_heavy(lines, least).count;
  plan->region[PL_NEAR] = region(0, near, count, near_bands);
  plan->region[PL_FAR] = region(near, lines.count - near, count, far_bands);
  uint32_t longest = plan->region[near < lines.count ? PL_FAR : PL_NEAR].band_sources;
  while (UINT32_C(1) << plan->offset_bits < longest) plan->offset_bits++;
  return least;
}

pl_status pl_plan_make(pl_plan *plan, pl_pool *pool, const pl_strip *strip, pl_direction direction,
                       size_t source_bytes) {
  const pl_device *device = pool->device;
  weights lines = {strip->weight[direction], pl_strip_lines(strip, direction)};
  weights sources = {strip->weight[!direction], pl_strip_sources(strip, direction)};
  size_t entries = strip->small.count, source_count = pl_max(sources.count, 1);
  size_t steps_per_thread = entries * source_bytes / 64 / device->resident_threads;
  *plan = (pl_plan){
      .forward = direction == PL_FORWARD,
      .lines = (uint32_t)lines.count,

      .piece_steps = (uint32_t)pl_clamp(steps_per_thread, SHORTEST_PIECE, PL_LONGEST_PIECE)};
  plan->line_at = pl_alloc(pool, PL_HOST, lines.count, sizeof *plan->line_at);
  plan->rank_of = pl_alloc(pool, PL_HOST, lines.count, sizeof *plan->rank_of);
  if (!plan->rank_of) return device->err->status;

  size_t least_staged = plan_staged(plan, pool, lines, sources, entries, source_bytes);
  size_t least_near = plan_gathered(plan, device, lines, sources, least_staged, source_bytes);
  rank_lines(plan, lines, least_staged, least_near);
  if (strip->largest_small >> (31 - plan->offset_bits))
    plan->region[PL_WIDE] = region(0, lines.count, source_count, 1);

  for (pl_region *r = plan->region; r < plan->region + PL_REGIONS; r++) {
    r->first_band = plan->bands;
    r->first_cell = plan->cells;
    plan->bands += r->bands;
    plan->cells += r->bands * (r->lines + UINT64_C(1));
  }
  return device->err->status;
}
