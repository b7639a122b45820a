/* planczos bench: what its suites share. Every result that is timed is also checked. */
#ifndef PL_BENCH_BENCH_H
#define PL_BENCH_BENCH_H

#include "base/timer.h"
#include "lanczos/context.h"

/* What an H100 80 GB HBM3 can do in a second; docs/performance.md says how these were found. */
#define BENCH_MADC_CEILING 7.65e12  /* 32 × 32-bit multiply-adds on a carry chain */
#define BENCH_TENSOR_CEILING 644e12 /* 8-bit multiply-adds by mma.sync */
#define BENCH_GATHER_CEILING 125e9  /* random 64-byte reads from L2 */

typedef struct {
  char name[96]; /* reads as a path */
  double seconds;
  char baseline[96]; /* what the time is compared with */
  double baseline_seconds;
  double floor_seconds; /* the least time that the H100's ceiling allows, or 0 */
  char remark[64];
} bench_result;

typedef struct {
  pl_context *context; /* of one rank; failures go to its error */
  const char *only;    /* run just the benchmarks whose names contain this */
  bool small;          /* shrink every problem: for CPUs, and for trying the benchmarks out */
  pl_list results;
} bench;

typedef void bench_suite(bench *b);
bench_suite bench_sparse, bench_dense, bench_lu, bench_solve;
bench_suite bench_walsh, bench_fft, bench_ntt, bench_sort;

/* Whether to run the benchmark of that name. False once anything has failed. */
bool bench_wanted(const bench *b, const char *name);

static inline double bench_time(bench *b, pl_work_fn *work, void *argument) {
  return pl_time(&b->context->device, work, argument);
}

/* Sets the baseline and the floor for that many products of a nonzero with an element. */
void bench_rate_products(bench_result *result, double products, const pl_field *f);

/* Prints the result and keeps it for the report; or, if its check failed, records PL_WRONG. */
void bench_record(bench *b, const bench_result *result, bool correct);

#endif
