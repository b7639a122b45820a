#include "examples/recurrences/sequences.h"

enum { GROUP = 256 }; /* sequences that advance together, in vector registers */

EXAMPLE_VECTORISED static void run_group(sequences s, size_t first, size_t count) {
  uint32_t before[GROUP], last[GROUP], w[GROUP], sum[GROUP] = {0}, *out = s.out + first;
  for (size_t k = 0; k < count; k++) {
    window start = s.starts[first + k];
    before[k] = start.before, last[k] = start.last, w[k] = start.w;
    if (s.keep != KEEP_LAST) out[k] = s.keep == KEEP_ALL ? start.before & s.mask : 0;
  }
  const uint32_t *kept = s.keep == KEEP_SUMS ? sum : last;
  for (size_t i = 1;; i++) {
    if (s.keep != KEEP_LAST) out += s.count;
    if (s.keep != KEEP_LAST || i + 1 == s.length) {
#pragma omp simd
      for (size_t k = 0; k < count; k++) out[k] = kept[k] & s.mask;
    }
    if (i + 1 == s.length) return;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
      window next = advance(s.rule, (window){before[k], last[k], w[k]});
      sum[k] += before[k];
      before[k] = next.before, last[k] = next.last, w[k] = next.w;
    }
  }
}

static void sequences_run_cpu(pl_device *device, const sequences *s) {
#pragma omp parallel for num_threads(device->threads)
  for (size_t first = 0; first < s->count; first += GROUP)
    run_group(*s, first, pl_min(GROUP, s->count - first));
}

void sequences_run(pl_device *device, const sequences *s) {
  if (!device->err->status) EXAMPLE_PICK(device, sequences_run_cpu, sequences_run_gpu)(device, s);
}
