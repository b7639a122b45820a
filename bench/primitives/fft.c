/* FFTs beside cuFFT, in time and in error. Without cuFFT, the baseline is a copy. */
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "bench/primitives/arrays.h"
#include "bench/primitives/fft_peer.h"
#include "cli/selftest/primitives/fft_reference.h"
#include "primitives/fft/plan.h"

static const double COPY_CEILING = 2.99e12; /* bytes read and written in a second, on an H100 */

enum {
  BATCH_BYTES = 256 << 20, /* five times an H100's L2 */
  SMALL_BATCH_BYTES = 4 << 20,
  CHECKED_POINTS = 1 << 14, /* the reference is for the first transforms, up to this */
  CHECKED_PRODUCTS = 1 << 27,
  SMALL_CHECKED_PRODUCTS = 1 << 22
};

enum {
  C2C = 0,
  R2C = 1,
  C2R = 3,
  REAL = 1,
  INVERSE = 2,
  DOUBLE = 4,
  PADDED = 8,
  PITCHED = 16,
  TUNED = 32
};

typedef struct {
  unsigned kind;
  size_t length[PL_FFT_MAX_DIMENSIONS];
} problem;

// clang-format off
static const problem problems[] = {
    /* Powers of two. */
    {C2C, {16}}, {C2C, {256}}, {C2C, {4096}}, {C2C, {16384}}, {C2C, {32768}}, {C2C, {1 << 20}},
    {C2C, {1 << 23}}, {C2C | TUNED, {1 << 23}}, {C2C, {64, 64}}, {C2C, {1024, 1024}},
    {C2C, {4096, 4096}}, {C2C, {128, 128, 128}}, {C2C, {256, 256, 256}},
    {R2C, {4096}}, {C2R, {16384}}, {R2C, {65536}}, {R2C, {2048, 2048}}, {C2R, {2048, 2048}},
    {R2C, {256, 256, 256}},
    {DOUBLE, {4096}}, {DOUBLE, {1 << 20}}, {DOUBLE, {2048, 2048}}, {DOUBLE, {256, 256, 256}},
    {DOUBLE | R2C, {2048, 2048}},
    /* Mixed radices. */
    {C2C, {1000}}, {C2C, {2187}}, {C2C, {15625}}, {C2C, {16807}}, {C2C, {1000000}},
    {C2C, {1080, 1920}}, {C2C, {300, 300, 300}}, {R2C, {1000}}, {DOUBLE, {1000}}, {DOUBLE, {3125}},
    /* Bluestein. */
    {C2C, {17}}, {C2C, {1009}}, {C2C, {10007}}, {DOUBLE, {17}},
    /* Signals of half the length on each axis. */
    {PADDED, {64, 64, 64}}, {PADDED, {256, 256, 256}}, {PADDED | INVERSE, {256, 256, 256}},
    {PADDED | R2C, {512, 512, 512}}, {PADDED | R2C, {4096, 4096}}, {PADDED | C2R, {4096, 4096}},
    {PADDED | R2C | PITCHED, {4096, 4096}}, {PADDED | C2R | PITCHED, {4096, 4096}}};
// clang-format on

static size_t number_bytes(const pl_fft_spec *spec) {
  return pl_fft_complex_bytes(spec->precision);
}

/* Of one transform, on the full lengths. */
static size_t signal_bytes(const pl_fft_spec *spec) {
  return fft_points(spec) * number_bytes(spec) / (spec->real ? 2 : 1);
}

static size_t spectrum_bytes(const pl_fft_spec *spec) {
  size_t last = spec->length[spec->dimensions - 1];
  return fft_points(spec) / last * (spec->real ? last / 2 + 1 : last) * number_bytes(spec);
}

static pl_fft_spec spec_of(const bench *b, const problem *p) {
  pl_fft_spec spec = {.precision = p->kind & DOUBLE ? PL_FFT_DOUBLE : PL_FFT_SINGLE,
                      .real = p->kind & REAL,
                      .tune = p->kind & TUNED};
  for (size_t a = 0; a < PL_FFT_MAX_DIMENSIONS && p->length[a]; spec.dimensions = ++a) {
    spec.length[a] = p->length[a];
    spec.unpadded[a] = p->kind & PADDED ? p->length[a] / 2 : 0;
    spec.pitch = p->kind & PITCHED ? 16 * pl_ceil_div(p->length[a] / 2 + 1, 16) : 0;
  }
  spec.batch = pl_ceil_div(b->small ? SMALL_BATCH_BYTES : BATCH_BYTES, signal_bytes(&spec));
  return spec;
}

static void name(bench_result *result, const problem *p) {
  static const char *const types[] = {"c2c", "r2c", "c2c-inverse", "c2r"};
  char *at = result->name;
  at += sprintf(at, "fft/%s/%s", p->kind & DOUBLE ? "double" : "single",
                types[p->kind & (REAL | INVERSE)]);
  for (size_t a = 0; a < PL_FFT_MAX_DIMENSIONS && p->length[a]; a++)
    at += sprintf(at, "%c%zu", a ? 'x' : '/', p->length[a]);
  sprintf(at, "%s%s%s", p->kind & PADDED ? "/padded" : "", p->kind & PITCHED ? "/pitch" : "",
          p->kind & TUNED ? "/tuned" : "");
}

/* One of the two libraries, with its arrays. */
typedef struct {
  pl_fft_spec spec;
  pl_fft *plan;
  fft_peer *peer;
  bool inverse;
  size_t bytes[2]; /* of the signal and of the spectrum */
  pl_pool pool;
  void *array[2];
  double seconds, error;
} contestant;

static void run(contestant *c, bool inverse) {
  if (c->plan)
    pl_fft_run(c->plan, inverse ? PL_FFT_INVERSE : PL_FFT_FORWARD, c->array[!inverse],
               c->array[inverse], c->spec.batch);
  else
    fft_peer_run(c->peer, inverse, c->array[!inverse], c->array[inverse]);
}

static void work(void *argument) { run(argument, ((contestant *)argument)->inverse); }

static const void *download(contestant *c, size_t which, size_t count) {
  size_t bytes = c->bytes[which] / c->spec.batch * count;
  void *copy = pl_alloc(&c->pool, PL_HOST, bytes, 1);
  pl_device_copy(c->pool.device, copy, c->array[which], bytes);
  return copy;
}

/* The first transforms must agree with the reference, and all must come back from a round trip. */
static bool is_right(const bench *b, contestant *c, const void *signal) {
  pl_fft_spec first = c->spec;
  first.batch = pl_min(first.batch, pl_ceil_div(CHECKED_POINTS, fft_points(&first)));
  run(c, false);
  const void *spectrum = download(c, 1, first.batch);
  pl_device_zero_2d(c->pool.device, c->array[0], c->bytes[0], (pl_extent){1, c->bytes[0]});
  run(c, true);
  const void *back = download(c, 0, c->spec.batch);
  if (pl_device_wait(c->pool.device)) return false;
  fft_reference exact = fft_reference_of(
      &c->pool, &first, c->inverse, c->inverse ? spectrum : signal,
      b->small ? SMALL_CHECKED_PRODUCTS : CHECKED_PRODUCTS, b->context->options.seed);
  c->error = fft_error(&exact, c->inverse ? back : spectrum);
  double drift =
      fft_distance(first.precision, back, signal, (double)fft_points(&first), c->bytes[0]);
  return c->error <= 2 * fft_tolerance(&first) && drift <= 2 * fft_tolerance(&first);
}

static bool compete(bench *b, contestant *c) {
  c->pool = (pl_pool){.device = &b->context->device};
  const void *signal =
      fft_random(&c->pool, c->spec.precision, c->bytes[0], b->context->options.seed);
  c->array[0] = pl_upload(&c->pool, signal, c->bytes[0], 1);
  c->array[1] = pl_alloc(&c->pool, PL_DEVICE, c->bytes[1], 1);
  bool right = c->array[1] && is_right(b, c, signal);
  c->seconds = bench_time(b, work, c);
  pl_pool_release(&c->pool);
  return right;
}

static double time_copy(bench *b, size_t bytes) {
  pl_pool pool = {.device = &b->context->device};
  double seconds = twin_copy_time(b, &pool, pl_alloc(&pool, PL_DEVICE, bytes, 1), bytes);
  pl_pool_release(&pool);
  return seconds;
}

static void compare(bench *b, bench_result *result, const contestant *ours) {
  contestant theirs = {ours->spec, .inverse = ours->inverse};
  pl_fft_spec *spec = &theirs.spec;
  memset(spec->unpadded, 0, sizeof spec->unpadded);
  spec->pitch = 0;
  theirs.bytes[0] = spec->batch * signal_bytes(spec),
  theirs.bytes[1] = spec->batch * spectrum_bytes(spec);
  theirs.peer = fft_peer_create(&b->context->device, spec);
  int length = sprintf(result->remark, "error %.2g", ours->error);
  if (theirs.peer) {
    compete(b, &theirs);
    sprintf(result->remark + length, ", %.2f of cuFFT's", ours->error / theirs.error);
  }
  snprintf(result->baseline, sizeof result->baseline, "%s",
           !theirs.peer           ? "a copy"
           : *ours->spec.unpadded ? "cuFFT on the padded array"
                                  : "cuFFT");
  result->baseline_seconds = theirs.peer ? theirs.seconds : time_copy(b, ours->bytes[1]);
  fft_peer_free(theirs.peer);
}

static void measure(bench *b, const problem *p) {
  bench_result result = {0};
  name(&result, p);
  contestant ours = {spec_of(b, p), .inverse = p->kind & INVERSE};
  pl_queue queue = {&b->context->device};
  if (b->small && signal_bytes(&ours.spec) > 2 * SMALL_BATCH_BYTES) return;
  if (!bench_wanted(b, result.name) || pl_fft_create(&ours.plan, &queue, &ours.spec)) return;
  ours.bytes[0] = pl_fft_signal_bytes(ours.plan), ours.bytes[1] = pl_fft_spectrum_bytes(ours.plan);
  bool right = compete(b, &ours);
  pl_fft_free(ours.plan);
  pl_device_drop_scratch(queue.device);
  result.seconds = ours.seconds;
  result.floor_seconds = (double)(ours.bytes[0] + ours.bytes[1]) / COPY_CEILING;
  compare(b, &result, &ours);
  bench_record(b, &result, right);
}

void bench_fft(bench *b) {
  for (size_t i = 0; i < PL_LENGTH(problems); i++) measure(b, &problems[i]);
}
