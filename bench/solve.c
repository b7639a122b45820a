/* Whole kernel solves of generated matrices, from the files to a verified vector. */
#include "base/util.h"
#include "bench/bench.h"
#include "sparse/model.h"

typedef struct {
  const char *name;
  size_t rows, weight, bits;
  bool small;
} problem;

/* The second has the size of a real 75-digit logarithm's matrix. */
static const problem problems[] = {
    {"nfs-2k", 2000, 100, 256, true},
    {"nfs-11k", 11306, 100, 247, false},
    {"nfs-20k", 20000, 150, 512, false},
};

/* A matrix's two files, which have no name and vanish when they are closed. */
typedef struct {
  FILE *stream;
  char path[32];
} temporary;

static void open_temporary(temporary *t, pl_error *err) {
  t->stream = tmpfile();
  if (t->stream)
    snprintf(t->path, sizeof t->path, "/proc/self/fd/%d", fileno(t->stream));
  else
    pl_fail_errno(err, PL_FAILED, "a temporary file", "create");
}

static void solve(bench *b, bench_result *result, const char *matrix, const char *sm) {
  pl_system *system;
  pl_vectors *x = NULL;
  double start = pl_now();
  if (!pl_system_open(b->context, &system, matrix, sm, NULL, PL_RIGHT) &&
      !pl_kernel(system, &x, 1)) {
    const pl_statistics *s = &b->context->statistics;
    double products = 2 * (double)s->nonzeros * (double)s->dimension_bound;
    result->seconds = pl_now() - start;
    bench_rate_products(result, products, &system->field);
    snprintf(result->remark, sizeof result->remark, "block %zu, %.1f G/s", s->block, s->rate / 1e9);
    bench_record(b, result,
                 s->attempts == 1 && !s->rollbacks); /* pl_kernel checks with GMP, and retries */
  }
  pl_vectors_free(x);
  pl_system_free(system);
}

static void run_problem(bench *b, const problem *p, bench_result *result) {
  pl_error *err = &b->context->err;
  pl_pool pool = {.device = &b->context->host};
  pl_field f;
  pl_model model;
  temporary matrix, sm;
  pl_model_prime(&f, p->bits, b->context->options.seed);
  open_temporary(&matrix, err);
  open_temporary(&sm, err);
  if (!pl_model_init(&model, &pool, &f, p->rows, p->weight, b->context->options.seed)) {
    pl_model_write(&model, matrix.stream, sm.stream);
    if (fflush(matrix.stream) || fflush(sm.stream) || ferror(matrix.stream) || ferror(sm.stream))
      pl_fail_errno(err, PL_FAILED, "a temporary file", "write");
    else
      solve(b, result, matrix.path, sm.path);
  }
  if (matrix.stream) fclose(matrix.stream);
  if (sm.stream) fclose(sm.stream);
  pl_pool_release(&pool);
}

void bench_solve(bench *b) {
  for (const problem *p = problems; p < problems + PL_LENGTH(problems); p++) {
    bench_result result = {0};
    snprintf(result.name, sizeof result.name, "solve/%s/%zu", p->name, p->bits);
    if (bench_wanted(b, result.name) && (p->small || !b->small)) run_problem(b, p, &result);
  }
}
