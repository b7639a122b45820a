/* LU and inverse of a random matrix, beside the CPU twin on all the host's threads. */
#include <stdio.h>

#include "base/random.h"
#include "base/util.h"
#include "bench/bench.h"
#include "cli/selftest/trial.h"
#include "gpu_dense/lu_reference.h"

/* The twin is timed at this size at most, where it takes a few seconds on 16 cores. */
enum { LARGEST_TWIN = 512 };

typedef struct {
  pl_pool pool;
  pl_lu lu;
  pl_block a, inverse; /* on the device; no inverse if only the factors are wanted */
} job;

static pl_block random_block(pl_pool *pool, const pl_field *f, size_t rows, size_t cols,
                             uint64_t key) {
  pl_block block = pl_block_alloc(pool, PL_HOST, f, rows, cols);
  if (block.data) pl_block_random(f, block, 0, key);
  return block;
}

/* Returns the matrix on the host. Release the job's pool even if this fails. */
static pl_block prepare(job *j, pl_device *device, const pl_field *f, size_t n, bool invert,
                        uint64_t key) {
  *j = (job){.pool = {.device = device}};
  pl_block a = random_block(&j->pool, f, n, n, key);
  pl_lu_init(&j->lu, &j->pool, device, pl_backend_of(device)->lu, f, n, n);
  j->a = pl_block_clone(&j->pool, PL_DEVICE, a);
  if (invert) j->inverse = pl_block_alloc(&j->pool, PL_DEVICE, f, n, n);
  return a;
}

static void work(void *argument) {
  job *j = argument;
  pl_lu_factor(&j->lu, j->a);
  if (j->inverse.data) pl_lu_invert(&j->lu, j->inverse);
}

/* Freivalds's test of P·A = L·U, and of A·(A⁻¹·x) = x. GMP checks both products of the latter. */
static bool is_right(bench *b, job *j, pl_block a, uint64_t key) {
  const pl_field *f = j->lu.f;
  pl_block x = random_block(&j->pool, f, a.rows, 1, key), y = pl_block_clone(&j->pool, PL_HOST, x);
  pl_block factors = pl_block_clone(&j->pool, PL_HOST, j->lu.factors);
  pl_block inverse = pl_block_clone(&j->pool, PL_HOST, j->inverse);
  if (pl_device_wait(j->pool.device) || j->lu.rank < a.rows) return false;
  if (!pl_lu_check_factors(&j->lu, factors, a, x)) return false;
  if (!j->inverse.data) return true;
  pl_dense_update_cpu(&b->context->host, f, y, (pl_update){.left = inverse, .right = x});
  return pl_lu_check_product(f, inverse, x, y) && pl_lu_check_product(f, a, y, x);
}

static double cube(double x) { return x * x * x; }

/* On a CPU, where the twin is what is timed, the baseline is the twin on one thread. */
static void time_twin(bench *b, bench_result *result, const pl_field *f, size_t n, bool invert) {
  pl_device twin;
  pl_device_open_cpu(&twin, b->context->device.is_gpu ? b->context->host.threads : 1,
                     &b->context->err);
  size_t size = pl_min(n, LARGEST_TWIN);
  job j;
  prepare(&j, &twin, f, size, invert, b->context->options.seed);
  double start = pl_now();
  work(&j);
  result->baseline_seconds = (pl_now() - start) * cube((double)n / (double)size);
  int length = snprintf(result->baseline, sizeof result->baseline, "CPU twin, %d thread%s",
                        twin.threads, pl_plural((size_t)twin.threads));
  if (size < n)
    snprintf(result->baseline + length, sizeof result->baseline - (size_t)length,
             ", scaled by n^3 from %zux%zu", size, size);
  pl_pool_release(&j.pool);
  pl_device_close(&twin);
}

/* The floor is for the products alone: n³/6 of Winograd's in an LU, and 2n³/3 plain ones more in
 * an inverse. */
static void measure(bench *b, size_t bits, size_t n, bool invert) {
  bench_result result = {0};
  snprintf(result.name, sizeof result.name, "dense/%s/%zu/%zux%zu",
           invert ? "inverse/lu" : "lu/winograd", bits, n, n);
  if (!bench_wanted(b, result.name)) return;
  uint64_t seed = b->context->options.seed;
  double limbs = (double)bits / 32;
  pl_field f;
  trial_prime(&f, bits, 0); /* the largest */
  job j;
  pl_block a = prepare(&j, &b->context->device, &f, n, invert, seed);
  result.seconds = bench_time(b, work, &j);
  result.floor_seconds =
      cube((double)n) * (invert ? 5 : 1) / 6 * limbs * limbs / BENCH_MADC_CEILING;
  bool right = is_right(b, &j, a, pl_random(seed, n));
  pl_pool_release(&j.pool);
  time_twin(b, &result, &f, n, invert);
  bench_record(b, &result, right);
}

void bench_lu(bench *b) {
  static const size_t widths[] = {512, 768, 1024};
  size_t block = b->small ? 32 : PL_MAX_BLOCK, large = b->small ? 96 : 1024;
  for (size_t i = 0; i < PL_LENGTH(widths); i++) {
    measure(b, widths[i], block, false);
    measure(b, widths[i], large, false);
    measure(b, widths[i], block, true);
  }
}
