#include "primitives/fft/tiling.h"

#include "primitives/fft/stages.h"

/* The rules of thumb, from the times of tuning's candidates on an H100. */
enum {
  SMALL_TILE_BYTES = 16 << 10, /* short rows are gathered up to this, and columns up to twice it */
  LARGE_TILE_BYTES = 64 << 10, /* beyond this, a block has a multiprocessor to itself */
  GOOD_WIDTH_BYTES = 256,      /* of a tile of columns, unless that makes it large */
  POOR_WIDTH_BYTES = 64, /* a large tile is better than less; twice this if it splits sectors */
  LONGEST_SPLIT = 2048,  /* three passes are faster than two with longer lines */
  NUMBERS_PER_THREAD = 16,
  MOST_MERGED_STAGES = 5
};

enum { WARP = 32, CPU_TILE_BYTES = 128 << 10, LONGEST_LINE = 2 * PL_FFT_PLAIN_POWERS - 1 };

typedef struct {
  pl_fft_tables *tables;
  pl_fft_shape shape;
  const size_t *rank;
  size_t size;     /* of a number */
  size_t capacity; /* of a tile, in numbers */
  size_t multiprocessors;
} fitting;

static fitting fitting_for(pl_fft_tables *tables) {
  const pl_device *device = tables->pool.device;
  size_t size = pl_fft_complex_bytes(tables->precision);
  size_t capacity = (device->shared_bytes ? device->shared_bytes : CPU_TILE_BYTES) / size;
  return (fitting){tables, .size = size, pl_min(capacity, LONGEST_LINE), device->multiprocessors};
}

/* A tile of columns should be a sector wide. */
static size_t longest_column(const fitting *f) {
  return f->capacity * f->size / PL_FFT_SECTOR_BYTES;
}

static pl_fft_factors reversed(pl_fft_factors split) {
  pl_fft_factors other = split;
  for (size_t i = 0; i < split.count; i++) other.factor[i] = split.factor[split.count - 1 - i];
  return other;
}

/* The longest pass goes first; but for pairs last, if its tile is still of a good width. */
static pl_fft_factors usual_split(const fitting *f, size_t length) {
  size_t column = longest_column(f), whole = f->shape.inner > 1 ? column : f->capacity;
  size_t limits[PL_FFT_MAX_PASSES] = {whole, pl_min(column, LONGEST_SPLIT), column, column};
  pl_fft_factors split = {0};
  for (size_t i = 0; !split.count && i < PL_FFT_MAX_PASSES; i++)
    split = pl_fft_even_split(length, i + 1, limits[i]);
  return f->shape.pairs && *split.factor * GOOD_WIDTH_BYTES <= LARGE_TILE_BYTES ? reversed(split)
                                                                                : split;
}

/* The alternatives are a pass more, a pass fewer, and the other order. */
static pl_fft_factors chosen_split(const fitting *f, size_t length) {
  pl_fft_factors usual = usual_split(f, length), other = reversed(usual), none = {0};
  size_t count = usual.count, column = longest_column(f);
  switch (f->rank[PL_FFT_SPLIT]) {
    case 0: return usual;
    case 1: return count < PL_FFT_MAX_PASSES ? pl_fft_even_split(length, count + 1, column) : none;
    case 2: return count > 1 ? pl_fft_even_split(length, count - 1, 2 * column) : none;
    default: return *other.factor != *usual.factor ? other : none;
  }
}

static size_t varied(size_t usual, size_t rank) {
  static const size_t halves[PL_FFT_RANKS] = {2, 4, 1, 8};
  return usual * halves[rank] / 2;
}

static bool takes_columns(const pl_fft_pass *pass) {
  return pass->inner.value * pass->done.value * pass->rest.value > 1;
}

static bool splits_sectors(const fitting *f, const pl_fft_pass *pass) {
  return f->shape.stride * pass->done.value * pass->rest.value * f->size % PL_FFT_SECTOR_BYTES;
}

/* A small job gets smaller tiles, so that every multiprocessor has one. */
static size_t usual_lines(const fitting *f, const pl_fft_pass *pass) {
  bool columns = takes_columns(pass);
  size_t length = pass->tile.length, line_bytes = length * f->size;
  size_t all = f->shape.outer * pass->inner.value * pass->done.value * pass->rest.value;
  size_t lines = columns ? GOOD_WIDTH_BYTES / f->size : 1,
         narrowest = columns ? PL_FFT_SECTOR_BYTES / f->size : 1;
  size_t poor = POOR_WIDTH_BYTES / f->size * (splits_sectors(f, pass) ? 2 : 1);
  while (2 * lines * line_bytes <= SMALL_TILE_BYTES * (columns ? 2 : 1)) lines *= 2;
  while (lines > poor && lines * line_bytes > LARGE_TILE_BYTES) lines /= 2;
  while (lines > narrowest && lines * f->multiprocessors > all) lines /= 2;
  while (lines > 1 && lines * length > f->capacity) lines /= 2;
  return lines;
}

static size_t most_threads(const pl_fft_pass *pass) {
  if (pass->precision == PL_FFT_DOUBLE) return PL_FFT_THREADS_DOUBLE;
  return pl_fft_is_wide(&pass->tile) ? PL_FFT_THREADS_WIDE : PL_FFT_THREADS_SINGLE;
}

/* Threads take equal numbers of the first stage's butterflies, and leave registers for a second
 * block if there is room for its tile. */
static size_t usual_threads(const fitting *f, const pl_fft_pass *pass) {
  const pl_fft_tile *tile = &pass->tile;
  size_t radix = tile->stage->radix, butterflies = tile->lines * tile->stage->butterflies;
  size_t blocks = pl_clamp(f->capacity / (tile->lines * tile->pitch), 1, 2);
  size_t each = pl_max((NUMBERS_PER_THREAD + radix / 2) / radix,
                       pl_ceil_div(butterflies, most_threads(pass) / blocks));
  return pl_ceil_div(butterflies, each);
}

/* Prefetching pays where two or three blocks share a multiprocessor, unless tiles are narrow. */
static bool usually_prefetches(const fitting *f, const pl_fft_pass *pass) {
  size_t width = pass->tile.lines * f->size, bytes = width * pass->tile.length;
  return bytes > LARGE_TILE_BYTES / 2 && bytes <= LARGE_TILE_BYTES * 3 / 2 &&
         width >= POOR_WIDTH_BYTES && !splits_sectors(f, pass);
}

static bool choose_radices(const fitting *f, const pl_fft_pass *pass, pl_fft_factors *radices,
                           pl_fft_factors parts) {
  bool paired = f->shape.pairs == PL_FFT_READS_PAIRS && pass->done.value == 1;
  bool may_be_wide = parts.count == 1 && f->tables->precision == PL_FFT_SINGLE;
  size_t rank = f->rank[PL_FFT_RADICES], stages = 0;
  for (size_t i = 0; i < parts.count; stages += radices[i++].count) {
    radices[i] = paired ? pl_fft_paired_radices(parts.factor[i], rank)
                        : pl_fft_radices(parts.factor[i], rank, may_be_wide);
    if (!radices[i].count) return false;
  }
  return stages <= PL_FFT_MAX_STAGES;
}

static bool fit_tile(const fitting *f, pl_fft_pass *pass, pl_fft_factors parts) {
  pl_fft_tile *tile = &pass->tile;
  pl_fft_factors radices[PL_FFT_MAX_DIMENSIONS];
  size_t toggles = f->rank[PL_FFT_PREFETCH];
  tile->length = (uint32_t)pl_fft_product(parts);
  tile->lines = (uint32_t)varied(usual_lines(f, pass), f->rank[PL_FFT_LINES]);
  if (!tile->lines || tile->lines * tile->length > f->capacity || toggles > takes_columns(pass) ||
      !choose_radices(f, pass, radices, parts))
    return false;
  pl_fft_lay_out(pass, f->tables, radices, parts.count, f->capacity);
  tile->threads =
      (uint32_t)(WARP * pl_ceil_div(varied(usual_threads(f, pass), f->rank[PL_FFT_THREADS]), WARP));
  if (takes_columns(pass) && usually_prefetches(f, pass) != toggles)
    tile->ahead = (uint32_t)f->multiprocessors;
  return tile->threads && tile->threads <= most_threads(pass);
}

/* A few large arrays would leave most multiprocessors idle. */
bool pl_fft_fits_in_tile(pl_fft_tables *tables, size_t count, pl_fft_factors lengths) {
  fitting f = fitting_for(tables);
  size_t numbers = pl_fft_product(lengths), stages = 0;
  if (numbers > f.capacity * 3 / 4 || !pl_fft_is_smooth(numbers)) return false;
  for (size_t i = 0; i < lengths.count; i++)
    stages += pl_fft_radices(lengths.factor[i], 0, false).count;
  return stages <= MOST_MERGED_STAGES &&
         (numbers * f.size <= LARGE_TILE_BYTES / 2 || 2 * count >= f.multiprocessors);
}

bool pl_fft_tile_axis(pl_fft_chain *chain, pl_fft_tables *tables, pl_fft_shape shape,
                      pl_fft_recipe recipe) {
  fitting f = fitting_for(tables);
  f.shape = shape, f.rank = recipe.rank;
  size_t length = pl_fft_product(shape.lengths);
  pl_fft_factors split = chosen_split(&f, length);
  if (shape.lengths.count > 1 && split.count > 1) return false;
  chain->count = split.count;
  for (size_t i = 0, done = 1; i < split.count; done *= split.factor[i++]) {
    chain->pass[i] = (pl_fft_pass){.precision = tables->precision,
                                   .inner = pl_fft_divisor_of(shape.inner),
                                   .done = pl_fft_divisor_of(done),
                                   .rest = pl_fft_divisor_of(length / done / split.factor[i]),
                                   .width = (uint32_t)shape.width};
    if (!fit_tile(&f, &chain->pass[i],
                  split.count > 1 ? (pl_fft_factors){1, {split.factor[i]}} : shape.lengths))
      return false;
  }
  return split.count > 0;
}
