/* The Walsh transform beside a copy of its data, a pass a stage, and the CPU. */
#include <stdio.h>

#include "bench/primitives/arrays.h"
#include "bench/primitives/peers.h"

typedef struct {
  pl_queue queue;
  pl_walsh_direction direction;
  pl_walsh_type type;
  const pl_prime *prime; /* if there is one, the type is ignored */
  pl_shape rows;
  void *data;
} job;

/* A call would forget an earlier failure. */
static void transform(void *argument) {
  job *j = argument;
  if (j->queue.device->err->status) return;
  if (j->prime)
    pl_walsh_field(&j->queue, j->direction, j->prime, j->data, j->rows.length, j->rows.batch);
  else
    pl_walsh(&j->queue, j->direction, j->type, j->data, j->rows.length, j->rows.batch);
}

typedef enum { COPY, STAGEWISE, ONE_CORE } baseline;

static void name_job(bench_result *result, const job *j, baseline against) {
  static const char *const baselines[] = {"", "stagewise/", "one-core/"};
  static const char *const types[] = {"int32", "int64", "float"};
  char type[24];
  snprintf(type, sizeof type, "%zu", j->prime ? j->prime->field.bits : 0);
  snprintf(result->name, sizeof result->name, "walsh/%s%s%s/%zux%zu", baselines[against],
           j->direction == PL_WALSH_INVERSE ? "inverse/" : "", j->prime ? type : types[j->type],
           j->rows.length, j->rows.batch);
}

/* The mask keeps floats below 2. */
static twin_array draw(bench *b, pl_pool *pool, const job *j) {
  const size_t total = pl_entries(j->rows);
  if (j->prime) return twin_elements(b, pool, &j->prime->field, total);
  return twin_words(b, pool, total * (j->type == PL_WALSH_INT64 ? 8 : 4),
                    j->type == PL_WALSH_FLOAT ? UINT64_C(0xbfffffffbfffffff) : UINT64_MAX);
}

/* Runs the peer on `input`, which must then be the twin's result. */
static bool time_stagewise(bench *b, pl_pool *pool, bench_result *result, pl_shape rows,
                           twin_array input) {
  const peer p = peers_of(pool->device)->stagewise;
  peer_job j = {pool->device, .out_keys = input.device,
                .shape = {.length = rows.length, .batch = rows.batch}};
  if (pl_device_wait(pool->device)) return false;
  p.run(&j);
  const bool right = twin_agrees(pool, input);
  result->baseline_seconds = bench_time(b, p.run, &j);
  snprintf(result->baseline, sizeof result->baseline, "%s", p.name);
  return right;
}

static void measure(bench *b, job j, baseline against) {
  bench_result result = {0};
  name_job(&result, &j, against);
  if (!bench_wanted(b, result.name)) return;
  pl_pool pool = {.device = &b->context->device};
  const twin_array data = draw(b, &pool, &j);
  twin_array for_peer = data;
  if (against == STAGEWISE) for_peer.device = pl_upload(&pool, data.host, data.bytes, 1);

  pl_device host;
  pl_device_open_cpu(&host, against == ONE_CORE ? 1 : pool.device->threads, pool.device->err);
  job twin = j;
  twin.queue.device = &host, twin.data = data.host;
  j.queue.device = pool.device, j.data = data.device;
  transform(&j);
  twin_time(&result, &host, transform, &twin);
  bool right = twin_agrees(&pool, data);
  result.seconds = bench_time(b, transform, &j);

  if (against == ONE_CORE) result.baseline_seconds = pl_time(&host, transform, &twin);
  if (against == STAGEWISE) right &= time_stagewise(b, &pool, &result, j.rows, for_peer);
  if (against == COPY) {
    result.baseline_seconds = twin_copy_time(b, &pool, data.device, data.bytes);
    snprintf(result.baseline, sizeof result.baseline, "a copy");
    snprintf(result.remark, sizeof result.remark, "%.2f times as long",
             result.seconds / result.baseline_seconds);
  }
  pl_device_close(&host);
  pl_pool_release(&pool);
  bench_record(b, &result, right);
}

typedef struct {
  pl_queue queue;
  uint32_t *out;
  const uint32_t *sbox;
  unsigned bits;
} sbox_job;

static void search(void *argument) {
  sbox_job *j = argument;
  if (!j->queue.device->err->status)
    pl_walsh_sbox_nonlinearity(&j->queue, j->out, j->sbox, pl_power(j->bits), j->bits);
}

static void measure_sbox(bench *b, unsigned bits) {
  bench_result result = {0};
  snprintf(result.name, sizeof result.name, "walsh/sbox/%ux%u", bits, bits);
  if (!bench_wanted(b, result.name)) return;
  pl_pool pool = {.device = &b->context->device};
  const twin_array sbox = twin_words(b, &pool, sizeof(uint32_t) << bits, UINT64_MAX);
  const twin_array out = twin_words(b, &pool, sizeof(uint32_t), UINT64_MAX);
  result.seconds = bench_time(b, search, &(sbox_job){{pool.device}, out.device, sbox.device, bits});
  pl_device *host = &b->context->host;
  twin_time(&result, host, search, &(sbox_job){{host}, out.host, sbox.host, bits});
  const bool right = twin_agrees(&pool, out);
  pl_pool_release(&pool);
  bench_record(b, &result, right);
}

/* Rows of 2^n, or as long as they can be, that have 2^log_total entries in all. */
static pl_shape rows_of(unsigned n, unsigned log_total) {
  return n < log_total ? (pl_shape){pl_power(n), pl_power(log_total - n)}
                       : (pl_shape){pl_power(log_total), 1};
}

/* At full size every array has 256 MB, except the single row of Bikov and Bouyukliev's figure. */
void bench_walsh(bench *b) {
  static const unsigned lengths[] = {7, 8, 9, 10, 11, 12, 13, 14, 15, 18, 26};
  const unsigned total = b->small ? 20 : 26;
  const pl_prime prime = case_ntt_prime(256, 1);
  for (size_t i = 0; i < PL_LENGTH(lengths); i++)
    measure(b, (job){.rows = rows_of(lengths[i], total)}, COPY);
  for (unsigned n = 15; n <= 26; n += 11) {
    measure(b, (job){.direction = PL_WALSH_INVERSE, .rows = rows_of(n, total)}, COPY);
    measure(b, (job){.type = PL_WALSH_FLOAT, .rows = rows_of(n, total)}, COPY);
    measure(b, (job){.type = PL_WALSH_INT64, .rows = rows_of(n - 1, total - 1)}, COPY);
    measure(b, (job){.prime = &prime, .rows = rows_of(n - 6, total - 3)}, COPY);
    measure(b, (job){.rows = rows_of(n, total)}, STAGEWISE);
  }
  measure(b, (job){.rows = rows_of(18, 18)}, ONE_CORE);
  measure_sbox(b, 8);
  measure_sbox(b, b->small ? 10 : 14);
}
