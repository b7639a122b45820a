/* The CPU twin of a pass. It follows the same stages and tables, on a few lines side by side,
 * and computes in double precision whatever the arrays hold. */
#include <complex.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "primitives/fft/pass.h"

#define UNROLL _Pragma("GCC unroll 4")

enum { LANES = 4, WORTH_THREADS = 1 << 14 };

typedef struct {
  double re[LANES], im[LANES];
} numbers;

typedef struct {
  const pl_fft_pass *pass;
  uint32_t lanes; /* those in use */
  pl_fft_line in[LANES], out[LANES];
  numbers *tile;
} group;

static double complex number_of(double re, double im) {
  return (union {
           double parts[2];
           double complex z;
         }){{re, im}}
      .z;
}

/* Without the operator's care for infinities. */
static double complex product(double complex a, double complex b) {
  return number_of(creal(a) * creal(b) - cimag(a) * cimag(b),
                   creal(a) * cimag(b) + cimag(a) * creal(b));
}

static double real_at(const pl_fft_pass *pass, const void *array, size_t index) {
  return pass->precision == PL_FFT_DOUBLE ? ((const double *)array)[index]
                                          : ((const float *)array)[index];
}

static double complex number_at(const pl_fft_pass *pass, const void *array, size_t index) {
  return number_of(real_at(pass, array, 2 * index), real_at(pass, array, 2 * index + 1));
}

static void write_real(const pl_fft_pass *pass, size_t index, double x) {
  if (pass->precision == PL_FFT_DOUBLE)
    ((double *)pass->to)[index] = x;
  else
    ((float *)pass->to)[index] = (float)x;
}

static void write_number(const pl_fft_pass *pass, size_t index, double complex z) {
  write_real(pass, 2 * index, creal(z));
  write_real(pass, 2 * index + 1, cimag(z));
}

static double complex root(const pl_fft_pass *pass, const pl_fft_roots *roots, uint32_t power) {
  double complex low = number_at(pass, roots->low, power & ((1U << roots->low_bits) - 1));
  return roots->high ? product(low, number_at(pass, roots->high, power >> roots->low_bits)) : low;
}

static double complex twiddle(const pl_fft_pass *pass, pl_fft_twiddles t, uint32_t column,
                              uint32_t power) {
  if (!power) return 1;
  double complex w = number_at(pass, t.table, pl_fft_twiddle_row(power) * t.columns + column);
  if (power < 4 || power % 4 == 0) return w;
  return product(w, number_at(pass, t.table, pl_fft_twiddle_row(power % 4) * t.columns + column));
}

/* From entries k and length − k of the spectrum of reals taken in pairs, twice entry k of the
 * spectrum of the reals; or, between conjugates, the way back. */
static double complex mixed(const pl_fft_pass *pass, const pl_fft_side *side, uint32_t k,
                            double complex low, double complex high) {
  uint32_t mirror = pl_fft_half(side) - k;
  double complex w =
      k <= mirror ? root(pass, &side->roots, k) : -conj(root(pass, &side->roots, mirror));
  return low + conj(high) + product(low - conj(high), number_of(cimag(w), -creal(w)));
}

static double complex read_entry(const pl_fft_pass *pass, pl_fft_line at, uint32_t n) {
  const pl_fft_side *in = &pass->in;
  uint32_t position = at.first + n * at.step;
  if (in->format == PL_FFT_AS_PAIRED) {
    double complex low = number_at(pass, pass->from, at.origin + position);
    double complex high = number_at(pass, pass->from, at.origin + pl_fft_half(in) - position);
    return position ? mixed(pass, in, position, conj(low), conj(high))
                    : mixed(pass, in, 0, creal(low), creal(high));
  }
  if (position >= in->extent) return 0;
  bool mirrored = in->format == PL_FFT_AS_HALF && 2 * position > in->extent;
  size_t index = at.origin + (size_t)(mirrored ? in->extent - position : position) * in->stride;
  double complex z = in->format == PL_FFT_AS_REAL ? real_at(pass, pass->from, index)
                                                  : number_at(pass, pass->from, index);
  if (in->conjugate != mirrored) z = conj(z);
  return in->factors ? product(z, number_at(pass, in->factors, position)) : z;
}

static void write_entry(const pl_fft_pass *pass, pl_fft_line at, uint32_t k, double complex z) {
  const pl_fft_side *out = &pass->out;
  size_t position = at.first + k * at.step, index = at.origin + position * out->stride;
  if (position >= out->extent) return;
  if (out->factors) z = product(z, number_at(pass, out->factors, position));
  if (out->format == PL_FFT_AS_REAL)
    write_real(pass, index, creal(z));
  else
    write_number(pass, index, out->conjugate ? conj(z) : z);
}

static void add_multiple(numbers *restrict total, const numbers *restrict z, double x) {
  UNROLL
  for (size_t l = 0; l < LANES; l++) total->re[l] += z->re[l] * x, total->im[l] += z->im[l] * x;
}

/* (even − i·sign·odd)·w */
static void combine(numbers *restrict out, const numbers *even, const numbers *odd, double sign,
                    double complex w) {
  UNROLL
  for (size_t l = 0; l < LANES; l++) {
    double re = even->re[l] + sign * odd->im[l], im = even->im[l] - sign * odd->re[l];
    out->re[l] = re * creal(w) - im * cimag(w);
    out->im[l] = re * cimag(w) + im * creal(w);
  }
}

/* Outputs k and R − k share their products with the sums and differences of inputs n and R − n.
 * `roots` has the powers of exp(2πi/R), and `w` the twiddles. */
static void butterfly(numbers *v, size_t step, size_t radix, const double complex *roots,
                      const double complex *w) {
  numbers first = *v, sum[PL_FFT_MAX_RADIX / 2 + 1], difference[PL_FFT_MAX_RADIX / 2 + 1];
  for (size_t n = 1; 2 * n <= radix; n++) {
    sum[n] = difference[n] = v[n * step];
    if (2 * n < radix) add_multiple(&sum[n], &v[(radix - n) * step], 1);
    add_multiple(&difference[n], &v[(radix - n) * step], -1);
  }
  for (size_t k = 0; 2 * k <= radix; k++) {
    numbers even = first, odd = {0};
    for (size_t n = 1, power = 0; 2 * n <= radix; n++) {
      power = power + k < radix ? power + k : power + k - radix;
      add_multiple(&even, &sum[n], creal(roots[power]));
      add_multiple(&odd, &difference[n], cimag(roots[power]));
    }
    if (k) combine(&v[(radix - k) * step], &even, &odd, -1, w[radix - k]);
    combine(&v[k * step], &even, &odd, 1, w[k]);
  }
}

static void run_stage(const group *g, const pl_fft_stage *stage, const double complex *roots) {
  double complex w[PL_FFT_MAX_RADIX] = {0};
  for (const pl_fft_slot *slot = stage->slots; slot < stage->slots + stage->butterflies; slot++) {
    if (slot == stage->slots || slot->column != slot[-1].column)
      for (uint32_t k = 0; k < stage->radix; k++)
        w[k] = twiddle(g->pass, stage->twiddles, slot->column, k);
    butterfly(g->tile + slot->place, stage->step, stage->radix, roots, w);
  }
}

static void fill(const group *g) {
  for (uint32_t n = 0; n < g->pass->tile.length; n++) {
    numbers *slot = g->tile + pl_fft_first_place(&g->pass->tile, n);
    for (uint32_t lane = 0; lane < LANES; lane++) {
      double complex z = lane < g->lanes ? read_entry(g->pass, g->in[lane], n) : 0;
      slot->re[lane] = creal(z), slot->im[lane] = cimag(z);
    }
  }
}

static double complex result(const group *g, pl_fft_item item) {
  const numbers *slot = g->tile + g->pass->tile.results[item.index].place;
  return number_of(slot->re[item.line], slot->im[item.line]);
}

/* Writes entry k of a line from the pair that it leads. The very first pair gives the last entry
 * too. */
static void write_paired(const pl_fft_pass *pass, pl_fft_line at, uint32_t k, double complex low,
                         double complex high) {
  uint32_t position = at.first + k * at.step;
  write_entry(pass, at, k, mixed(pass, &pass->out, position, low, high) / 2);
  if (!position) write_entry(pass, at, pass->tile.length, creal(low) - cimag(low));
}

static void drain_entry(const group *g, pl_fft_item item) {
  const pl_fft_pass *pass = g->pass;
  pl_fft_line at = g->out[item.line];
  uint32_t k = item.index, span = pass->tile.stage[pass->tile.stages - 1].butterflies;
  double complex z = result(g, item);
  if (at.column)
    z = product(z, product(twiddle(pass, pass->twiddles, at.column, k / span),
                           root(pass, &pass->roots, at.column * (k % span))));
  if (pass->out.format == PL_FFT_AS_PAIRED)
    write_paired(pass, at, k, z, result(g, pl_fft_mirror(pass, at, item)));
  else
    write_entry(pass, at, k, z);
}

typedef double complex stage_roots[PL_FFT_MAX_RADIX];

static void transform_group(const pl_fft_pass *pass, uint32_t first, numbers *tile,
                            stage_roots *roots) {
  group g = {pass, (uint32_t)pl_min(LANES, pass->lines - first), .tile = tile};
  for (uint32_t lane = 0; lane < g.lanes; lane++) {
    g.in[lane] = pl_fft_locate(pass, false, first + lane);
    g.out[lane] = pl_fft_locate(pass, true, first + lane);
  }
  fill(&g);
  for (uint32_t s = 0; s < pass->tile.stages; s++) run_stage(&g, &pass->tile.stage[s], roots[s]);
  for (uint32_t k = 0; k < pass->tile.length; k++)
    for (uint32_t lane = 0; lane < g.lanes; lane++) drain_entry(&g, (pl_fft_item){lane, k});
}

static void transform(pl_device *device, const pl_fft_pass *pass, size_t threads) {
  stage_roots roots[PL_FFT_MAX_STAGES];
  for (uint32_t s = 0; s < pass->tile.stages; s++)
    for (uint32_t k = 0, radix = pass->tile.stage[s].radix; k < radix; k++)
      roots[s][k] = (double complex)cexpl(2 * M_PIl * I * k / radix);
  numbers *tiles = pl_host_allocate(threads * pass->tile.pitch * sizeof *tiles);
  if (!tiles) {
    pl_fail(device->err, PL_FAILED, "out of memory");
    return;
  }
#pragma omp parallel for num_threads(threads)
  for (uint32_t first = 0; first < pass->lines; first += LANES)
    transform_group(pass, first, tiles + (size_t)omp_get_thread_num() * pass->tile.pitch, roots);
  free(tiles);
}

static void convert_entry(const pl_fft_pass *pass, uint32_t line, uint32_t k) {
  pl_fft_line in = pl_fft_locate(pass, false, line), out = pl_fft_locate(pass, true, line);
  double complex z = read_entry(pass, in, k);
  if (pass->out.format == PL_FFT_AS_PAIRED)
    write_paired(pass, out, k, z, read_entry(pass, in, k ? pass->tile.length - k : 0));
  else
    write_entry(pass, out, k, z);
}

void pl_fft_pass_cpu(pl_device *device, const pl_fft_pass *pass) {
  size_t threads =
      pl_clamp((size_t)pass->lines * pass->tile.length / WORTH_THREADS, 1, (size_t)device->threads);
  if (pass->tile.stages) {
    transform(device, pass, threads);
    return;
  }
#pragma omp parallel for collapse(2) num_threads(threads)
  for (uint32_t line = 0; line < pass->lines; line++)
    for (uint32_t k = 0; k < pass->tile.length; k++) convert_entry(pass, line, k);
}
