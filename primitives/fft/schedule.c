/* Strings the passes of all axes together, and says where each reads and writes. */
#include <stdio.h>
#include <string.h>

#include "primitives/fft/plan.h"

/* An axis with its passes for one direction. */
typedef struct {
  const pl_fft_axis *axis;
  pl_fft_chain chain;
  pl_fft_roots pair_roots;
} leg;

static bool is_before_real_axis(const pl_fft *plan, size_t a) {
  return a + 2 == plan->axes && plan->axis[a + 1].kind != PL_FFT_COMPLEX_AXIS;
}

static size_t half_row(const pl_fft *plan) { return plan->axis[plan->axes - 1].length / 2 + 1; }

/* Half a spectrum's rows have odd lengths, and a tile of their columns would write parts of
 * sectors. That is slow, unless it has just read them. So long rows are rounded up where the plan
 * is free to. */
static size_t aligned_row(const pl_fft *plan) {
  size_t row = half_row(plan), unit = row > 256 ? 16 : row > 32 ? 4 : 1;
  return pl_ceil_div(row, unit) * unit;
}

/* The pitch of the array between a real axis and the one before it. */
static size_t middle_pitch(const pl_fft *plan, pl_fft_direction direction) {
  const pl_fft_axis *real = &plan->axis[plan->axes - 1];
  if (plan->axes == 1) return real->pitch;
  bool moves =
      real[-1].unpadded < real[-1].length || (plan->axes == 2 && direction == PL_FFT_INVERSE);
  return moves ? aligned_row(plan) : real->pitch;
}

static pl_fft_side packed(pl_fft_format format, size_t extent, size_t stride) {
  return (pl_fft_side){format, extent * stride, (uint32_t)stride, .extent = (uint32_t)extent};
}

static pl_fft_side signal_side(const pl_fft *plan, size_t a, pl_fft_direction direction) {
  const pl_fft_axis *axis = &plan->axis[a];
  if (axis->kind == PL_FFT_REAL_AXIS) return packed(PL_FFT_AS_REAL, axis->unpadded, 1);
  if (axis->kind == PL_FFT_PAIRED_AXIS) return packed(PL_FFT_AS_COMPLEX, axis->unpadded / 2, 1);
  return packed(PL_FFT_AS_COMPLEX, axis->unpadded,
                is_before_real_axis(plan, a) ? middle_pitch(plan, direction) : axis->inner);
}

static pl_fft_side spectrum_side(const pl_fft *plan, size_t a, pl_fft_direction direction) {
  const pl_fft_axis *axis = &plan->axis[a];
  if (axis->kind == PL_FFT_COMPLEX_AXIS)
    return packed(PL_FFT_AS_COMPLEX, axis->length, axis->inner);
  pl_fft_side side = packed(PL_FFT_AS_PAIRED, half_row(plan), 1);
  if (axis->kind == PL_FFT_REAL_AXIS)
    side = direction == PL_FFT_FORWARD ? packed(PL_FFT_AS_COMPLEX, half_row(plan), 1)
                                       : packed(PL_FFT_AS_HALF, axis->length, 1);
  side.outer_stride = middle_pitch(plan, direction);
  return side;
}

static bool can_load_pairs(const pl_fft_pass *pass) {
  return pass->tile.stage->radix <= PL_FFT_MAX_PAIRED_RADIX;
}

/* Joins what a side is in memory to how the tile takes it. A stage can move only plain numbers. */
static pl_fft_side attached(pl_fft_side side, const pl_fft_side *tiled, size_t length,
                            bool moves_pairs) {
  bool paired = side.format == PL_FFT_AS_PAIRED;
  side.direct =
      tiled->direct && !side.factors && (paired ? moves_pairs : side.format == PL_FFT_AS_COMPLEX);
  side.order = tiled->order;
  if (paired && !side.order.across) side.order.fastest = pl_fft_divisor_of(length / 2 + 1);
  return side;
}

static void add_step(pl_fft_route *route, const leg *l, pl_fft_pass pass) {
  size_t size = pl_fft_complex_bytes(pass.precision) / (pass.out.format == PL_FFT_AS_REAL ? 2 : 1);
  route->step[route->count++] =
      (pl_fft_step){.pass = pass,
                    .lines = l->axis->outer * pass.rest.value * pass.done.value * pass.inner.value,
                    .bytes = l->axis->outer * pass.out.outer_stride * size};
}

static void add_chain(pl_fft_route *route, const leg *l, pl_fft_side in, pl_fft_side out,
                      pl_fft_side between) {
  for (size_t i = 0; i < l->chain.count; i++) {
    pl_fft_pass pass = l->chain.pass[i];
    pass.in = attached(i ? between : in, &pass.in, pass.tile.length, can_load_pairs(&pass));
    pass.out = attached(i + 1 < l->chain.count ? between : out, &pass.out, pass.tile.length, false);
    add_step(route, l, pass);
  }
}

static void add_transform(pl_fft_route *route, const leg *l, pl_fft_side in, pl_fft_side out) {
  pl_fft_bluestein b = l->axis->bluestein;
  pl_fft_side whole =
      packed(PL_FFT_AS_COMPLEX, b.length ? b.length : pl_fft_complex_length(l->axis), out.stride);
  if (b.length) {
    pl_fft_side filtered = whole;
    filtered.factors = b.filter;
    in.factors = out.factors = b.chirp;
    add_chain(route, l, in, filtered, whole);
    in = whole;
  }
  add_chain(route, l, in, out, whole);
}

static void add_conversion(pl_fft_route *route, const leg *l, pl_fft_side in, pl_fft_side out) {
  uint32_t length = (uint32_t)pl_fft_complex_length(l->axis);
  pl_fft_pass pass = {l->chain.pass->precision, {.length = length}, .in = in, .out = out};
  pass.inner = pass.done = pass.rest = pl_fft_divisor_of(1);
  pass.in.order.fastest = pl_fft_divisor_of(length / 2 + 1);
  add_step(route, l, pass);
}

/* Whether the chain's own passes can convert pairs. A tile of columns that writes them has its
 * lines from two places, and both halves should be wide. */
static bool takes_pairs(const leg *l, pl_fft_direction direction) {
  const pl_fft_pass *last = &l->chain.pass[l->chain.count - 1];
  size_t half_width = last->tile.lines / 2 * pl_fft_complex_bytes(last->precision);
  if (l->axis->bluestein.length) return false;
  if (l->chain.count == 1) return true;
  if (direction == PL_FFT_INVERSE) return can_load_pairs(l->chain.pass);
  return last->done.value % 2 == 0 && half_width / PL_FFT_SECTOR_BYTES >= 2;
}

/* An inverse transform is a forward one between two conjugations. */
static void add_axis(pl_fft_route *route, const pl_fft *plan, const leg *l,
                     pl_fft_direction direction) {
  size_t a = (size_t)(l->axis - plan->axis);
  pl_fft_side signal = signal_side(plan, a, direction);
  pl_fft_side spectrum = spectrum_side(plan, a, direction);
  pl_fft_side whole = packed(PL_FFT_AS_COMPLEX, pl_fft_complex_length(l->axis), 1);
  bool converts = spectrum.format == PL_FFT_AS_PAIRED && !takes_pairs(l, direction);
  spectrum.roots = l->pair_roots;
  if (direction == PL_FFT_FORWARD) {
    add_transform(route, l, signal, converts ? whole : spectrum);
    if (converts) add_conversion(route, l, whole, spectrum);
  } else {
    signal.conjugate = spectrum.conjugate = true;
    if (converts) add_conversion(route, l, spectrum, whole);
    add_transform(route, l, converts ? whole : spectrum, signal);
  }
}

/* From the end: a step writes where the next one does, if that works in place. */
static void choose_targets(pl_fft_route *route) {
  route->step[route->count - 1].target = PL_FFT_RESULT;
  for (pl_fft_step *next = route->step + route->count - 1; next > route->step; next--) {
    next[-1].target = next->target == PL_FFT_SCRATCH_A ? PL_FFT_SCRATCH_B : PL_FFT_SCRATCH_A;
    if (pl_fft_works_in_place(&next->pass)) next[-1].target = next->target;
  }
}

static void describe(pl_fft_schedule *s, const leg *l) {
  char *at = s->description + strlen(s->description);
  at += sprintf(at, "%s%s", *s->description ? "; " : "",
                l->axis->bluestein.length ? "Bluestein " : "");
  for (size_t i = 0; i < l->chain.count; i++) {
    const pl_fft_tile *tile = &l->chain.pass[i].tile;
    for (size_t k = 0; k < tile->stages; k++)
      at += sprintf(at, "%s%u", k ? "*" : i ? " x " : "", tile->stage[k].radix);
  }
}

static pl_fft_shape shape_of(const pl_fft *plan, size_t a) {
  const pl_fft_axis *axis = &plan->axis[a];
  pl_fft_shape shape = {.outer = plan->batch * axis->outer, .lengths = axis->parts};
  shape.inner = shape.width = shape.stride = axis->inner;
  if (is_before_real_axis(plan, a)) shape.inner = aligned_row(plan), shape.width = half_row(plan);
  if (axis->bluestein.length) {
    *shape.lengths.factor = axis->bluestein.length;
  } else if (axis->kind == PL_FFT_PAIRED_AXIS) {
    *shape.lengths.factor = pl_fft_complex_length(axis);
    shape.pairs = PL_FFT_WRITES_PAIRS;
  }
  return shape;
}

/* Both directions have the same passes, unless the inverse reads pairs. */
static bool prepare_legs(leg *forward, leg *inverse, pl_fft_tables *tables, const pl_fft *plan,
                         size_t a, pl_fft_recipe recipe) {
  const pl_fft_axis *axis = &plan->axis[a];
  pl_fft_shape shape = shape_of(plan, a);
  *forward = (leg){.axis = axis};
  if (axis->kind == PL_FFT_PAIRED_AXIS)
    forward->pair_roots = pl_fft_powers(tables, axis->length, axis->length / 4 + 1);
  if (!pl_fft_tile_axis(&forward->chain, tables, shape, recipe)) return false;
  *inverse = *forward;
  if (!shape.pairs) return true;
  shape.pairs = PL_FFT_READS_PAIRS;
  return pl_fft_tile_axis(&inverse->chain, tables, shape, recipe);
}

pl_fft_schedule *pl_fft_schedule_create(const pl_fft *plan, const pl_fft_recipe *recipes) {
  pl_fft_tables tables = {{.device = plan->queue->device}, plan->tables.precision};
  leg forward[PL_FFT_MAX_DIMENSIONS], inverse[PL_FFT_MAX_DIMENSIONS];
  size_t ready = 0;
  while (ready < plan->axes &&
         prepare_legs(&forward[ready], &inverse[ready], &tables, plan, ready, recipes[ready]))
    ready++;
  pl_fft_schedule *s = ready == plan->axes ? pl_alloc(&tables.pool, PL_HOST, 1, sizeof *s) : NULL;
  if (!s) {
    pl_pool_release(&tables.pool);
    return NULL;
  }
  for (size_t a = 0; a < plan->axes; a++) {
    add_axis(&s->route[PL_FFT_FORWARD], plan, &forward[plan->axes - 1 - a], PL_FFT_FORWARD);
    add_axis(&s->route[PL_FFT_INVERSE], plan, &inverse[a], PL_FFT_INVERSE);
    describe(s, &forward[a]);
  }
  choose_targets(&s->route[PL_FFT_FORWARD]);
  choose_targets(&s->route[PL_FFT_INVERSE]);
  s->pool = tables.pool;
  return s;
}

void pl_fft_schedule_free(pl_fft_schedule *schedule) {
  if (!schedule) return;
  pl_pool pool = schedule->pool;
  pl_pool_release(&pool);
}
