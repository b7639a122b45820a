#include "primitives/fft/tiling.h"

/* The rules of thumb, from the times that tuning finds on an H100. */
enum {
  GOOD_WIDTH_BYTES = 128,
  SMALL_TILE_BYTES = 16 << 10, /* short lines are gathered up to this */
  LARGE_TILE_BYTES = 64 << 10, /* beyond this, too few blocks share a multiprocessor */
  LONGEST_SPLIT_BYTES = 16 << 10 /* three passes are faster than two with longer lines */
};

enum { WARP = 32, BANK_BYTES = 128, CPU_TILE_BYTES = 128 << 10, LONGEST_LINE = 1 << 15 };

pl_fft_divisor pl_fft_divisor_of(size_t value) {
  uint32_t shift = 31;
  while ((size_t)1 << (shift - 31) < value) shift++;
  return (pl_fft_divisor){(uint32_t)value, (uint32_t)pl_ceil_div((size_t)1 << shift, value), shift};
}

typedef struct {
  pl_fft_tables *tables;
  pl_fft_recipe recipe;
  size_t size;     /* of a number */
  size_t capacity; /* of a tile, in numbers */
} fitting;

static pl_fft_factors split(const fitting *f, size_t length, size_t inner) {
  size_t longest_column = f->capacity / (PL_FFT_SECTOR_BYTES / f->size), count = 1;
  pl_fft_factors usual = pl_fft_even_split(length, 1, inner > 1 ? longest_column : f->capacity);
  while (!usual.count && count < 3)
    usual = pl_fft_even_split(length, ++count, pl_min(longest_column, LONGEST_SPLIT_BYTES / f->size));
  for (; !usual.count && count <= PL_FFT_MAX_PASSES; count++) usual = pl_fft_even_split(length, count, longest_column);
  switch (f->recipe.rank[PL_FFT_SPLIT]) {
    case 0: return usual;
    case 1: return usual.count < PL_FFT_MAX_PASSES ? pl_fft_even_split(length, usual.count + 1, longest_column) : (pl_fft_factors){0};
    case 2: return usual.count > 1 ? pl_fft_even_split(length, usual.count - 1, 2 * longest_column) : (pl_fft_factors){0};
    default: break;
  }
  size_t *first = usual.factor, *last = usual.factor + usual.count - 1, longest = *first;
  if (*first == *last) return (pl_fft_factors){0};
  *first = *last;
  *last = longest;
  return usual;
}

static size_t varied(size_t usual, size_t rank) {
  static const size_t halves[PL_FFT_RANKS] = {2, 4, 1, 8};
  return usual * halves[rank] / 2;
}

static size_t usual_lines(const fitting *f, size_t length, bool across, size_t lines_in_all) {
  size_t line_bytes = length * f->size, lines = across ? GOOD_WIDTH_BYTES / f->size : 1;
  size_t fewest = across ? PL_FFT_SECTOR_BYTES / f->size : 1;
  size_t fair_share = lines_in_all / pl_max(f->tables->pool.device->multiprocessors, 1);
  while (2 * lines * line_bytes <= SMALL_TILE_BYTES * 3 / 2) lines *= 2;
  while (lines > fewest && (lines * line_bytes > LARGE_TILE_BYTES || lines > fair_share)) lines /= 2;
  while (lines > 1 && lines * length > f->capacity) lines /= 2;
  return lines;
}

/* A thread for each butterfly of the first stage, unless a block would then take more than its
 * share of the registers. */
static size_t usual_threads(const fitting *f, const pl_fft_tile *tile, size_t most) {
  size_t butterflies = tile->lines * tile->stage[0].butterflies;
  size_t blocks = pl_clamp(f->capacity / (tile->lines * tile->length), 1, 2);
  return pl_ceil_div(butterflies, pl_ceil_div(butterflies, most / blocks));
}

static pl_fft_order order_of(const pl_fft_tile *tile, bool across, size_t items_in_line) {
  return (pl_fft_order){across, pl_fft_divisor_of(across ? tile->lines : items_in_line)};
}

static void set_stages(pl_fft_pass *pass, pl_fft_factors radices, bool in_across, bool out_across) {
  pl_fft_tile *tile = &pass->tile;
  tile->stages = (uint32_t)radices.count;
  tile->run = pl_fft_divisor_of(tile->length / radices.factor[0]);
  for (uint32_t s = 0, done = 1; s < tile->stages; done *= tile->stage[s++].radix) {
    uint32_t radix = (uint32_t)radices.factor[s], columns = tile->length / done / radix;
    bool last = s + 1 == tile->stages;
    tile->stage[s] = (pl_fft_stage){
        .radix = radix,
        .butterflies = tile->length / radix,
        .step = columns,
        .done = pl_fft_divisor_of(done),
        .order = order_of(tile, s && last ? out_across : in_across, tile->length / radix),
        .columns = last ? pass->rest.value : columns};
  }
  pass->in.order = order_of(tile, in_across, tile->length);
  pass->out.order = order_of(tile, out_across, tile->length);
}

static uint32_t place_of(const pl_fft_tile *tile, uint32_t k) {
  uint32_t place = 0;
  for (uint32_t s = 0; k; k /= tile->stage[s++].radix) place += k % tile->stage[s].radix * tile->stage[s].step;
  return place;
}

/* The cycles that shared memory takes to serve the first few threads of every stage. */
static size_t bank_cycles(const pl_fft_tile *tile, size_t banks) {
  size_t cycles = 0;
  for (const pl_fft_stage *stage = tile->stage; stage < tile->stage + tile->stages; stage++) {
    for (uint32_t n = 0; n < 2 * WARP;) {
      size_t requests[BANK_BYTES / sizeof(float)] = {0}, most = 0;
      for (size_t lane = 0; lane < banks; lane++, n++) {
        pl_fft_item item = pl_fft_deal(stage->order, n);
        uint32_t known = pl_fft_take_digit(&item.index, stage->done);
        size_t slot = item.line * tile->pitch + place_of(tile, known) + item.index;
        most = pl_max(most, ++requests[slot % banks]);
      }
      cycles += most;
    }
  }
  return cycles;
}

static void set_gaps(pl_fft_tile *tile, uint32_t after_run, uint32_t after_line) {
  tile->gap = after_run;
  tile->stage[0].step = tile->run.value + after_run;
  tile->pitch = tile->stage[0].radix * tile->stage[0].step + after_line;
}

/* Tries all gaps. A cycle is not worth more than a few percent of the tile. */
static void choose_gaps(const fitting *f, pl_fft_tile *tile) {
  uint32_t banks = (uint32_t)(BANK_BYTES / f->size), best = 0;
  size_t least = SIZE_MAX;
  for (uint32_t gaps = 0; gaps < banks * banks; gaps++) {
    set_gaps(tile, gaps / banks, gaps % banks);
    size_t cost = (bank_cycles(tile, banks) + 2 * WARP / banks) * tile->pitch;
    if (tile->lines * tile->pitch <= f->capacity && cost < least) least = cost, best = gaps;
  }
  set_gaps(tile, best / banks, best % banks);
}

static bool fit_tile(const fitting *f, pl_fft_pass *pass, size_t lines_in_all) {
  pl_fft_tile *tile = &pass->tile;
  const size_t *rank = f->recipe.rank;
  bool out_across = pass->inner.value * pass->done.value > 1, in_across = out_across || pass->rest.value > 1;
  size_t most = pass->precision == PL_FFT_DOUBLE ? PL_FFT_THREADS_DOUBLE : PL_FFT_THREADS_SINGLE;
  pl_fft_factors radices = pl_fft_radices(tile->length, rank[PL_FFT_RADICES]);
  tile->lines = (uint32_t)varied(usual_lines(f, tile->length, in_across, lines_in_all), rank[PL_FFT_LINES]);
  if (!radices.count || !tile->lines || tile->lines * tile->length > f->capacity) return false;
  set_stages(pass, radices, in_across, out_across);
  choose_gaps(f, tile);
  tile->threads = (uint32_t)(WARP * pl_ceil_div(varied(usual_threads(f, tile, most), rank[PL_FFT_THREADS]), WARP));
  return tile->threads && tile->threads <= most;
}

static void make_tables(pl_fft_tables *tables, pl_fft_pass *pass) {
  pl_fft_tile *tile = &pass->tile;
  for (pl_fft_stage *stage = tile->stage; stage < tile->stage + tile->stages; stage++)
    if (stage->columns > 1) stage->twiddles = pl_fft_twiddles(tables, stage->radix, stage->columns);
  size_t rest = pass->rest.value, butterflies = tile->stage[tile->stages - 1].butterflies;
  if (rest > 1) pass->roots = pl_fft_powers(tables, tile->length * rest, butterflies * rest);

  uint16_t *places = pl_alloc(&tables->pool, PL_HOST, tile->length, sizeof *places);
  for (uint32_t k = 0; places && k < tile->length; k++) places[k] = (uint16_t)place_of(tile, k);
  tile->places = pl_upload(&tables->pool, places, tile->length, sizeof *places);
}

bool pl_fft_tile_axis(pl_fft_chain *chain, pl_fft_tables *tables, size_t outer, size_t length,
                      size_t inner, pl_fft_recipe recipe) {
  size_t size = pl_fft_complex_bytes(tables->precision), shared = tables->pool.device->shared_bytes;
  fitting f = {tables, recipe, size, pl_min((shared ? shared : CPU_TILE_BYTES) / size, LONGEST_LINE)};
  pl_fft_factors lengths = split(&f, length, inner);
  chain->count = lengths.count;
  for (size_t i = 0, done = 1; i < lengths.count; done *= lengths.factor[i++]) {
    pl_fft_pass *pass = &chain->pass[i];
    *pass = (pl_fft_pass){.precision = tables->precision,
                          .tile.length = (uint32_t)lengths.factor[i],
                          .inner = pl_fft_divisor_of(inner),
                          .done = pl_fft_divisor_of(done),
                          .rest = pl_fft_divisor_of(length / done / lengths.factor[i])};
    if (!fit_tile(&f, pass, outer * (length / lengths.factor[i]) * inner)) return false;
    make_tables(tables, pass);
  }
  return lengths.count > 0;
}
