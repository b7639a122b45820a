/* One rank goes wrong; all must end with its status, and none may hang or give a wrong answer. */
#include <errno.h>
#include <string.h>

#include "lanczos/context.h"
#include "tests/support/solver.h"

/* The link wraps posix_memalign, through which every pool and scratch allocation goes. */
static long allocations_left = -1;
int real_posix_memalign(void **out, size_t alignment,
                        size_t bytes) __asm__("__real_posix_memalign");
int wrap_posix_memalign(void **out, size_t alignment,
                        size_t bytes) __asm__("__wrap_posix_memalign");
int wrap_posix_memalign(void **out, size_t alignment, size_t bytes) {
  return allocations_left-- == 0 ? ENOMEM : real_posix_memalign(out, alignment, bytes);
}

typedef struct {
  pl_context *context;
  pl_system *system;
  pl_vectors *b, *x;
} job;

static pl_status open_job(job *j, const char *matrix,
                          bool (*progress)(void *, const pl_statistics *)) {
  pl_options options = PL_OPTIONS_INIT;
  options.device = PL_USE_CPU;
  options.grid_k = options.grid_s = 2;
  options.block = 2;
  options.threads = 1;
  options.progress = progress;
  *j = (job){0};
  assert_int_equal(pl_context_create(&j->context, MPI_COMM_WORLD, &options), PL_OK);
  return pl_system_open(j->context, &j->system, test_file("a.sms", matrix), NULL, LARGE_PRIME,
                        PL_RIGHT);
}

static void close_job(job *j) {
  pl_vectors_free(j->x);
  pl_vectors_free(j->b);
  pl_system_free(j->system);
  pl_context_free(j->context);
}

static void assert_all_ended(job *j, pl_status found, pl_status expected, const char *text) {
  const char *message = test_format("%s", pl_context_message(j->context));
  bool good = found == expected && strstr(message, text) && !j->x;
  close_job(j);
  MPI_Allreduce(MPI_IN_PLACE, &good, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
  if (!good) fail_msg("status %d: %s", found, message);
}

/* Rank 5 with 6 unknowns and 6 equations; the last row is empty. */
static const char singular[] = "6 6 M\n1 1 2\n1 6 1\n2 2 3\n2 1 1\n3 3 5\n3 2 1\n4 4 7\n4 6 "
                               "99999999999\n5 5 1\n5 1 4\n0 0 0\n";

static pl_status run_task(job *j, const char *rhs) {
  if (!rhs) return pl_kernel(j->system, &j->x, 3);
  return pl_vectors_read(j->system, &j->b, rhs, PL_RIGHT_HAND_SIDES)
             ? j->context->err.status
             : pl_solve(j->system, &j->x, j->b);
}

/* A kernel that asks for too many vectors, a solvable system and an inconsistent one. */
TEST(any_allocation_may_fail_on_any_rank) {
  const char *tasks[] = {NULL, test_file("good", "1 0 2\n2 0 1\n3 1 1\n4 0 0\n5 5 5\n0 0 0\n"),
                         test_file("bad", "1\n2\n3\n4\n5\n6\n")};
  for (int task = 0; task < 3; task++) {
    long n = 0;
    for (bool struck = true; struck; n++) {
      job j;
      assert_int_equal(open_job(&j, singular, NULL), PL_OK);
      int victim = (int)(n % 4);
      allocations_left = test_rank() == victim ? n / 2 : -1;
      pl_status status = run_task(&j, tasks[task]);
      struck = allocations_left < 0;
      allocations_left = -1;
      MPI_Bcast(&struck, 1, MPI_C_BOOL, victim, MPI_COMM_WORLD);
      if (struck) {
        assert_all_ended(&j, status, PL_FAILED, "out of memory");
      } else {
        assert_int_equal(status, task == 2 ? PL_NO_ANSWER : PL_OK);
        close_job(&j);
      }
    }
    assert_true(n > 100);
  }
}

TEST(a_file_that_is_bad_on_one_rank) {
  job j;
  open_job(&j, test_rank() == 3 ? "6 6 M\n7 1 1\n0 0 0\n" : singular, NULL);
  assert_all_ended(&j, pl_kernel(j.system, &j.x, 1), PL_BAD_INPUT,
                   "out of range (0 to 6) (on rank 3)");
  open_job(&j, test_rank() % 2 ? "6 6 M\n1 1 1\n0 0 0\n" : singular, NULL);
  assert_all_ended(&j, pl_kernel(j.system, &j.x, 1), PL_BAD_INPUT, "not those that rank 0 found");
  pl_status status = open_job(&j, test_rank() == 1 ? "7 6 M\n0 0 0\n" : singular, NULL);
  assert_all_ended(&j, status, PL_BAD_INPUT, "not the one that rank 0 found (on rank 1)");
}

static bool stop_on_rank_2(void *user, const pl_statistics *statistics) {
  (void)user, (void)statistics;
  return test_rank() == 2;
}

TEST(one_rank_stops_all_at_the_same_iteration) {
  job j;
  open_job(&j, singular, stop_on_rank_2);
  assert_all_ended(&j, pl_kernel(j.system, &j.x, 1), PL_STOPPED, "stopped after 1 iteration");
}

static pl_backend faulty;
static int calls;

static void failing_mul(pl_device *device, const pl_field *f, pl_product *product,
                        pl_direction direction, pl_block out, pl_block in, const uint32_t *diagonal,
                        pl_range preset) {
  if (++calls == 18) pl_fail(device->err, PL_FAILED, "the device fell off the bus");
  pl_sparse_mul_cpu(device, f, product, direction, out, in, diagonal, preset);
}

/* Loads another, regular matrix in place of the input's. */
static pl_product *wrong_layout(pl_pool *pool, const pl_field *f, const pl_strip *strip,
                                size_t width) {
  pl_entry entries[16];
  pl_strip changed = *strip;
  changed.small.items = memcpy(entries, strip->small.items, strip->small.count * sizeof *entries);
  if (test_rank() >= 2)
    entries[changed.small.count++] = (pl_entry){(uint32_t)strip->rows - 1, 5, 1};
  return pl_sparse_layout_cpu(pool, f, &changed, width);
}

static void open_faulty(job *j, bool here) {
  open_job(j, singular, NULL);
  faulty = *j->context->backend;
  if (here) j->context->backend = &faulty;
  calls = 0;
}

TEST(a_device_error_in_the_middle_of_a_run) {
  job j;
  open_faulty(&j, test_rank() == 1);
  faulty.mul = failing_mul;
  assert_all_ended(&j, pl_kernel(j.system, &j.x, 1), PL_FAILED, "fell off the bus (on rank 1)");
}

TEST(a_wrong_matrix_on_the_device_is_no_evidence_of_a_zero_kernel) {
  job j;
  open_faulty(&j, true);
  faulty.layout = wrong_layout;
  assert_all_ended(&j, pl_kernel(j.system, &j.x, 1), PL_FAILED, "a product differs from GMP's");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(any_allocation_may_fail_on_any_rank),
      CASE(a_file_that_is_bad_on_one_rank),
      CASE(one_rank_stops_all_at_the_same_iteration),
      CASE(a_device_error_in_the_middle_of_a_run),
      CASE(a_wrong_matrix_on_the_device_is_no_evidence_of_a_zero_kernel),
  };
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
