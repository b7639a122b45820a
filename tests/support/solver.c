#include "tests/support/solver.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "lanczos/context.h"
#include "tests/support/table.h"

static const size_t grids[][2] = {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {3, 1}, {1, 3}};

enum { PIECE_BYTES = 1000 }; /* so that small messages are cut as huge ones are */

int test_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static const char *result_text(const pl_vectors *x) {
  table t = table_zero(pl_vectors_length(x), pl_vectors_count(x));
  for (size_t i = 0; i < t.rows * t.cols; i++) {
    uint64_t words[PL_ELEMENT_WORDS];
    pl_vectors_get(x, words, i / t.cols, i % t.cols);
    mpz_import(t.entries[i], PL_ELEMENT_WORDS, -1, sizeof *words, 0, 0, words);
  }
  const char *text = table_text(t);
  table_free(t);
  return text;
}

static outcome run_on(MPI_Comm comm, const problem *p, const pl_options *options) {
  pl_context *context;
  pl_system *system = NULL;
  pl_vectors *b = NULL, *x = NULL;
  pl_status status = pl_context_create(&context, comm, options);
  if (!status) context->grid.piece_bytes = PIECE_BYTES;
  if (!status)
    status = pl_system_open(context, &system, test_path("a.mtx"), NULL, p->prime,
                            p->left ? PL_LEFT : PL_RIGHT);
  if (!status && p->rhs)
    status = pl_vectors_read(system, &b, test_path("b.txt"), PL_RIGHT_HAND_SIDES);
  if (!status) status = b ? pl_solve(system, &x, b) : pl_kernel(system, &x, p->count);

  outcome o = {status, x ? pl_vectors_count(x) : 0,
               x ? result_text(x) : test_format("%s", pl_context_message(context)),
               *pl_context_statistics(context)};
  pl_vectors_free(x);
  pl_vectors_free(b);
  pl_system_free(system);
  pl_context_free(context);
  return o;
}

/* Tells all ranks the outcome on rank 0, and asserts that the others who ran had the same. */
static outcome share(outcome own, bool ran) {
  outcome o = own;
  int size = ran ? (int)strlen(own.text) + 1 : 0;
  MPI_Bcast(&o, sizeof o, MPI_BYTE, 0, MPI_COMM_WORLD);
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  char *text = test_format("%-*s", size - 1, test_rank() ? "" : own.text);
  MPI_Bcast(text, size, MPI_CHAR, 0, MPI_COMM_WORLD);
  o.text = text;
  o.statistics.device = NULL;
  bool differs = ran && (own.status != o.status || strcmp(own.text, text) != 0);
  MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
  assert_false(differs);
  return o;
}

static bool reached_limit(void *limit, const pl_statistics *s) {
  return s->iterations == *(uint64_t *)limit;
}

outcome run_on_grid(const problem *p, size_t k, size_t s, pl_device_choice device) {
  pl_options options = PL_OPTIONS_INIT;
  options.device = device;
  options.grid_k = k;
  options.grid_s = s;
  options.block = pl_min(pl_ceil_div(p->block, k), PL_MAX_BLOCK / k) * k;
  options.threads = 1;
  options.seed = p->seed;
  options.checkpoint = p->checkpoint;
  options.check_iterations = p->check_iterations;
  options.progress = reached_limit;
  options.user = &(uint64_t){p->max_iterations};
  bool runs = (size_t)test_rank() < k * s;
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, runs, 0, &comm);
  outcome o = runs ? run_on(comm, p, &options) : (outcome){0};
  MPI_Comm_free(&comm);
  return share(o, runs);
}

static void check_kernel_form(table x, mpz_srcptr prime) {
  for (size_t j = 0; j < x.cols; j++) {
    size_t i = 0;
    while (i + 1 < x.rows && !mpz_sgn(cell(x, i, j))) i++;
    assert_int_equal(mpz_cmp_ui(cell(x, i, j), 1), 0);
  }
  assert_int_equal(table_rank(x, prime), x.cols);
}

static void check_result(const problem *p, const char *text) {
  mpz_t prime;
  mpz_init_set_str(prime, p->prime, 10);
  table a = table_parse(p->matrix), x = table_parse(text), found = table_product(a, p->left, x);
  table b = p->rhs ? table_parse(p->rhs) : table_zero(found.rows, found.cols);
  assert_int_equal(found.rows * found.cols, b.rows * b.cols);
  for (size_t i = 0; i < x.rows * x.cols; i++) assert_true(mpz_cmp(x.entries[i], prime) < 0);
  for (size_t i = 0; i < b.rows * b.cols; i++)
    assert_true(mpz_congruent_p(found.entries[i], b.entries[i], prime));
  if (!p->rhs) check_kernel_form(x, prime);
  table_free(a), table_free(x), table_free(found), table_free(b);
  mpz_clear(prime);
}

static void compare(const outcome *o, const outcome *first, bool may_retry) {
  assert_int_equal(o->statistics.rollbacks, 0);
  if (!may_retry) assert_int_equal(o->statistics.attempts, 1);
  if (o->statistics.attempts == 1 && first->statistics.attempts == 1)
    assert_string_equal(o->text, first->text);
  assert_int_equal(o->status, first->status);
  assert_int_equal(o->vectors, first->vectors);
}

problem prepare_problem(problem p) {
  if (!p.prime) p.prime = LARGE_PRIME;
  if (!p.count) p.count = 1;
  if (!p.seed) p.seed = test_seed();
  table a = table_parse(p.matrix);
  test_file("a.mtx", table_market(a));
  table_free(a);
  if (p.rhs) {
    char *lines = test_format("%s", p.rhs);
    for (char *end = lines; (end = strchr(end, ';'));) *end = '\n';
    test_file("b.txt", lines);
  }
  return p;
}

pl_device_choice last_device(void) {
  const char *why;
  return pl_gpu_count(&why) ? PL_USE_GPU : PL_USE_CPU;
}

const char *shared_path(void) {
  static int count;
  char path[256];
  snprintf(path, sizeof path, "%s-%d", test_path("shared"), count++);
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
  return test_format("%s", path);
}

/* One grid checks its state at every iteration, and must never find a fault. */
outcome run_everywhere(problem p) {
  p = prepare_problem(p);
  outcome first = {0};
  for (int gpu = 0; gpu <= (last_device() == PL_USE_GPU); gpu++) {
    for (size_t g = 0; g < PL_LENGTH(grids); g++) {
      p.check_iterations = g == 1;
      outcome o = run_on_grid(&p, grids[g][0], grids[g][1], gpu ? PL_USE_GPU : PL_USE_CPU);
      if (!g && !gpu) first = o;
      compare(&o, &first, p.may_retry);
      if (!o.status && (p.may_retry || (!g && !gpu))) check_result(&p, o.text);
    }
  }
  return first;
}

const char *random_matrix(size_t rows, size_t cols, size_t rank, size_t sparsity, uint64_t key) {
  pl_stream random = {.key = pl_random(test_seed(), key)};
  table t = table_zero(rows, cols);
  for (size_t i = 0; i < rows; i++) {
    size_t a = pl_stream_next(&random) % pl_max(i, 1), b = pl_stream_next(&random) % pl_max(i, 1);
    for (size_t j = 0; j < cols; j++) {
      if (i >= rank)
        mpz_add(cell(t, i, j), cell(t, a, j), cell(t, b, j));
      else if (pl_stream_next(&random) % sparsity == 0)
        mpz_set_si(cell(t, i, j), (long)(pl_stream_next(&random) % 19) - 9);
    }
  }
  const char *text = table_text(t);
  table_free(t);
  return text;
}

const char *identity_matrix(size_t n) {
  table t = table_zero(n, n);
  for (size_t i = 0; i < n; i++) mpz_set_ui(cell(t, i, i), 1);
  const char *text = table_text(t);
  table_free(t);
  return text;
}

const char *consistent_rhs(const char *matrix, bool left, size_t count, uint64_t key) {
  table a = table_parse(matrix);
  size_t unknowns = left ? a.rows : a.cols;
  table x = table_parse(random_matrix(unknowns, count, unknowns, 1, key)),
        b = table_product(a, left, x);
  const char *text = table_text(b);
  table_free(a), table_free(x), table_free(b);
  return text;
}

size_t rank_of(const char *matrix, const char *prime) {
  mpz_t p;
  mpz_init_set_str(p, prime, 10);
  table t = table_parse(matrix);
  size_t rank = table_rank(t, p);
  table_free(t);
  mpz_clear(p);
  return rank;
}

/* Open MPI leaks as it starts and as it ends, so leaks are looked for in between. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAKS(action) __lsan_##action()
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
  return "leak:libpmix";
}
#else
#define LEAKS(action)
#endif

int run_mpi_tests(const struct CMUnitTest *tests, size_t count) {
  int provided, ranks;
  LEAKS(disable);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  LEAKS(enable);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int failed = ranks != 4 || (test_rank() && !freopen("/dev/null", "w", stdout));
  if (ranks != 4) puts("not ok - this test needs mpirun -np 4");
  if (!failed) failed = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
  LEAKS(do_leak_check);
  MPI_Finalize();
  return failed;
}
