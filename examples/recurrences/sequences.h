/* Many independent sequences mod 2^k, a thread for each. */
#ifndef PL_EXAMPLES_SEQUENCES_H
#define PL_EXAMPLES_SEQUENCES_H

#include "examples/common/example.h"

typedef enum {
  FIBONACCI, /* x[i] = x[i−1] + x[i−2] */
  NONLINEAR  /* x[i] = x[i−1]² + 3·x[i−2] + w[i−1], and w[i] = w[i−1] + 5·x[i−1] */
} rule;

typedef enum {
  KEEP_LAST,
  KEEP_ALL,
  KEEP_SUMS /* every z[i] = z[i−1] + x[i−2], from z[0] = z[1] = 0 */
} keep;

/* x[i−2], x[i−1] and w[i−1]; at the start, i is 2. */
typedef struct {
  uint32_t before, last, w;
} window;

typedef struct {
  rule rule;
  keep keep;
  size_t count, length; /* the length is at least 2 */
  uint32_t mask;        /* 2^k − 1 */
  /* In the device's memory. Term i of sequence s is out[i·count + s], or the last is out[s]. */
  const window *starts;
  uint32_t *out;
} sequences;

static inline size_t kept_terms(const sequences *s) { return s->keep == KEEP_LAST ? 1 : s->length; }

/* Queues the work. */
void sequences_run(pl_device *device, const sequences *s);
void sequences_run_gpu(pl_device *device, const sequences *s);

PL_SHARED window advance(rule r, window s) {
  window next = {s.last, r == FIBONACCI ? s.last + s.before : s.last * s.last + 3 * s.before + s.w,
                 s.w + 5 * s.last};
  return next;
}

#endif
