/* The NTT and products of polynomials, beside the CPU twin on all the host's threads. */
#include <stdio.h>

#include "bench/primitives/arrays.h"
#include "field/prime.h"

typedef enum { FORWARD, INVERSE, MULTIPLY } operation;

typedef struct {
  pl_queue queue;
  pl_ntt_plan *plan;
  operation operation;
  pl_shape rows;
  pl_word *data;
  size_t words;
} job;

/* A product's factors are the two halves of the row. A call would forget an earlier failure. */
static void work(void *argument) {
  job *j = argument;
  const size_t half = j->rows.length / 2;
  if (j->queue.device->err->status) return;
  if (j->operation == MULTIPLY)
    pl_ntt_multiply(j->plan, j->data, j->data, half, j->data + half * j->words, half, 1);
  else
    pl_ntt(j->plan, j->operation == INVERSE ? PL_NTT_INVERSE : PL_NTT_FORWARD, j->data,
           j->rows.length, j->rows.batch);
}

static void plan(job *j, pl_device *device, const pl_prime *prime, void *data) {
  j->queue.device = device;
  j->data = data;
  if (!device->err->status) pl_ntt_plan_create(&j->plan, &j->queue, prime, j->rows.length, NULL);
}

/* A row of 2^n has (n − 2)·2^(n−1) + 1 roots other than 1, and a product by one takes 2·limbs². */
static double floor_seconds(const job *j) {
  const double limbs = 2 * (double)j->words, total = (double)pl_entries(j->rows);
  const double transform = total * (pl_log(j->rows.length) - 2) / 2;
  const double products = j->operation == MULTIPLY ? 3 * transform + total : transform;
  return products * 2 * limbs * limbs / BENCH_MADC_CEILING;
}

static void measure(bench *b, const pl_prime *prime, operation op, unsigned n, unsigned log_total) {
  static const char *const names[] = {"forward", "inverse", "multiply"};
  job j = {
      .operation = op, .rows = {pl_power(n), pl_power(log_total - n)}, .words = prime->field.words};
  job twin = j;
  bench_result result = {.floor_seconds = floor_seconds(&j)};
  snprintf(result.name, sizeof result.name, "ntt/%s/%zu/%zux%zu", names[op], prime->field.bits,
           j.rows.length, j.rows.batch);
  if (!bench_wanted(b, result.name)) return;
  pl_pool pool = {.device = &b->context->device};
  const twin_array data = twin_elements(b, &pool, &prime->field, pl_entries(j.rows));
  plan(&j, pool.device, prime, data.device);
  plan(&twin, &b->context->host, prime, data.host);
  work(&j);
  twin_time(&result, &b->context->host, work, &twin);
  const bool right = twin_agrees(&pool, data);
  result.seconds = bench_time(b, work, &j);
  pl_ntt_plan_free(j.plan);
  pl_ntt_plan_free(twin.plan);
  pl_pool_release(&pool);
  bench_record(b, &result, right);
}

void bench_ntt(bench *b) {
  static const char bls12_381[] =
      "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001";
  const unsigned total = b->small ? 16 : 24;
  pl_prime prime;
  if (pl_field_parse(&prime.field, bls12_381, &b->context->err)) return;
  measure(b, &prime, FORWARD, total, total);
  measure(b, &prime, INVERSE, total, total);
  measure(b, &prime, FORWARD, total - 8, total);
  measure(b, &prime, MULTIPLY, total - 2, total - 2);
  static const size_t widths[] = {128, 512, 1024};
  for (unsigned i = 0; i < PL_LENGTH(widths); i++) {
    prime = case_ntt_prime(widths[i], total);
    measure(b, &prime, FORWARD, total - 2 * i, total - 2 * i);
  }
}
