/* On a CPU the peers are plain loops and the C library, on one thread. */
#include "bench/primitives/peers.h"

#include <string.h>

#include "cli/selftest/primitives/reference.h"
#include "primitives/sort/order.h"

static size_t total_of(const peer_job *j) { return j->shape.length * j->shape.batch; }

static void stagewise(void *argument) {
  const peer_job *j = argument;
  uint32_t *data = j->out_keys;
  for (unsigned stage = 0; stage < pl_log(j->shape.length); stage++)
    for (size_t pair = 0; pair < total_of(j) / 2; pair++) {
      uint32_t *lower = data + pl_lower_index(pair, stage), *upper = lower + pl_power(stage);
      const uint32_t a = *lower, b = *upper;
      *lower = a + b, *upper = a - b;
    }
}

static void odd_even(void *argument) {
  const peer_job *j = argument;
  uint32_t *keys = memcpy(j->out_keys, j->keys, total_of(j) * sizeof *keys);
  for (uint32_t *row = keys; row < keys + total_of(j); row += j->shape.length)
    for (size_t round = 0; round < j->shape.length; round++)
      for (size_t i = round % 2; i + 1 < j->shape.length; i += 2) {
        const uint32_t a = row[i], b = row[i + 1];
        row[i] = a < b ? a : b, row[i + 1] = a < b ? b : a;
      }
}

static void library_sort(void *argument) {
  const peer_job *j = argument;
  pl_pool pool = {.device = j->device};
  memcpy(j->out_keys, j->keys, total_of(j) * pl_key_bytes(j->shape.key_type));
  memcpy(j->out_values, j->values, total_of(j) * j->shape.value_bytes);
  reference_sort(&pool, j->out_keys, j->out_values, j->shape);
  pl_pool_release(&pool);
}

static void reduction(void *argument) {
  const peer_job *j = argument;
  const size_t size = pl_key_bytes(j->shape.key_type);
  const char *least = j->keys, *end = least + total_of(j) * size;
  for (const char *key = least; key < end; key += size)
    if (reference_compare(j->shape.key_type, key, least) < 0) least = key;
  memcpy(j->out_keys, least, size);
}

const peers peers_cpu = {{"a pass a stage", stagewise},
                         {"odd-even transposition", odd_even},
                         {"qsort", library_sort},
                         {"qsort", library_sort},
                         {"a scan for the minimum", reduction}};
