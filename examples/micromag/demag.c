#include "examples/micromag/demag.h"

#include "examples/micromag/sweeps.h"
#include "examples/micromag/tensor.h"
#include "planczos/fft.h"

enum { ROW_UNIT = 16 }; /* a GPU is fastest with rows of a multiple of this */

static bool has_small_factors(size_t n) {
  for (size_t d = 2; d <= 7; d++)
    while (n % d == 0) n /= d;
  return n == 1;
}

static size_t padded(size_t cells) {
  size_t half = cells;
  while (!has_small_factors(half)) half++;
  return cells == 1 ? 1 : 2 * half;
}

/* The FFT's axes are z, y and x. */
static pl_fft_spec padded_spec(const mesh *g) {
  pl_fft_spec spec = {3,
                      {padded(g->cells[2]), padded(g->cells[1]), padded(g->cells[0])},
                      .batch = 1,
                      .precision = PL_FFT_DOUBLE,
                      .real = true};
  size_t row = spec.length[2] / 2 + 1;
  spec.pitch = row > 8 * ROW_UNIT ? ROW_UNIT * pl_ceil_div(row, ROW_UNIT) : row;
  return spec;
}

static size_t signal_points(const pl_fft_spec *spec) {
  return spec->length[0] * spec->length[1] * spec->length[2];
}
static size_t spectrum_points(const pl_fft_spec *spec) {
  return spec->length[0] * spec->length[1] * spec->pitch;
}

double demag_host_bytes(const mesh *g) {
  pl_fft_spec spec = padded_spec(g);
  return sizeof(double) *
         (double)(COMPONENTS * cell_count(g) + (4 + COMPONENTS) * spectrum_points(&spec));
}

double demag_device_bytes(const mesh *g) {
  pl_fft_spec spec = padded_spec(g);
  return (double)(spectrum_points(&spec) * (COMPONENTS + 12) *
                  (g->single ? sizeof(float) : sizeof(double)));
}

/* N from the first cell to each. */
static const double *tabulate(pl_pool *pool, const mesh *g) {
  double *table = pl_alloc(pool, PL_HOST, cell_count(g), COMPONENTS * sizeof *table);
  long nx = g->cells[0], ny = g->cells[1], count = table ? (long)cell_count(g) : 0;
#pragma omp parallel for num_threads(pool->device->threads) schedule(dynamic, 64)
  for (long i = 0; i < count; i++)
    demag_tensor(table + COMPONENTS * i, g->side, (long[]){i % nx, i / nx % ny, i / nx / ny});
  return table;
}

/* Component c at a point of the padded array, whose far end has the negative offsets. */
static double wrapped(const double *table, const mesh *g, const pl_fft_spec *spec, size_t c,
                      size_t point) {
  size_t cell = 0, stride = 1;
  double sign = 1;
  for (size_t a = 0; a < 3; point /= spec->length[2 - a], stride *= g->cells[a], a++) {
    size_t length = spec->length[2 - a], at = point % length, apart = pl_min(at, length - at);
    if (apart >= g->cells[a]) return 0;
    if (apart != at && (component_axes[c][0] == a) != (component_axes[c][1] == a)) sign = -sign;
    cell += apart * stride;
  }
  return sign * table[COMPONENTS * cell + c];
}

/* The spectrum of −N, over the FFT's scale. It is found in double precision, and rounded once. */
static const void *tensor_spectrum(demag *d, pl_pool *pool, const mesh *g) {
  pl_pool scratch = {.device = pool->device};
  pl_error *err = pool->device->err;
  pl_fft_spec spec = padded_spec(g);
  planes p = {spectrum_points(&spec), g->single};
  size_t points = signal_points(&spec), components = d->product.one_layer ? XZ : COMPONENTS;
  const double *table = tabulate(&scratch, g);
  double *signal = pl_alloc(&scratch, PL_HOST, points, sizeof *signal);
  double *spectrum = pl_alloc(&scratch, PL_HOST, p.count, 2 * sizeof *spectrum);
  void *all = pl_alloc(&scratch, PL_HOST, components * p.count, number_bytes(p));
  pl_fft *plan = NULL;
  if (all) pl_fft_create(&plan, &d->queue, &spec);
  for (size_t c = 0; c < components && all && !err->status; c++) {
#pragma omp parallel for num_threads(pool->device->threads)
    for (size_t i = 0; i < points; i++) signal[i] = wrapped(table, g, &spec, c, i);
    pl_fft_forward_host(plan, spectrum, signal);
    for (size_t i = 0; i < p.count; i++) set(p, all, c, i, -spectrum[2 * i] / (double)points);
  }
  pl_fft_free(plan);
  const void *uploaded = pl_upload(pool, all, components * p.count, number_bytes(p));
  pl_pool_release(&scratch);
  return uploaded;
}

void demag_open(demag *d, pl_pool *pool, const mesh *g) {
  pl_fft_spec spec = padded_spec(g);
  *d = (demag){{pool->device},
               .product = {{2 * spectrum_points(&spec), g->single}, .one_layer = g->cells[2] == 1}};
  d->product.tensor = tensor_spectrum(d, pool, g);
  d->product.spectrum =
      pl_alloc(pool, PL_DEVICE, 3 * d->product.p.count, number_bytes(d->product.p));
  for (size_t a = 0; a < 3; a++) spec.unpadded[a] = g->cells[2 - a];
  spec.batch = 3, spec.precision = g->single ? PL_FFT_SINGLE : PL_FFT_DOUBLE;
  if (d->product.spectrum) pl_fft_create(&d->plan, &d->queue, &spec);
}

void demag_close(demag *d) { pl_fft_free(d->plan); }

/* A call on a queue forgets an earlier failure, so none is made after one. */
void demag_field(demag *d, void *h, const void *m) {
  pl_device *device = d->queue.device;
  if (!device->err->status) pl_fft_forward(d->plan, d->product.spectrum, m);
  multiply_all(device, d->product);
  if (!device->err->status) pl_fft_inverse(d->plan, h, d->product.spectrum);
}
