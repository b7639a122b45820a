/* The public calls that no command makes: the caller's own rows and vectors, and cancelling. */
#include <string.h>

#include "base/random.h"
#include "tests/support/solver.h"

enum { ROWS = 60, COLS = 59, DENSE = 2, WEIGHT = 7, WORDS = 3 };

/* [A|S] has one more column than rows. Rank 1 has no rows, and the last has wide values. */
static size_t start[ROWS + 1];
static uint32_t indices[ROWS * WEIGHT];
static int64_t values[ROWS * WEIGHT];
static uint64_t wide[ROWS * WEIGHT][WORDS], dense[ROWS * DENSE][WORDS];

static pl_rows draw_rows(void) {
  static const size_t cuts[] = {0, 11, 11, 40, ROWS};
  pl_stream random = {.key = test_seed()};
  for (size_t k = 0; k < ROWS * WEIGHT; k++) {
    start[k / WEIGHT + 1] = k + 1;
    indices[k] = (uint32_t)(k % WEIGHT ? pl_stream_next(&random) % COLS : k / WEIGHT % COLS);
    values[k] = k == 3 ? INT64_MIN : (int64_t)pl_stream_next(&random) >> (k % 2 ? 60 : 0) | 1;
    for (size_t w = 0; w < WORDS; w++)
      wide[k][w] = pl_stream_next(&random), dense[k % (ROWS * DENSE)][w] = pl_stream_next(&random);
  }
  size_t first = cuts[test_rank()];
  bool last = test_rank() == 3;
  return (pl_rows){cuts[test_rank() + 1] - first,
                   COLS,
                   DENSE,
                   start + first,
                   indices,
                   last ? NULL : values,
                   last ? *wide : NULL,
                   dense[first * DENSE],
                   WORDS};
}

static const char *write_same_matrix(void) {
  const char *path = test_path("a.sms");
  FILE *file = fopen(path, "w");
  mpz_t view;
  fprintf(file, "%d %d M\n", ROWS, COLS + DENSE);
  for (size_t k = 0; k < ROWS * WEIGHT; k++)
    gmp_fprintf(file, "%zu %u %s\n", k / WEIGHT + 1, indices[k] + 1,
                k < 40 * WEIGHT ? test_format("%ld", values[k])
                                : test_format("%Zd", mpz_roinit_n(view, wide[k], WORDS)));
  for (size_t k = 0; k < ROWS * DENSE; k++)
    gmp_fprintf(file, "%zu %zu %Zd\n", k / DENSE + 1, COLS + k % DENSE + 1,
                mpz_roinit_n(view, dense[k], WORDS));
  fputs("0 0 0\n", file);
  fclose(file);
  return path;
}

static pl_context *open_context(size_t k, pl_device_choice device, bool (*cancel)(void *),
                                void *user) {
  pl_options options = PL_OPTIONS_INIT;
  options.grid_k = k, options.grid_s = 4 / k;
  options.device = device;
  options.threads = 1;
  options.cancel = cancel;
  options.user = user;
  pl_context *context;
  assert_int_equal(pl_context_create(&context, MPI_COMM_WORLD, &options), PL_OK);
  return context;
}

static void assert_same_kernel(pl_system *ours, pl_system *file) {
  pl_vectors *x, *y;
  assert_int_equal(pl_kernel(ours, &x, 1), PL_OK);
  assert_int_equal(pl_kernel(file, &y, 1), PL_OK);
  for (size_t i = 0; i < COLS + DENSE; i++) {
    uint64_t a[PL_ELEMENT_WORDS], b[PL_ELEMENT_WORDS];
    pl_vectors_get(x, a, i, 0), pl_vectors_get(y, b, i, 0);
    assert_memory_equal(a, b, sizeof a);
  }
  pl_vectors_free(x), pl_vectors_free(y);
}

/* From the left there is one equation too many, so only the zero right-hand side has a solution. */
static void assert_refuted(pl_system *ours, pl_system *file) {
  pl_vectors *b, *x, *u;
  assert_int_equal(pl_vectors_create(ours, &b, 3, PL_RIGHT_HAND_SIDES), PL_OK);
  for (size_t i = 0; i < COLS + DENSE; i++) {
    pl_vectors_set(b, i, 0, wide[i], WORDS);
    pl_vectors_set_int(b, i, 2, values[i]);
  }
  assert_int_equal(pl_solve_or_refute(ours, &x, &u, b), PL_NO_ANSWER);
  assert_null(x);
  assert_int_equal(pl_vectors_count(u), 1);
  bool refuted[3];
  assert_int_equal(pl_verify_certificate(file, refuted, u, b), PL_OK);
  assert_true(refuted[0] && !refuted[1] && refuted[2]);
  pl_vectors_set_int(u, 5, 0, 12345);
  assert_int_equal(pl_verify_certificate(ours, refuted, u, b), PL_WRONG);
  pl_vectors_free(b), pl_vectors_free(u);
}

TEST(the_callers_rows_give_what_a_file_of_them_gives) {
  pl_rows own = draw_rows();
  const char *path = write_same_matrix();
  for (pl_device_choice device = PL_USE_CPU; device <= last_device(); device++)
    for (size_t k = 1; k <= 4; k *= 2) {
      pl_context *context = open_context(k, device, NULL, NULL);
      for (pl_side side = PL_RIGHT; side <= PL_LEFT; side++) {
        pl_system *ours, *file;
        assert_int_equal(pl_system_create(context, &ours, &own, LARGE_PRIME, side), PL_OK);
        assert_int_equal(pl_system_open(context, &file, path, NULL, LARGE_PRIME, side), PL_OK);
        (side == PL_RIGHT ? assert_same_kernel : assert_refuted)(ours, file);
        pl_system_free(ours), pl_system_free(file);
      }
      pl_context_free(context);
    }
}

static void assert_refused(pl_context *context, pl_status status, const char *text) {
  assert_int_equal(status, PL_BAD_INPUT);
  if (!strstr(pl_context_message(context), text)) fail_msg("%s", pl_context_message(context));
}

TEST(one_ranks_mistake_is_told_to_all) {
  pl_context *context = open_context(2, PL_USE_CPU, NULL, NULL);
  pl_system *system;
  pl_rows own = draw_rows(), bad = own;
  assert_refused(context, pl_system_create(context, &system, &own, NULL, PL_RIGHT), "no prime");
  assert_refused(context,
                 pl_system_create(context, &system, &own, test_rank() ? "7" : "5", PL_RIGHT),
                 "not the one that rank 0");
  bad.columns += test_rank() == 2;
  assert_refused(context, pl_system_create(context, &system, &bad, "7", PL_RIGHT),
                 "as many columns");
  indices[20 * WEIGHT] = COLS;
  assert_refused(context, pl_system_create(context, &system, &own, "7", PL_RIGHT),
                 "out of range for 59 columns (on rank 2)");
  assert_null(system);

  own = draw_rows();
  pl_vectors *b, *x;
  assert_int_equal(pl_system_create(context, &system, &own, "7", PL_RIGHT), PL_OK);
  assert_int_equal(pl_vectors_create(system, &b, 1, PL_RIGHT_HAND_SIDES), PL_OK);
  pl_vectors_set_int(b, 0, 0, test_rank());
  assert_refused(context, pl_solve(system, &x, b), "not those that rank 0 has");
  pl_vectors_free(b);
  pl_system_free(system);
  pl_context_free(context);
  assert_int_equal(pl_context_create(&context, MPI_COMM_NULL, NULL), PL_BAD_INPUT);
}

static bool count_down(void *left) { return test_rank() == 3 && !(*(size_t *)left)--; }

TEST(one_rank_cancels_for_all) {
  for (size_t asked = 0; asked <= 3; asked += 3) {
    pl_context *context = open_context(2, PL_USE_CPU, count_down, &(size_t){asked});
    pl_rows own = draw_rows();
    pl_system *system;
    pl_vectors *x;
    assert_int_equal(pl_system_create(context, &system, &own, LARGE_PRIME, PL_RIGHT), PL_OK);
    assert_int_equal(pl_kernel(system, &x, 1), PL_STOPPED);
    assert_int_equal(pl_context_statistics(context)->iterations, asked);
    pl_system_free(system);
    pl_context_free(context);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {CASE(the_callers_rows_give_what_a_file_of_them_gives),
                                     CASE(one_ranks_mistake_is_told_to_all),
                                     CASE(one_rank_cancels_for_all)};
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
