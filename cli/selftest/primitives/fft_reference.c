#include "cli/selftest/primitives/fft_reference.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#include "base/random.h"
#include "base/util.h"

typedef long double complex number;

enum { FEWEST_PICKS = 4, WORTH_THREADS = 1 << 16 };

static size_t real_bytes(pl_fft_precision precision) {
  return precision == PL_FFT_DOUBLE ? sizeof(double) : sizeof(float);
}

static double real_at(pl_fft_precision precision, const void *array, size_t i) {
  return precision == PL_FFT_DOUBLE ? ((const double *)array)[i] : ((const float *)array)[i];
}

static number number_at(pl_fft_precision precision, bool real, const void *array, size_t i) {
  if (real) return real_at(precision, array, i);
  return real_at(precision, array, 2 * i) + I * real_at(precision, array, 2 * i + 1);
}

/* The sums along the middle of [outer][terms][inner], for some of the axis's outputs. A sum goes by
 * blocks, which keeps both its rounding error and the table of roots small. */
typedef struct {
  const pl_fft_spec *spec;
  bool inverse, halved;
  const void *input;
  const number *partial; /* the sums along the later axes, if there are any */
  size_t outer, terms, inner, length, block;
  size_t pitch; /* the terms, with any spare entries after them */
} axis;

static number term(const axis *x, size_t outer, size_t n, size_t inner) {
  size_t i = (outer * x->pitch + n) * x->inner + inner;
  if (x->partial) return x->partial[i];
  number z = number_at(x->spec->precision, x->halved && !x->inverse, x->input, i);
  bool has_mirror = x->halved && x->inverse && n && 2 * n < x->length;
  return has_mirror ? 2 * z : z;
}

static number sum(const axis *x, const number *roots, size_t outer, size_t inner) {
  number total = 0;
  for (size_t start = 0, k = x->block; start < x->terms; start += x->block, k++) {
    long double re = 0, im = 0;
    for (size_t n = 0; n < x->block && start + n < x->terms; n++) {
      number z = term(x, outer, start + n, inner);
      re += creall(z) * creall(roots[n]) - cimagl(z) * cimagl(roots[n]);
      im += creall(z) * cimagl(roots[n]) + cimagl(z) * creall(roots[n]);
    }
    total += (re + I * im) * roots[k];
  }
  return total;
}

static number *sum_axis(pl_pool *pool, const axis *x, const size_t *picks, size_t count) {
  size_t size = x->outer * count * x->inner, row = 2 * x->block;
  number *roots = pl_alloc(pool, PL_HOST, count * row, sizeof *roots);
  number *sums = pl_alloc(pool, PL_HOST, size, sizeof *sums);
  if (!sums) return NULL;
#pragma omp parallel num_threads(pool->device->threads) if (size * x->terms > WORTH_THREADS)
  {
#pragma omp for
    for (size_t i = 0; i < count * row; i++) {
      size_t n = i % row < x->block ? i % row : (i % row - x->block) * x->block;
      long double turns = (long double)(n * picks[i / row] % x->length) / (long double)x->length;
      roots[i] = cexpl((x->inverse ? 2 : -2) * M_PIl * turns * I);
    }
#pragma omp for
    for (size_t i = 0; i < size; i++)
      sums[i] = sum(x, roots + i / x->inner % count * row, i / x->inner / count, i % x->inner);
  }
  return sums;
}

static size_t extent(const pl_fft_spec *spec, size_t a, bool of_spectrum) {
  if (!of_spectrum) return spec->unpadded[a] ? spec->unpadded[a] : spec->length[a];
  return spec->real && a + 1 == spec->dimensions ? spec->length[a] / 2 + 1 : spec->length[a];
}

/* Puts a slower axis before those that the indices cover so far, which span `*span` entries. */
static void extend(pl_pool *pool, fft_reference *r, size_t *span, const size_t *picks, size_t count,
                   size_t outputs) {
  size_t *indices = pl_alloc(pool, PL_HOST, count * r->count, sizeof *indices);
  for (size_t i = 0; indices && i < count * r->count; i++)
    indices[i] = picks[i / r->count] * *span + (r->indices ? r->indices[i % r->count] : 0);
  r->indices = indices;
  r->count *= count;
  *span *= outputs;
}

/* One from each of `count` equal parts of the outputs. */
static const size_t *pick(pl_pool *pool, size_t count, size_t outputs, uint64_t key) {
  size_t *picks = pl_alloc(pool, PL_HOST, count, sizeof *picks);
  for (size_t i = 0; picks && i < count; i++)
    picks[i] = (i * outputs + pl_random(key, i) % outputs) / count;
  return picks;
}

fft_reference fft_reference_of(pl_pool *pool, const pl_fft_spec *spec, bool inverse,
                               const void *input, size_t products, uint64_t key) {
  fft_reference r = {spec->precision, spec->real && inverse, .count = 1};
  size_t span = 1;
  for (size_t a = spec->dimensions; a--;) {
    axis x = {spec,
              inverse,
              spec->real && a + 1 == spec->dimensions,
              input,
              r.values,
              .outer = spec->batch,
              .terms = extent(spec, a, inverse),
              .inner = r.count,
              .length = spec->length[a]};
    for (size_t before = 0; before < a; before++) x.outer *= extent(spec, before, inverse);
    x.block = 1;
    while (x.block * x.block < x.terms) x.block++;
    size_t outputs = extent(spec, a, !inverse), pitch = x.halved ? spec->pitch : 0;
    x.pitch = inverse && pitch ? pitch : x.terms;
    size_t count =
        pl_clamp(products / pl_max(x.outer * x.terms * x.inner, 1), FEWEST_PICKS, outputs);
    const size_t *picks = pick(pool, count, outputs, pl_random(key, a));
    r.values = sum_axis(pool, &x, picks, count);
    extend(pool, &r, &span, picks, count, !inverse && pitch ? pitch : outputs);
  }
  extend(pool, &r, &span, pick(pool, spec->batch, spec->batch, key), spec->batch, spec->batch);
  if (!r.indices) r.count = 0;
  return r;
}

double fft_error(const fft_reference *r, const void *result) {
  long double error = 0, norm = 0;
  for (size_t i = 0; i < r->count; i++) {
    number exact = r->real ? creall(r->values[i]) : r->values[i];
    number wrong = number_at(r->precision, r->real, result, r->indices[i]) - exact;
    error += creall(wrong * conjl(wrong));
    norm += creall(exact * conjl(exact));
  }
  return r->count ? (double)sqrtl(error / norm) : NAN;
}

double fft_distance(pl_fft_precision precision, const void *found, const void *expected,
                    double scale, size_t bytes) {
  double error = 0, norm = 0;
#pragma omp parallel for reduction(+ : error, norm) if (bytes > 64 * WORTH_THREADS)
  for (size_t i = 0; i < bytes / real_bytes(precision); i++) {
    double exact = scale * real_at(precision, expected, i),
           wrong = real_at(precision, found, i) - exact;
    error += wrong * wrong;
    norm += exact * exact;
  }
  return sqrt(error / norm);
}

size_t fft_points(const pl_fft_spec *spec) {
  size_t points = 1;
  for (size_t a = 0; a < spec->dimensions; a++) points *= spec->length[a];
  return points;
}

/* Rounding errors add up like a random walk over the stages. */
double fft_tolerance(const pl_fft_spec *spec) {
  return (spec->precision == PL_FFT_DOUBLE ? DBL_EPSILON : FLT_EPSILON) *
         sqrt(4 + log2((double)fft_points(spec)));
}

void *fft_random(pl_pool *pool, pl_fft_precision precision, size_t bytes, uint64_t key) {
  void *array = pl_alloc(pool, PL_HOST, bytes, 1);
  size_t count = array ? bytes / real_bytes(precision) : 0;
#pragma omp parallel for num_threads(pool->device->threads) if (count > 16 * WORTH_THREADS)
  for (size_t i = 0; i < count; i++) {
    double x = 2 * pl_stream_unit(&(pl_stream){key, i}) - 1;
    if (precision == PL_FFT_DOUBLE)
      ((double *)array)[i] = x;
    else
      ((float *)array)[i] = (float)x;
  }
  return array;
}
