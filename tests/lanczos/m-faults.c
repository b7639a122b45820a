/* A bit flips on one rank. One rollback must follow, and then the bytes of an undisturbed run.
 * A second rollback would mean that a damaged state had been kept as good. */
#include <string.h>

#include "lanczos/run.h"
#include "tests/support/solver.h"

/* The link sends the library's calls of these functions to the wrappers. */
#define WRAP(type, name, ...)                                \
  type real_##name(__VA_ARGS__) __asm__("__real_pl_" #name); \
  type wrap_##name(__VA_ARGS__) __asm__("__wrap_pl_" #name); \
  type wrap_##name(__VA_ARGS__)

typedef enum {
  /* As a step is planned: before, during and after. */
  IN_V,
  IN_BV,
  IN_Q,
  IN_X,
  IN_R,
  IN_T,
  IN_U,
  IN_EXTRA_V,
  IN_INVERSE,
  IN_NEXT,
  IN_GAIN,
  IN_FACTOR,
  IN_LEAD_V,
  IN_LEAD_Q,
  IN_SELECTION,
  IN_DIAGONAL,
  /* In the iteration after that step. */
  IN_PRODUCT,
  IN_MATRIX,
  IN_EXCHANGE,
  IN_SUM,
  COMMON_FAULTS,
  IN_CARRY,
  IN_FLAG,
  IN_FIRST_PRODUCT,
  IN_ANSWER,
  NO_FAULT
} fault;

enum { VICTIM = 1, CHECK_EVERY = 3, ROWS = 48, WIDTH = 2 };

static struct {
  fault kind;
  uint64_t at;     /* the iteration */
  int times;       /* that it has yet to strike */
  bool due;        /* the run has reached that iteration */
  bool matrix_bad; /* until the next load */
} plot = {.kind = NO_FAULT};

static bool strikes(fault kind) {
  if (test_rank() != VICTIM || plot.kind != kind || !plot.due || !plot.times) return false;
  plot.times--;
  plot.due = false;
  return true;
}

static void flip(pl_device *device, void *word) {
  uint32_t value = 0;
  pl_device_copy(device, &value, word, sizeof value);
  pl_device_wait(device);
  value ^= 2;
  pl_device_copy(device, word, &value, sizeof value);
  pl_device_wait(device);
}

WRAP(size_t, step_plan, pl_step *step) {
  pl_run *run = (pl_run *)((char *)step - offsetof(pl_run, step));
  void *before[NO_FAULT + 1] = {[IN_V] = run->window.v.data,
                                [IN_BV] = run->window.bv.data,
                                [IN_Q] = run->window.q.data,
                                [IN_X] = run->x.data,
                                [IN_R] = run->extra.data,
                                [IN_DIAGONAL] = (void *)run->op->d2,
                                [IN_T] = step->t.data,
                                [IN_U] = step->u.data,
                                [IN_EXTRA_V] = step->extra_v.data};
  plot.due = run->iterations == plot.at;
  if (before[plot.kind] && strikes(plot.kind)) flip(&run->context->device, before[plot.kind]);
  size_t rank = real_step_plan(step);

  void *after[NO_FAULT + 1] = {[IN_NEXT] = step->coefficients.next.data,
                               [IN_GAIN] = step->coefficients.gain.data,
                               [IN_FACTOR] = step->factor.data,
                               [IN_LEAD_V] = step->lead.v.data,
                               [IN_LEAD_Q] = step->lead.q.data};
  if (after[plot.kind] && strikes(plot.kind)) flip(step->host, after[plot.kind]);
  if (strikes(IN_SELECTION)) step->ever_selected[0] = false;
  if (plot.kind == IN_CARRY) plot.due = rank < step->width;
  if (strikes(IN_CARRY)) flip(step->host, step->coefficients.carry.data);
  plot.matrix_bad |= strikes(IN_MATRIX);
  return rank;
}

WRAP(bool, lu_invert, const pl_lu *lu, pl_block out) {
  bool regular = real_lu_invert(lu, out);
  if (strikes(IN_INVERSE)) *out.data ^= 2;
  return regular;
}

WRAP(pl_status, strip_load, pl_strip *strip, pl_device *host, const pl_field *f, const pl_matrix *m,
     size_t first_row, size_t rows, bool dense_apart) {
  plot.matrix_bad = false;
  return real_strip_load(strip, host, f, m, first_row, rows, dense_apart);
}

/* The operator's own calls are out of the link's reach, so products are struck in the back end. */
static pl_backend faulty;
static const pl_backend *sound;

static void faulty_mul(pl_device *device, const pl_field *f, pl_product *product,
                       pl_direction direction, pl_block out, pl_block in, const uint32_t *diagonal,
                       pl_range preset) {
  sound->mul(device, f, product, direction, out, in, diagonal, preset);
  if (plot.kind == IN_FIRST_PRODUCT) plot.due = true;
  if (strikes(IN_PRODUCT) || strikes(IN_FIRST_PRODUCT)) flip(device, out.data);
  /* As if the first line had one more entry. */
  if (plot.matrix_bad)
    sound->sum(device, f, (pl_block){out.data, 1, out.cols, out.words}, pl_block_rows(in, 0, 2));
}

WRAP(pl_status, context_create, pl_context **out, MPI_Comm comm, const pl_options *options) {
  pl_status status = real_context_create(out, comm, options);
  faulty = *(sound = (*out)->backend);
  faulty.mul = faulty_mul;
  (*out)->backend = &faulty;
  return status;
}

WRAP(pl_status, operator_lift, const pl_operator *op, pl_pool *pool, pl_block *out,
     pl_block share) {
  if (plot.kind == IN_ANSWER) plot.due = true;
  if (strikes(IN_ANSWER)) *share.data ^= 2;
  return real_operator_lift(op, pool, out, share);
}

/* Messages are struck through MPI's profiling interface. */
static char *arriving;

int MPI_Irecv(void *to, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
  arriving = to;
  return PMPI_Irecv(to, count, type, from, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) {
  int result = PMPI_Waitall(count, requests, statuses);
  if (count && strikes(IN_EXCHANGE)) *arriving ^= 2;
  return result;
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  int result = PMPI_Allreduce(from, to, count, type, op, comm);
  if (type == MPI_INT64_T && strikes(IN_SUM))
    ((int64_t *)to)[pl_grid_sum_slots((pl_block){0})] ^= 2;
  if (type == MPI_INT64_T && strikes(IN_FLAG)) ((int64_t *)to)[plot.at] ^= 2;
  return result;
}

static outcome run_struck(const problem *p, pl_device_choice device, fault kind, uint64_t at,
                          int times) {
  plot.kind = kind, plot.at = at, plot.times = times, plot.due = false;
  outcome o = run_on_grid(p, 2, 2, device);
  MPI_Bcast(&plot.times, 1, MPI_INT, VICTIM, MPI_COMM_WORLD);
  plot.kind = NO_FAULT;
  return o;
}

static void assert_recovers(const problem *p, pl_device_choice device, const char *expected,
                            fault kind, uint64_t at, uint64_t rollbacks) {
  outcome o = run_struck(p, device, kind, at, 1);
  if (plot.times || o.status || o.statistics.attempts != 1 || o.statistics.rollbacks != rollbacks ||
      strcmp(o.text, expected) != 0)
    fail_msg("fault %d at %d: %d not struck, %d rollbacks, %.200s", kind, (int)at, plot.times,
             (int)o.statistics.rollbacks, o.text);
}

/* More right-hand sides than the block is wide, so that every small matrix is in use. */
static problem three_solves(void) {
  const char *matrix = random_matrix(ROWS, ROWS, ROWS, 2, 0);
  return prepare_problem((problem){matrix, consistent_rhs(matrix, false, 3, 1), .block = WIDTH,
                                   .check_iterations = CHECK_EVERY});
}

/* The iterations take every place between two checks, in both halves of the run. */
TEST(every_fault_is_caught_wherever_it_strikes) {
  problem p = three_solves();
  const char *expected = run_on_grid(&p, 1, 1, PL_USE_CPU).text;
  const uint64_t iterations[] = {3, 4, 5, 18, 19, 20};
  for (fault kind = 0; kind < COMMON_FAULTS; kind++) {
    for (size_t i = 0; i < PL_LENGTH(iterations); i++)
      assert_recovers(&p, PL_USE_CPU, expected, kind, iterations[i], 1);
    assert_recovers(&p, last_device(), expected, kind, 6 + kind % 10, 1);
  }
}

TEST(every_fault_is_caught_right_after_a_resume) {
  problem p = three_solves();
  const char *expected = run_on_grid(&p, 1, 1, PL_USE_CPU).text;
  for (fault kind = 0; kind < COMMON_FAULTS; kind++) {
    p.checkpoint = shared_path();
    p.max_iterations = 13;
    assert_int_equal(run_on_grid(&p, 1, 3, PL_USE_CPU).status, PL_STOPPED);
    p.max_iterations = 0;
    assert_recovers(&p, PL_USE_CPU, expected, kind, 13, 1);
  }
}

TEST(a_kernel_is_safe_with_no_check_before_its_end) {
  problem p = prepare_problem((problem){random_matrix(ROWS, ROWS + 2, ROWS, 2, 2), .count = 2,
                                        .block = WIDTH, .check_iterations = UINT64_MAX});
  const char *expected = run_on_grid(&p, 1, 1, PL_USE_CPU).text;
  const fault kinds[] = {IN_V, IN_X, IN_MATRIX, IN_FIRST_PRODUCT, IN_ANSWER};
  for (size_t i = 0; i < PL_LENGTH(kinds); i++)
    assert_recovers(&p, PL_USE_CPU, expected, kinds[i], 9, 1);
  /* This one makes a rank miss the end, which the others see. */
  assert_recovers(&p, PL_USE_CPU, expected, IN_SUM, ROWS / WIDTH - 1, 1);
}

TEST(a_damaged_flag_is_outvoted) {
  problem p = three_solves();
  const char *expected = run_on_grid(&p, 1, 1, PL_USE_CPU).text;
  for (size_t slot = 0; slot < pl_grid_sum_slots((pl_block){0}); slot++)
    assert_recovers(&p, PL_USE_CPU, expected, IN_FLAG, slot, 0);
}

TEST(a_fault_in_the_third_term_is_caught) {
  problem p = prepare_problem((problem){random_matrix(160, 160, 158, 12, 30), .prime = "101",
                                        .block = 6, .check_iterations = 1});
  for (p.seed = 1; p.seed < 100; p.seed++) {
    outcome o = run_on_grid(&p, 1, 1, PL_USE_CPU);
    if (o.statistics.attempts > 1 || o.statistics.passes > 1 ||
        o.statistics.deficient_iterations < 2)
      continue;
    assert_recovers(&p, PL_USE_CPU, o.text, IN_CARRY, 0, 1);
    return;
  }
  fail_msg("no run lost rank before its last step");
}

TEST(rollbacks_are_bounded) {
  problem p = three_solves();
  assert_int_equal(run_struck(&p, PL_USE_CPU, IN_V, 4, 6).status, PL_OK);
  outcome o = run_struck(&p, PL_USE_CPU, IN_V, 4, 7);
  assert_int_equal(o.status, PL_FAILED);
  assert_non_null(
      strstr(o.text, "gave up after 6 rollbacks in a row: a check failed at iteration"));
}

/* The good state is itself in memory that can flip. */
WRAP(pl_status, guard_roll_back, pl_guard *guard) {
  if (plot.at == 17 && test_rank() == VICTIM && plot.kind == IN_X && !guard->strikes)
    *guard->good.block[PL_Q].data ^= 2;
  return real_guard_roll_back(guard);
}

TEST(a_damaged_good_state_gives_way_to_the_checkpoint_or_the_start) {
  problem p = three_solves();
  const char *expected = run_on_grid(&p, 1, 1, PL_USE_CPU).text;
  assert_recovers(&p, PL_USE_CPU, expected, IN_X, 17, 3);
  p.checkpoint = shared_path();
  p.max_iterations = 5;
  run_on_grid(&p, 1, 1, PL_USE_CPU);
  p.max_iterations = 0;
  assert_recovers(&p, PL_USE_CPU, expected, IN_X, 17, 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      CASE(every_fault_is_caught_wherever_it_strikes),
      CASE(every_fault_is_caught_right_after_a_resume),
      CASE(a_kernel_is_safe_with_no_check_before_its_end),
      CASE(a_damaged_flag_is_outvoted),
      CASE(a_fault_in_the_third_term_is_caught),
      CASE(rollbacks_are_bounded),
      CASE(a_damaged_good_state_gives_way_to_the_checkpoint_or_the_start),
  };
  return run_mpi_tests(tests, PL_LENGTH(tests));
}
