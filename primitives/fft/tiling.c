#include "primitives/fft/tiling.h"

#include "primitives/fft/stages.h"

/* The rules of thumb, from the times that tuning finds on an H100. */
enum {
  GOOD_WIDTH_BYTES = 128,
  SMALL_TILE_BYTES = 16 << 10, /* short lines are gathered up to this */
  LARGE_TILE_BYTES = 64 << 10, /* beyond this, too few blocks share a multiprocessor */
  LONGEST_SPLIT = 2048, /* three passes are faster than two with longer lines */
  NUMBERS_PER_THREAD = 16,
  MOST_MERGED_STAGES = 5
};

enum { WARP = 32, CPU_TILE_BYTES = 128 << 10, LONGEST_LINE = 1 << 15 };

typedef struct {
  pl_fft_tables *tables;
  pl_fft_recipe recipe;
  size_t size;     /* of a number */
  size_t capacity; /* of a tile, in numbers */
  size_t threads; /* on a multiprocessor */
} fitting;

static pl_fft_factors split(const fitting *f, size_t length, size_t inner) {
  size_t longest_column = f->capacity / (PL_FFT_SECTOR_BYTES / f->size), count = 1;
  pl_fft_factors usual = pl_fft_even_split(length, 1, inner > 1 ? longest_column : f->capacity);
  while (!usual.count && count < 3)
    usual = pl_fft_even_split(length, ++count, pl_min(longest_column, LONGEST_SPLIT));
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
  while (2 * lines * line_bytes <= SMALL_TILE_BYTES * (across ? 2 : 1)) lines *= 2;
  while (lines > fewest && (lines * line_bytes > LARGE_TILE_BYTES || lines > fair_share)) lines /= 2;
  while (lines > 1 && lines * length > f->capacity) lines /= 2;
  return lines;
}

/* Threads take equal numbers of the first stage's butterflies, and leave registers for a second
 * block if there is room for its tile. */
static size_t usual_threads(const fitting *f, const pl_fft_tile *tile) {
  size_t radix = tile->stage->radix, butterflies = tile->lines * tile->stage->butterflies;
  size_t blocks = pl_clamp(f->capacity / (tile->lines * tile->pitch), 1, 2);
  size_t each = pl_max((NUMBERS_PER_THREAD + radix / 2) / radix, pl_ceil_div(butterflies, f->threads / blocks));
  return pl_ceil_div(butterflies, each);
}

/* In quarters of the tiles that the device works on at a time. */
static size_t tiles_ahead(const fitting *f, const pl_fft_pass *pass) {
  static const size_t quarters[2][PL_FFT_RANKS] = {{2, 0, 1, 4}, {0, 2, 1, 4}};
  const pl_fft_tile *tile = &pass->tile;
  size_t blocks = pl_min(f->capacity / (tile->lines * tile->pitch), f->threads / tile->threads);
  return blocks * f->tables->pool.device->multiprocessors * quarters[pass->in.order.across][f->recipe.rank[PL_FFT_PREFETCH]] / 4;
}

static bool fit_tile(const fitting *f, pl_fft_pass *pass, pl_fft_factors parts, size_t lines_in_all) {
  pl_fft_tile *tile = &pass->tile;
  const size_t *rank = f->recipe.rank;
  pl_fft_factors radices[PL_FFT_MAX_DIMENSIONS];
  size_t stages = 0;
  for (size_t i = 0; i < parts.count; stages += radices[i++].count) {
    radices[i] = pl_fft_radices(parts.factor[i], rank[PL_FFT_RADICES]);
    if (!radices[i].count) return false;
  }
  bool across = pass->inner.value * pass->done.value * pass->rest.value > 1;
  tile->length = (uint32_t)pl_fft_product(parts);
  tile->lines = (uint32_t)varied(usual_lines(f, tile->length, across, lines_in_all), rank[PL_FFT_LINES]);
  if (stages > PL_FFT_MAX_STAGES || !tile->lines || tile->lines * tile->length > f->capacity) return false;
  pl_fft_lay_out(pass, f->tables, radices, parts.count, f->capacity);
  tile->threads = (uint32_t)(WARP * pl_ceil_div(varied(usual_threads(f, tile), rank[PL_FFT_THREADS]), WARP));
  if (!tile->threads || tile->threads > f->threads) return false;
  tile->ahead = (uint32_t)tiles_ahead(f, pass);
  return true;
}

static size_t capacity_of(const pl_fft_tables *tables) {
  size_t shared = tables->pool.device->shared_bytes;
  return pl_min((shared ? shared : CPU_TILE_BYTES) / pl_fft_complex_bytes(tables->precision), LONGEST_LINE);
}

/* A few large arrays would leave most multiprocessors idle. */
bool pl_fft_fits_in_tile(const pl_fft_tables *tables, size_t count, pl_fft_factors lengths) {
  size_t numbers = pl_fft_product(lengths), stages = 0;
  if (numbers > capacity_of(tables) * 3 / 4 || !pl_fft_is_smooth(numbers)) return false;
  for (size_t i = 0; i < lengths.count; i++) stages += pl_fft_radices(lengths.factor[i], 0).count;
  bool is_small = numbers * pl_fft_complex_bytes(tables->precision) <= LARGE_TILE_BYTES / 2;
  return stages <= MOST_MERGED_STAGES && (is_small || count >= tables->pool.device->multiprocessors / 2);
}

bool pl_fft_tile_axis(pl_fft_chain *chain, pl_fft_tables *tables, size_t outer, pl_fft_factors lengths, size_t inner, pl_fft_recipe recipe) {
  fitting f = {tables, recipe, pl_fft_complex_bytes(tables->precision), capacity_of(tables),
               tables->precision == PL_FFT_DOUBLE ? PL_FFT_THREADS_DOUBLE : PL_FFT_THREADS_SINGLE};
  size_t length = pl_fft_product(lengths);
  pl_fft_factors passes = split(&f, length, inner);
  if (lengths.count > 1 && passes.count > 1) return false;
  chain->count = passes.count;
  for (size_t i = 0, done = 1; i < passes.count; done *= passes.factor[i++]) {
    size_t others = length / passes.factor[i];
    chain->pass[i] = (pl_fft_pass){.precision = tables->precision,
                          .inner = pl_fft_divisor_of(inner),
                          .done = pl_fft_divisor_of(done),
                          .rest = pl_fft_divisor_of(others / done)};
    pl_fft_factors parts = passes.count > 1 ? (pl_fft_factors){1, {passes.factor[i]}} : lengths;
    if (!fit_tile(&f, &chain->pass[i], parts, outer * others * inner)) return false;
  }
  return passes.count > 0;
}
