/* Strings the passes of all axes together, and says where each reads and writes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/fft/plan.h"

/* An axis with its passes, which serve both directions. */
typedef struct {
  const pl_fft_axis *axis;
  pl_fft_chain chain;
  pl_fft_roots pair_roots;
} leg;

static pl_fft_side packed(const pl_fft_axis *axis, pl_fft_format format, size_t extent) {
  return (pl_fft_side){.format = format,
                       .outer_stride = extent * axis->inner,
                       .stride = (uint32_t)axis->inner,
                       .extent = (uint32_t)extent};
}

static pl_fft_side signal_side(const pl_fft_axis *axis) {
  if (axis->kind == PL_FFT_REAL_AXIS) return packed(axis, PL_FFT_AS_REAL, axis->unpadded);
  return packed(axis, PL_FFT_AS_COMPLEX, axis->unpadded / (axis->kind == PL_FFT_PAIRED_AXIS ? 2 : 1));
}

static pl_fft_side spectrum_side(const pl_fft_axis *axis, pl_fft_direction direction) {
  if (axis->kind == PL_FFT_COMPLEX_AXIS) return packed(axis, PL_FFT_AS_COMPLEX, axis->length);
  bool paired = axis->kind == PL_FFT_PAIRED_AXIS;
  pl_fft_side side = packed(axis, paired ? PL_FFT_AS_PAIRED : PL_FFT_AS_COMPLEX, axis->length / 2 + 1);
  side.outer_stride = axis->pitch;
  if (!paired && direction == PL_FFT_INVERSE) {
    side.format = PL_FFT_AS_HALF;
    side.extent = (uint32_t)axis->length;
  }
  return side;
}

/* Only complex numbers that need no factors can go between memory and a stage's registers. */
static pl_fft_side attached(pl_fft_side side, const pl_fft_side *tiled, size_t length) {
  side.direct = tiled->direct && side.format == PL_FFT_AS_COMPLEX && !side.factors;
  side.order = tiled->order;
  if (side.format == PL_FFT_AS_PAIRED) side.order.fastest = pl_fft_divisor_of(length / 2 + 1);
  return side;
}

static void add_step(pl_fft_route *route, const leg *l, pl_fft_pass pass) {
  size_t size = pl_fft_complex_bytes(pass.precision) / (pass.out.format == PL_FFT_AS_REAL ? 2 : 1);
  if (pass.in.format == PL_FFT_AS_PAIRED || pass.out.format == PL_FFT_AS_PAIRED) pass.roots = l->pair_roots;
  route->step[route->count++] = (pl_fft_step){
      .pass = pass,
      .lines = l->axis->outer * pass.rest.value * pass.done.value * pass.inner.value,
      .bytes = l->axis->outer * pass.out.outer_stride * size};
}

static void add_chain(pl_fft_route *route, const leg *l, pl_fft_side in, pl_fft_side out, pl_fft_side between) {
  for (size_t i = 0; i < l->chain.count; i++) {
    pl_fft_pass pass = l->chain.pass[i];
    pass.in = attached(i ? between : in, &pass.in, pass.tile.length);
    pass.out = attached(i + 1 < l->chain.count ? between : out, &pass.out, pass.tile.length);
    add_step(route, l, pass);
  }
}

static void add_transform(pl_fft_route *route, const leg *l, pl_fft_side in, pl_fft_side out) {
  pl_fft_bluestein b = l->axis->bluestein;
  pl_fft_side whole = packed(l->axis, PL_FFT_AS_COMPLEX, b.length ? b.length : pl_fft_complex_length(l->axis));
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
  pl_fft_divisor one = pl_fft_divisor_of(1);
  uint32_t length = (uint32_t)pl_fft_complex_length(l->axis);
  in.order.fastest = pl_fft_divisor_of(length / 2 + 1);
  add_step(route, l, (pl_fft_pass){l->chain.pass->precision, {.length = length}, one, one, one, .in = in, .out = out});
}

/* An inverse transform is a forward one between two conjugations. Pairs are converted in the tile
 * if it holds the whole line. */
static void add_axis(pl_fft_route *route, const leg *l, pl_fft_direction direction) {
  pl_fft_side signal = signal_side(l->axis), spectrum = spectrum_side(l->axis, direction);
  pl_fft_side whole = packed(l->axis, PL_FFT_AS_COMPLEX, pl_fft_complex_length(l->axis));
  bool converts = spectrum.format == PL_FFT_AS_PAIRED && (l->chain.count > 1 || l->axis->bluestein.length);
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
  at += sprintf(at, "%s%s", *s->description ? "; " : "", l->axis->bluestein.length ? "Bluestein " : "");
  for (size_t i = 0; i < l->chain.count; i++) {
    const pl_fft_tile *tile = &l->chain.pass[i].tile;
    for (size_t k = 0; k < tile->stages; k++) at += sprintf(at, "%s%u", k ? "*" : i ? " x " : "", tile->stage[k].radix);
  }
}

static bool prepare_leg(leg *l, pl_fft_tables *tables, const pl_fft_axis *axis, size_t batch, pl_fft_recipe recipe) {
  size_t length = pl_fft_complex_length(axis);
  *l = (leg){.axis = axis};
  if (axis->kind == PL_FFT_PAIRED_AXIS) l->pair_roots = pl_fft_powers(tables, axis->length, length / 2 + 1);
  pl_fft_factors lengths = {1, {axis->bluestein.length ? axis->bluestein.length : length}};
  if (axis->parts.count > 1) lengths = axis->parts;
  return pl_fft_tile_axis(&l->chain, tables, batch * axis->outer, lengths, axis->inner, recipe) && !tables->pool.device->err->status;
}

pl_fft_schedule *pl_fft_schedule_create(const pl_fft *plan, const pl_fft_recipe *recipes) {
  pl_fft_tables tables = {{.device = plan->queue->device}, plan->tables.precision};
  pl_fft_schedule *s = pl_alloc(&tables.pool, PL_HOST, 1, sizeof *s);
  leg legs[PL_FFT_MAX_DIMENSIONS];
  for (size_t a = 0; a < plan->axes; a++) {
    if (s && prepare_leg(&legs[a], &tables, &plan->axis[a], plan->batch, recipes[a])) continue;
    pl_pool_release(&tables.pool);
    return NULL;
  }
  for (size_t a = 0; a < plan->axes; a++) {
    add_axis(&s->route[PL_FFT_FORWARD], &legs[plan->axes - 1 - a], PL_FFT_FORWARD);
    add_axis(&s->route[PL_FFT_INVERSE], &legs[a], PL_FFT_INVERSE);
    describe(s, &legs[a]);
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
