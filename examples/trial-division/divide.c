#include "examples/trial-division/divide.h"

#include <math.h>
#include <stdatomic.h>

enum { RUN_TURNS = 2048 }; /* that a thread takes at a time */

EXAMPLE_VECTORISED static uint32_t search_run(uint64_t n, uint32_t limit, uint32_t first_turn) {
  uint32_t best = NO_FACTOR;
  for (unsigned spoke = 0; spoke < SPOKES; spoke++) {
    uint64_t first = candidate(first_turn, spoke);
    uint32_t count = first > limit ? 0 : (uint32_t)pl_min(RUN_TURNS, (limit - first) / WHEEL + 1);
#pragma omp simd reduction(min : best)
    for (uint32_t i = 0; i < count; i++) {
      uint32_t d = (uint32_t)first + WHEEL * i, found = divides(d, n) ? d : NO_FACTOR;
      best = found < best ? found : best;
    }
  }
  return best;
}

/* Threads take runs in order, and take no more once one has found a factor. */
static uint32_t search_cpu(pl_device *device, uint64_t n, uint32_t limit) {
  atomic_uint next_turn = 0;
  atomic_bool found = false;
  uint32_t best = NO_FACTOR;
#pragma omp parallel num_threads(device->threads) reduction(min : best)
  for (uint32_t turn; !found && (turn = atomic_fetch_add(&next_turn, RUN_TURNS)) <= limit / WHEEL;)
    if ((best = search_run(n, limit, turn)) != NO_FACTOR) found = true;
  return best;
}

static uint32_t square_root(uint64_t n) {
  uint64_t root = pl_min((uint64_t)sqrt((double)n) + 1, UINT32_MAX);
  while (root * root > n) root--;
  return (uint32_t)root;
}

uint64_t smallest_factor(pl_device *device, uint64_t n) {
  for (uint64_t d = 2; d <= 5; d++)
    if (n % d == 0) return d;
  uint32_t factor = EXAMPLE_PICK(device, search_cpu, search_gpu)(device, n, square_root(n));
  return factor == NO_FACTOR ? n : factor;
}
