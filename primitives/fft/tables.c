#include "primitives/fft/tables.h"

#include <complex.h>
#include <math.h>

#include "primitives/fft/factor.h"

typedef long double complex number;

enum { WORTH_THREADS = 1 << 12 };

/* exp(−2πi·power/order) */
static number root(size_t power, size_t order) {
  long double angle = 2 * M_PIl * (long double)(power % order) / (long double)order;
  return cosl(angle) - I * sinl(angle);
}

typedef struct {
  size_t order, step;
  const number *values;
} formula;

typedef number entry_fn(const formula *f, size_t index);

static const void *tabulate(pl_fft_tables *tables, size_t count, entry_fn *entry, formula f) {
  pl_pool staging = {.device = tables->pool.device};
  size_t size = pl_fft_complex_bytes(tables->precision);
  void *table = pl_alloc(&staging, PL_HOST, count, size);
  if (!table) return NULL;
#pragma omp parallel for num_threads(staging.device->threads) if (count > WORTH_THREADS)
  for (size_t i = 0; i < count; i++) {
    if (tables->precision == PL_FFT_DOUBLE)
      ((double complex *)table)[i] = (double complex)entry(&f, i);
    else
      ((float complex *)table)[i] = (float complex)entry(&f, i);
  }
  const void *uploaded = pl_upload(&tables->pool, table, count, size);
  pl_pool_release(&staging);
  return uploaded;
}

static number twiddle_entry(const formula *f, size_t index) {
  size_t row = index / f->step, power = row < 3 ? row + 1 : 4 * (row - 2);
  return root(power * (index % f->step), f->order);
}

pl_fft_twiddles pl_fft_twiddles_for(pl_fft_tables *tables, size_t radix, size_t columns) {
  size_t rows = pl_fft_twiddle_row((uint32_t)radix - 1) + 1;
  formula f = {.order = radix * columns, .step = columns};
  return (pl_fft_twiddles){tabulate(tables, rows * columns, twiddle_entry, f), (uint32_t)columns};
}

static number power_entry(const formula *f, size_t index) {
  return root(index * f->step, f->order);
}

pl_fft_roots pl_fft_powers(pl_fft_tables *tables, size_t order, size_t count) {
  pl_fft_roots roots = {0};
  size_t low = 1;
  for (; (count > PL_FFT_PLAIN_POWERS ? low * low : low) < count; low *= 2) roots.low_bits++;
  roots.low =
      tabulate(tables, pl_min(low, count), power_entry, (formula){.order = order, .step = 1});
  if (low < count)
    roots.high = tabulate(tables, pl_ceil_div(count, low), power_entry,
                          (formula){.order = order, .step = low});
  return roots;
}

/* One of Stockham's stages, of any radix. `roots` has the powers of the root of order n. */
static void exact_stage(number *to, const number *from, const number *roots, size_t n, size_t done,
                        size_t radix, int threads) {
  size_t span = n / radix;
#pragma omp parallel for num_threads(threads) if (n > WORTH_THREADS)
  for (size_t i = 0; i < span; i++) {
    size_t column = i - i % done;
    for (size_t k = 0; k < radix; k++) {
      number sum = from[i];
      for (size_t j = 1; j < radix; j++) sum += from[i + j * span] * roots[j * k % radix * span];
      to[column * radix + k * done + i % done] = sum * roots[column * k];
    }
  }
}

/* The transform of c(−t), over the length. In the plan's own precision it would add as much to the
 * error as each of the other two transforms does. */
static const number *exact_filter(pl_pool *pool, size_t n, size_t length) {
  int threads = pool->device->threads;
  number *roots = pl_alloc(pool, PL_HOST, 3 * length, sizeof *roots);
  if (!roots) return NULL;
  number *from = roots + length, *to = from + length;
#pragma omp parallel for num_threads(threads) if (length > WORTH_THREADS)
  for (size_t t = 0; t < length; t++) {
    roots[t] = root(t, length);
    if (t < 2 * n - 1) from[(length - t) % length] = root(t * t, 2 * n) / (long double)length;
  }
  for (size_t done = 1, radix = 2; done < length; done *= radix) {
    while (length / done % radix) radix++;
    exact_stage(to, from, roots, length, done, radix, threads);
    number *result = to;
    to = from;
    from = result;
  }
  return from;
}

static number chirp_entry(const formula *f, size_t t) { return conjl(root(t * t, f->order)); }
static number given_entry(const formula *f, size_t index) { return f->values[index]; }

pl_fft_bluestein pl_fft_bluestein_for(pl_fft_tables *tables, size_t n) {
  pl_pool staging = {.device = tables->pool.device};
  pl_fft_bluestein b = {.length = pl_fft_convolution_length(n)};
  const number *filter = exact_filter(&staging, n, b.length);
  if (filter) b.filter = tabulate(tables, b.length, given_entry, (formula){.values = filter});
  pl_pool_release(&staging);
  b.chirp = tabulate(tables, n, chirp_entry, (formula){.order = 2 * n});
  return b;
}
