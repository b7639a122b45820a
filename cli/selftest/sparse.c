/* The sparse products against GMP, on a matrix that takes every path through the layouts. */
#include "base/util.h"
#include "cli/selftest/trial.h"
#include "sparse/large.h"
#include "sparse/reference.h"

enum { ROWS = 83, COLS = 71, ROW_WEIGHT = 99, BANDS = 3 };

/* Rows and columns from PLAIN on are ordinary; of those before, each has a job. */
enum { EMPTY, LONG_SMALL, LONG_LARGE, FULL_BUDGET, FULL_NEGATIVE, OVER_BUDGET, PLAIN };

typedef struct {
  const trial *t;
  uint64_t key;
} recipe;

static void emit_large(trial *t, pl_emitter *out, size_t row, size_t col) {
  pl_word value[PL_MAX_WORDS];
  mpz_t view;
  pl_field_random(&t->field, value, pl_stream_next(&t->random));
  pl_emit_mpz(out, row, col, pl_field_view(&t->field, view, value));
}

/* Mostly tiny; now and then too wide to share a word with its index, or full-size. */
static void emit_plain(trial *t, pl_emitter *out, size_t row, size_t col) {
  uint64_t dice = pl_stream_next(&t->random);
  int32_t value = (int32_t)(dice >> 32);
  if (dice % 32 == 0)
    emit_large(t, out, row, col);
  else
    pl_emit(out, row, col, dice % 32 == 1 ? value / (4 << (dice >> 8) % 8) : value % 4);
}

/* Fills the special rows or, mirrored, the special columns. Repeats make the lines long. */
static void emit_special(trial *t, pl_emitter *out, size_t others) {
  for (size_t k = 0; k < 2 * PL_LARGE_RUN + 37; k++) {
    size_t col = PLAIN + k % (others - PLAIN);
    pl_emit(out, LONG_SMALL, col, k % 7 ? 1 : -3);
    emit_large(t, out, LONG_LARGE, col);
  }
  for (size_t k = 0; k < 8; k++) {
    pl_emit(out, FULL_BUDGET, PLAIN + k, PL_SMALL_BUDGET / 8);
    pl_emit(out, FULL_NEGATIVE, PLAIN + k, -PL_SMALL_BUDGET / 8);
    pl_emit(out, OVER_BUDGET, PLAIN + k, k % 2 ? INT32_MAX : INT32_MIN);
  }
}

static void scan(const pl_source *source, pl_emitter *out) {
  const recipe *r = source->data;
  trial t = {.field = r->t->field, .random = {.key = r->key}};
  emit_special(&t, out, COLS);
  out->transposed = !out->transposed;
  emit_special(&t, out, ROWS);
  out->transposed = !out->transposed;
  for (size_t row = PLAIN; row < ROWS; row++)
    for (size_t k = 0; k < ROW_WEIGHT; k++)
      emit_plain(&t, out, row, PLAIN + pl_stream_next(&t.random) % (COLS - PLAIN));
}

static bool check_width(trial *t, pl_product *product, pl_direction direction, pl_matrix m,
                        size_t width) {
  const pl_field *f = &t->field;
  size_t lines = pl_matrix_rows(&m);
  pl_block in = trial_block(t, pl_matrix_cols(&m), width);
  pl_block expected = trial_block(t, lines, width), out = trial_upload(t, expected);
  pl_range preset = {width % 2 ? LONG_LARGE : LONG_LARGE + 1, lines / 2};
  for (size_t i = 0; expected.data && i < lines * width; i++)
    pl_field_negate(f, pl_at(expected, 0, i),
                    pl_range_has(preset, i / width) ? pl_at(expected, 0, i) : pl_zero);
  uint32_t *diagonal = trial_diagonal(t, lines);
  t->backend->mul(t->pool.device, f, product, direction, out, trial_upload(t, in),
                  pl_upload(&t->pool, diagonal, lines, sizeof *diagonal), preset);
  if (trial_failed(t) || pl_reference_submul(&t->context->host, f, expected, 0, &m, in))
    return false;
  for (size_t i = 0; i < lines * width; i++)
    pl_field_negate(f, pl_at(expected, 0, i), pl_at(expected, 0, i));
  pl_reference_scale(&t->field, expected, diagonal);
  return trial_equal(t, out, expected);
}

/* Lays the strip out for a tiny GPU, which cuts it as a real one would cut a huge matrix. With room
 * for no sources in shared memory, it stages nothing; for a few, the heaviest sources; for many,
 * the heaviest lines. */
static pl_product *lay_out(trial *t, const pl_strip *strip, size_t width, size_t room) {
  pl_device *device = t->pool.device;
  const pl_device real = *device;
  size_t source_bytes = width * pl_field_bytes(&t->field);
  device->cache_bytes = 2 * (ROWS / BANDS + 1) * source_bytes;
  if (room) device->shared_bytes = 26 * room, device->multiprocessors = source_bytes / 8;
  pl_product *product = t->backend->layout(&t->pool, &t->field, strip, width);
  device->cache_bytes = real.cache_bytes;
  device->shared_bytes = real.shared_bytes;
  device->multiprocessors = real.multiprocessors;
  return product;
}

static bool check_product(trial *t, pl_direction direction) {
  recipe r = {t, pl_stream_next(&t->random)};
  pl_matrix m = {.sparse = {.scan = scan, .rows = ROWS, .cols = COLS, .data = &r}};
  pl_strip strip;
  bool good = !pl_strip_load(&strip, &t->context->host, &t->field, &m, 0, ROWS, false);
  m.transposed = direction == PL_TRANSPOSED;
  const size_t rooms[] = {0, 9, 34};
  for (size_t i = 0; good && i < PL_LENGTH(rooms); i++) {
    size_t width = i == 1 ? 1 : PL_MAX_WORDS / t->field.words; /* up to a cache line */
    pl_product *product = lay_out(t, &strip, width, rooms[i]);
    good = product && check_width(t, product, direction, m, width + i);
  }
  pl_strip_free(&strip);
  return good;
}

bool check_forward(trial *t) { return check_product(t, PL_FORWARD); }
bool check_transposed(trial *t) { return check_product(t, PL_TRANSPOSED); }
