/* Runs one problem on every grid and device. For tests that run under mpirun on 4 ranks.
 *
 * Assertions are made on what all ranks have been told, so they fail together and none is stranded.
 * Each rank writes its own copy of the input. */
#ifndef PL_TESTS_SOLVER_H
#define PL_TESTS_SOLVER_H

#include "planczos/planczos.h"
#include "tests/support/support.h"

#define LARGE_PRIME "170141183460469231731687303715884105757" /* 2^127 + 29, which is 1 mod 4 */

/* Matrices and vectors are written as rows between semicolons: "1 2; 3 4". */
typedef struct {
  const char *matrix, *rhs; /* no rhs asks for the kernel */
  const char *prime;        /* in decimal; LARGE_PRIME by default */
  size_t count;             /* 1 by default */
  size_t block;             /* rounded up to a multiple of the grid's k */
  uint64_t seed;
  bool left;
  bool may_retry; /* after which grids need not agree on the bytes */
  const char *checkpoint;
  uint64_t max_iterations, check_iterations;
} problem;

typedef struct {
  pl_status status;
  size_t vectors;
  const char *text; /* the result, in the same notation; or the message */
  pl_statistics statistics;
} outcome;

/* Asserts that all grids and devices give the same outcome, and that a result is right by the
 * test's own arithmetic. Returns that of a single CPU rank. */
outcome run_everywhere(problem p);

/* The same in two steps, for a single grid: writing the files, and a run on them. */
problem prepare_problem(problem p);
outcome run_on_grid(const problem *p, size_t k, size_t s, pl_device_choice device);

/* The last of the devices that this machine has; PL_USE_CPU is the first. */
pl_device_choice last_device(void);

/* A path that is the same on every rank, and new. */
const char *shared_path(void);

/* Rows of random entries from −9 to 9, one in `sparsity` of them drawn, with a rank of at most
 * `rank`: every later row is the sum of two earlier ones. */
const char *random_matrix(size_t rows, size_t cols, size_t rank, size_t sparsity, uint64_t key);

const char *identity_matrix(size_t n);

/* Right-hand sides M·X (or with `left`, Mᵀ·X) for a random X. */
const char *consistent_rhs(const char *matrix, bool left, size_t count, uint64_t key);

/* The rank mod the prime, by plain elimination. */
size_t rank_of(const char *matrix, const char *prime);

/* Starts and ends MPI around the tests; only rank 0 prints. */
int run_mpi_tests(const struct CMUnitTest *tests, size_t count);
int test_rank(void);

#endif
