/* An entry's index has a digit for each stage. A stage turns its digit of the input's index into
 * one of the output's, and leaves it where it was. */
#include "primitives/fft/stages.h"

enum { BANK_BYTES = 128, SAMPLED_THREADS = 64 };

typedef struct {
  uint32_t radix;
  uint32_t in, out; /* its weights in the two indices */
  uint32_t unit;    /* the weight of a step along its axis */
} digit;

typedef struct {
  uint32_t count;
  digit of[PL_FFT_MAX_STAGES];
} digits;

/* The stage that makes the output's top digit goes last if it can, for it can then store. */
static digits digits_of(const pl_fft_factors *radices, size_t parts, uint32_t length) {
  digits d = {0};
  for (uint32_t part = 0, in = length; part < parts; part++) {
    uint32_t unit = in / (uint32_t)pl_fft_product(radices[part]), out = unit;
    for (size_t i = 0; i < radices[part].count; i++) {
      uint32_t radix = (uint32_t)radices[part].factor[i];
      in /= radix;
      d.of[d.count++] = (digit){radix, in, out, unit};
      out *= radix;
    }
  }
  for (size_t s = radices->count; radices->count > 1 && s < d.count; s++) {
    digit top = d.of[s - 1];
    d.of[s - 1] = d.of[s];
    d.of[s] = top;
  }
  return d;
}

static const digit *lowest_output(const digits *d) {
  const digit *lowest = d->of;
  while (lowest->out > 1) lowest++;
  return lowest;
}

/* The digits that number the butterflies of stage s, or after the last stage the entries, fastest
 * first. Early stages go in the input's order. Once the output's lowest digit is known, the known
 * digits lead, in the output's order. So adjacent threads load, and store, adjacent entries. */
static digits counter_of(const digits *d, uint32_t s) {
  digits counter = {0};
  uint64_t keys[PL_FFT_MAX_STAGES];
  for (uint32_t other = 0; other < d->count; other++) {
    if (other == s) continue;
    bool leads = other < s && lowest_output(d) < d->of + s;
    uint64_t key = leads ? d->of[other].out : (uint64_t)d->of[other].in << 32;
    uint32_t i = counter.count++;
    for (; i && keys[i - 1] > key; i--) keys[i] = keys[i - 1], counter.of[i] = counter.of[i - 1];
    keys[i] = key, counter.of[i] = d->of[other];
  }
  return counter;
}

/* Where the input had the entry that is now number n by that counter. */
static uint32_t position_of(const digits *counter, uint32_t n) {
  uint32_t position = 0;
  for (const digit *d = counter->of; d < counter->of + counter->count; n /= d++->radix)
    position += n % d->radix * d->in;
  return position;
}

typedef struct {
  uint32_t line, position;
} access;

/* The cycles that shared memory takes to serve these, a group of `banks` at a time. */
static size_t bank_cycles(const pl_fft_tile *tile, const access *accesses, size_t count,
                          size_t banks) {
  size_t cycles = 0;
  for (const access *a = accesses; a < accesses + count;) {
    uint8_t requests[BANK_BYTES / sizeof(float)] = {0};
    size_t most = 0;
    for (size_t lane = 0; lane < banks; lane++, a++)
      most = pl_max(
          most,
          ++requests[(a->line * tile->pitch + pl_fft_first_place(tile, a->position)) % banks]);
    cycles += most;
  }
  return cycles;
}

static void set_gaps(pl_fft_tile *tile, uint32_t after_run, uint32_t after_line) {
  tile->gap = after_run;
  tile->pitch = pl_fft_first_place(tile, tile->length) + after_line;
}

/* Tries all gaps on the first threads of every stage, and weighs their cycles against the space. */
static void choose_gaps(pl_fft_tile *tile, const digits *d, uint32_t banks, size_t capacity) {
  access accesses[PL_FFT_MAX_STAGES * SAMPLED_THREADS];
  size_t count = 0, least = SIZE_MAX;
  for (uint32_t s = 0; s < tile->stages; s++) {
    digits counter = counter_of(d, s);
    for (uint32_t n = 0; n < SAMPLED_THREADS; n++) {
      pl_fft_item item = pl_fft_deal(tile->stage[s].order, n);
      accesses[count++] = (access){item.line, position_of(&counter, item.index)};
    }
  }
  uint32_t best = 0;
  for (uint32_t gaps = 0; gaps < banks * banks; gaps++) {
    set_gaps(tile, gaps / banks, gaps % banks);
    size_t cost = (bank_cycles(tile, accesses, count, banks) + count / banks) * tile->pitch;
    if (tile->lines * tile->pitch <= capacity && cost < least) least = cost, best = gaps;
  }
  set_gaps(tile, best / banks, best % banks);
}

static const pl_fft_slot *slots_of(pl_pool *pool, const pl_fft_tile *tile, const digits *d,
                                   uint32_t s) {
  digit own = s < d->count ? d->of[s] : (digit){1, 1, 1, 1};
  digits counter = counter_of(d, s);
  uint32_t count = tile->length / own.radix;
  pl_fft_slot *slots = pl_alloc(pool, PL_HOST, count, sizeof *slots);
  for (uint32_t n = 0; slots && n < count; n++) {
    uint32_t position = position_of(&counter, n);
    slots[n] = (pl_fft_slot){(uint16_t)pl_fft_first_place(tile, position),
                             (uint16_t)(position % own.in / own.unit)};
  }
  return pl_upload(pool, slots, count, sizeof *slots);
}

static pl_fft_order order_of(const pl_fft_tile *tile, bool across, size_t items_in_line) {
  return (pl_fft_order){across, pl_fft_divisor_of(across ? tile->lines : items_in_line)};
}

/* A side is direct if the stage at that end has the index's top digit, and its threads would move
 * at least `least_bytes` together. */
static pl_fft_side side_of(const pl_fft_pass *pass, bool across, digit d, uint32_t weight,
                           size_t least_bytes) {
  bool is_top = weight * d.radix == pass->tile.length;
  return (pl_fft_side){
      .direct = is_top && (across || weight * pl_fft_complex_bytes(pass->precision) >= least_bytes),
      .order = order_of(&pass->tile, across, pass->tile.length)};
}

static void make_tables(pl_fft_pass *pass, pl_fft_tables *tables, const digits *d) {
  pl_fft_tile *tile = &pass->tile;
  for (uint32_t s = 0; s < tile->stages; s++) {
    pl_fft_stage *stage = &tile->stage[s];
    stage->step = pl_fft_first_place(tile, d->of[s].in);
    stage->slots = slots_of(&tables->pool, tile, d, s);
    stage->twiddles = pl_fft_twiddles_for(tables, stage->radix, d->of[s].in / d->of[s].unit);
  }
  tile->results = slots_of(&tables->pool, tile, d, tile->stages);
  const pl_fft_stage *last = &tile->stage[tile->stages - 1];
  size_t rest = pass->rest.value;
  if (rest == 1) return;
  pass->twiddles = pl_fft_twiddles_for(tables, last->radix, rest);
  pass->roots = pl_fft_powers(tables, tile->length * rest, last->butterflies * rest);
}

void pl_fft_lay_out(pl_fft_pass *pass, pl_fft_tables *tables, const pl_fft_factors *radices,
                    size_t parts, size_t capacity) {
  pl_fft_tile *tile = &pass->tile;
  digits d = digits_of(radices, parts, tile->length);
  bool strided = pass->inner.value * pass->done.value > 1, splits = pass->rest.value > 1;
  /* No stage both loads and stores, and only one that stores can apply the twiddles of a split. */
  if (splits && d.count == 1) d.of[d.count++] = (digit){1, 1, tile->length, 1};
  digit first = d.of[0], last = d.of[d.count - 1], lowest = *lowest_output(&d);
  pass->in = side_of(pass, strided || splits, first, first.in, PL_FFT_SECTOR_BYTES);
  pass->out = side_of(pass, strided, last, last.out, splits ? 0 : PL_FFT_SECTOR_BYTES);
  pass->out.direct &= d.count > 1;
  tile->run = pl_fft_divisor_of(lowest.in > 1 ? lowest.in : lowest.radix);
  tile->stages = d.count;
  for (uint32_t s = 0; s < d.count; s++) {
    uint32_t butterflies = tile->length / d.of[s].radix;
    const pl_fft_side *side = s && s + 1 == d.count ? &pass->out : &pass->in;
    tile->stage[s] = (pl_fft_stage){d.of[s].radix, butterflies,
                                    .order = order_of(tile, side->order.across, butterflies)};
  }
  choose_gaps(tile, &d, (uint32_t)(BANK_BYTES / pl_fft_complex_bytes(pass->precision)), capacity);
  make_tables(pass, tables, &d);
}
