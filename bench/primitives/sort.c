/* The sorts and min-max beside their peers, whose results they must also match. */
#include <stdio.h>

#include "bench/primitives/arrays.h"
#include "bench/primitives/peers.h"
#include "primitives/sort/choice.h"
#include "primitives/sort/order.h"

typedef struct {
  pl_pool pool;
  pl_queue queue;
  pl_sort_method method;
  twin_array keys, values; /* the input, which stays as it is on the device */
  void *out_keys, *out_values;
  peer_job peer;
} job;

/* The mask keeps doubles clear of NaN, where CUB's order is another. */
static bool prepare(bench *b, job *j, bench_result *result, const char *kind, pl_sort_shape shape) {
  const bool is_double = shape.key_type == PL_KEY_DOUBLE;
  snprintf(result->name, sizeof result->name, "sort/%s/%s/%zux%zu", kind,
           is_double ? "double+value" : "uint32", shape.length, shape.batch);
  if (!bench_wanted(b, result->name)) return false;
  pl_device *device = &b->context->device;
  const size_t total = shape.length * shape.batch;
  *j = (job){.pool = {.device = device}, .queue = {device}};
  j->keys = twin_words(b, &j->pool, total * pl_key_bytes(shape.key_type),
                       is_double ? ~(UINT64_C(1) << 62) : UINT64_MAX);
  j->values = twin_words(b, &j->pool, total * shape.value_bytes, UINT64_MAX);
  j->out_keys = pl_alloc(&j->pool, PL_DEVICE, j->keys.bytes, 1);
  j->out_values = pl_alloc(&j->pool, PL_DEVICE, j->values.bytes, 1);
  j->peer = (peer_job){device, j->keys.device, j->values.device, j->out_keys, j->out_values, shape};
  if (!device->err->status) return true;
  pl_pool_release(&j->pool);
  return false;
}

static void time_peer(bench *b, job *j, bench_result *result, peer p) {
  result->baseline_seconds = bench_time(b, p.run, &j->peer);
  snprintf(result->baseline, sizeof result->baseline, "%s", p.name);
}

/* From here on, the host's arrays hold what the peer made. */
static void time_peer_sort(bench *b, job *j, bench_result *result, peer p) {
  time_peer(b, j, result, p);
  pl_device_copy(j->pool.device, j->keys.host, j->out_keys, j->keys.bytes);
  pl_device_copy(j->pool.device, j->values.host, j->out_values, j->values.bytes);
}

static void restore(void *argument) {
  const job *j = argument;
  pl_device_copy(j->pool.device, j->out_keys, j->keys.device, j->keys.bytes);
  pl_device_copy(j->pool.device, j->out_values, j->values.device, j->values.bytes);
}

/* A call would forget an earlier failure. */
static void sort(void *argument) {
  job *j = argument;
  restore(j);
  if (!j->pool.device->err->status)
    pl_sort(&j->queue, j->method, j->out_keys, j->out_values, j->peer.shape);
}

/* The sort is in place, so it is timed with a copy of its input, less the time of that alone. */
static double time_sort(bench *b, job *j, pl_sort_method method, bool *right) {
  j->method = method;
  const double copy = bench_time(b, restore, j), seconds = bench_time(b, sort, j) - copy;
  *right &= case_equal(&j->pool, j->out_keys, j->keys.host, j->keys.bytes) &&
            case_equal(&j->pool, j->out_values, j->values.host, j->values.bytes);
  return seconds;
}

static void measure_network(bench *b, const char *kind, peer p, pl_sort_shape shape) {
  bench_result result = {0};
  job j;
  if (!prepare(b, &j, &result, kind, shape)) return;
  bool right = true;
  time_peer_sort(b, &j, &result, p);
  result.seconds = time_sort(b, &j, PL_SORT_NETWORK, &right);
  pl_pool_release(&j.pool);
  bench_record(b, &result, right);
}

/* The remark has the time of the method that was not chosen. */
static void measure_choice(bench *b, const peers *all, pl_sort_shape shape) {
  bench_result result = {0};
  job j;
  if (!prepare(b, &j, &result, "auto", shape)) return;
  const bool network = pl_sort_prefers_network(j.pool.device, shape);
  bool right = true;
  time_peer_sort(b, &j, &result, shape.batch == 1 ? all->whole : all->segmented);
  result.seconds = time_sort(b, &j, PL_SORT_AUTO, &right);
  const double other = time_sort(b, &j, network ? PL_SORT_RADIX : PL_SORT_NETWORK, &right);
  snprintf(result.remark, sizeof result.remark, "%s would take %.4g ms",
           network ? "radix" : "the network", 1e3 * other);
  pl_pool_release(&j.pool);
  bench_record(b, &result, right);
}

static void min_max(void *argument) {
  job *j = argument;
  if (!j->pool.device->err->status)
    pl_min_max(&j->queue, j->out_keys, j->out_values, j->keys.device, j->values.device,
               j->peer.shape);
}

/* The peer finds just the least key of all the rows, so the CPU twin checks both ends of each. */
static void measure_min_max(bench *b, peer p, pl_sort_shape shape) {
  bench_result result = {0};
  job j;
  if (!prepare(b, &j, &result, "min-max", shape)) return;
  const size_t key_bytes = 2 * shape.batch * pl_key_bytes(shape.key_type);
  const size_t value_bytes = 2 * shape.batch * shape.value_bytes;
  void *keys = pl_alloc(&j.pool, PL_HOST, key_bytes, 1);
  void *values = pl_alloc(&j.pool, PL_HOST, value_bytes, 1);
  result.seconds = bench_time(b, min_max, &j);
  const bool right = !b->context->err.status &&
                     !pl_min_max(&(pl_queue){&b->context->host}, keys, values, j.keys.host,
                                 j.values.host, shape) &&
                     case_equal(&j.pool, j.out_keys, keys, key_bytes) &&
                     case_equal(&j.pool, j.out_values, values, value_bytes);
  time_peer(b, &j, &result, p);
  pl_pool_release(&j.pool);
  bench_record(b, &result, right);
}

static pl_sort_shape shape_of(bool is_double, size_t length, size_t total) {
  return (pl_sort_shape){is_double ? PL_KEY_DOUBLE : PL_KEY_UINT32,
                         is_double ? sizeof(uint32_t) : 0, length, pl_max(total / length, 1)};
}

/* At full size a batch has 128 MB of keys or more. A length just above a power of two is the
 * network's worst. */
void bench_sort(bench *b) {
  static const size_t lengths[] = {8, 17, 32, 100, 256, 1025, 2048};
  const peers *all = peers_of(&b->context->device);
  const size_t total = pl_power(b->small ? 16 : 25);
  for (int is_double = 0; is_double < 2; is_double++) {
    for (size_t i = 0; i < PL_LENGTH(lengths); i++)
      measure_network(b, "network", all->segmented, shape_of(is_double, lengths[i], total));
    measure_choice(b, all, shape_of(is_double, total >> 11, total));
    measure_choice(b, all, shape_of(is_double, total >> 7, total));
    measure_choice(b, all, shape_of(is_double, total >> 10, 1));
    measure_choice(b, all, shape_of(is_double, total, 1));
    measure_min_max(b, all->reduction, shape_of(is_double, 2048, 2 * total));
    measure_min_max(b, all->reduction, shape_of(is_double, 2 * total, 1));
  }
  for (size_t length = 8; length <= 512; length *= 8)
    measure_network(b, "odd-even", all->odd_even, shape_of(false, length, total));
}
