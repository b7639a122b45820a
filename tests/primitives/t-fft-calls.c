/* The public calls: what they refuse, lack of memory, ordinary arrays, and teams. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/selftest/primitives/fft_reference.h"
#include "primitives/fft/plan.h"
#include "tests/support/support.h"

static bool on_gpu;
static pl_queue *queue, *cpu;

static pl_queue *new_queue(void) {
  pl_queue *q;
  assert_int_equal(on_gpu ? pl_queue_create_gpu(&q, 0, NULL) : pl_queue_create_cpu(&q, 1), PL_OK);
  return q;
}

static int begin(void **state) {
  queue = new_queue();
  return test_begin(state) || pl_queue_create_cpu(&cpu, 2);
}

static int end(void **state) {
  pl_queue_free(queue);
  pl_queue_free(cpu);
  return test_end(state);
}

static void assert_refused(pl_status found, pl_status status, const char *text) {
  assert_int_equal(found, status);
  if (!strstr(pl_queue_message(queue), text))
    fail_msg("'%s' lacks '%s'", pl_queue_message(queue), text);
}

static pl_fft *plan_for(pl_fft_spec spec) {
  pl_fft *plan;
  assert_int_equal(pl_fft_create(&plan, queue, &spec), PL_OK);
  return plan;
}

TEST(a_small_transform_has_the_stated_signs_order_and_scale) {
  _Alignas(16) double signal[2][3] = {{1, 2, 0}, {0, 0, 0}}, back[2][3], spectrum[2][3][2];
  const double row[3][2] = {{3, 0}, {1, -2}, {-1, 0}};
  pl_fft *plan = plan_for((pl_fft_spec){2, {2, 4}, {0, 3}, 1, PL_FFT_DOUBLE, .real = true});
  assert_int_equal(pl_fft_signal_bytes(plan), sizeof signal);
  assert_int_equal(pl_fft_spectrum_bytes(plan), sizeof spectrum);
  assert_int_equal(pl_fft_forward_host(plan, spectrum, signal), PL_OK);
  assert_int_equal(pl_fft_inverse_host(plan, back, spectrum), PL_OK);
  for (size_t i = 0; i < 2; i++)
    assert_true(fft_distance(PL_FFT_DOUBLE, spectrum[i], row, 1, sizeof row) < 1e-15);
  assert_true(fft_distance(PL_FFT_DOUBLE, back, signal, 8, sizeof back) < 1e-15);
  pl_fft_free(plan);
}

TEST(the_reference_notices_one_wrong_entry) {
  pl_fft_spec spec = {2, {6, 10}, .batch = 2};
  pl_fft *plan = plan_for(spec);
  size_t bytes = pl_fft_signal_bytes(plan);
  float *signal = fft_random(&test_pool, spec.precision, bytes, test_seed()),
        *spectrum = pl_alloc(&test_pool, PL_HOST, bytes, 1);
  fft_reference exact = fft_reference_of(&test_pool, &spec, false, signal, 1 << 20, 0);
  for (size_t i = 0; i < bytes / sizeof *spectrum; i += 17) {
    assert_int_equal(pl_fft_forward_host(plan, spectrum, signal), PL_OK);
    assert_true(fft_error(&exact, spectrum) <= fft_tolerance(&spec));
    spectrum[i] += 1e-4F;
    assert_false(fft_error(&exact, spectrum) <= fft_tolerance(&spec));
  }
  pl_fft_free(plan);
}

TEST(a_bad_spec_is_refused_with_its_cause) {
  static const struct {
    pl_fft_spec spec;
    const char *text;
  } cases[] = {{{0, .batch = 1}, "1 to 3 dimensions, not 0"},
               {{4, {2, 2, 2}, .batch = 1}, "1 to 3 dimensions, not 4"},
               {{2, {8, 0}, .batch = 1}, "axis 1 has length 0"},
               {{1, {SIZE_MAX}, .batch = 1}, "at most 2^30 points"},
               {{3, {1024, 1024, 1025}, .batch = 1}, "at most 2^30 points"},
               {{1, {8}, {9}, .batch = 1}, "from 9 to 8"},
               {{1, {8}, .batch = 0}, "a batch of 0"},
               {{1, {8}, .batch = SIZE_MAX / 64}, "a batch of"},
               {{1, {8}, .batch = 1, (pl_fft_precision)2}, "single or double"},
               {{1, {8}, .batch = 1, .pitch = 8}, "only a real FFT"},
               {{1, {8}, .batch = 1, .real = true, .pitch = 4}, "a pitch of 4"},
               {{2, {8, 8}, .batch = 1, .real = true, .pitch = 1 << 28}, "a pitch of"}};
  for (size_t i = 0; i < PL_LENGTH(cases); i++) {
    pl_fft *plan = (pl_fft *)queue;
    assert_refused(pl_fft_create(&plan, queue, &cases[i].spec), PL_BAD_INPUT, cases[i].text);
    assert_null(plan);
  }
  pl_fft_free(NULL);
}

TEST(bad_arrays_are_refused) {
  _Alignas(8) float x[64] = {0};
  pl_fft *plain = plan_for((pl_fft_spec){1, {8}, .batch = 1}),
         *real = plan_for((pl_fft_spec){1, {8}, .batch = 1, .real = true});
  assert_refused(pl_fft_forward(plain, NULL, x), PL_BAD_INPUT, "NULL");
  assert_refused(pl_fft_inverse(plain, x + 33, x), PL_BAD_INPUT, "aligned to 8 bytes");
  assert_refused(pl_fft_forward_host(plain, x + 14, x), PL_BAD_INPUT, "overlap");
  assert_refused(pl_fft_inverse_host(real, x, x), PL_BAD_INPUT, "overlap");
  assert_int_equal(pl_fft_forward_host(plain, x + 16, x), PL_OK);
  assert_int_equal(pl_fft_forward_host(plain, x, x), PL_OK);
  pl_fft_free(plain);
  pl_fft_free(real);
}

static const pl_driver *real_driver;
static size_t allocations_left;

static void *scarce_allocate(pl_device *device, pl_memory where, size_t bytes) {
  if (allocations_left--) return real_driver->allocate(device, where, bytes);
  pl_fail(device->err, PL_FAILED, "out of memory");
  return NULL;
}

static pl_status plan_and_transform(const pl_fft_spec *spec, void *out, const void *in) {
  pl_fft *plan;
  pl_status status = pl_fft_create(&plan, queue, spec);
  if (!status) status = pl_fft_forward_host(plan, out, in);
  pl_fft_free(plan);
  pl_device_drop_scratch(queue->device);
  return status;
}

/* Tuning allocates hundreds of times, so there only some are tried. */
TEST(any_allocation_can_fail_and_leaves_nothing_behind) {
  void *in = pl_alloc(&test_pool, PL_HOST, 4096, 1), *out = pl_alloc(&test_pool, PL_HOST, 4096, 1);
  pl_driver scarce = *(real_driver = queue->device->driver);
  scarce.allocate = scarce_allocate;
  queue->device->driver = &scarce;
  for (size_t tune = 0; tune < 2; tune++) {
    pl_fft_spec spec = {2, {6, 34}, {3, 0}, 1, .real = true, .tune = tune};
    size_t failing = 0;
    for (pl_status status;
         allocations_left = failing, (status = plan_and_transform(&spec, out, in));
         failing += 1 + tune * failing / 2) {
      assert_refused(status, PL_FAILED, "out of memory");
      assert_int_equal(queue->device->bytes_held, 0);
    }
    assert_true(failing > 10 && allocations_left <= failing);
  }
  queue->device->driver = real_driver;
}

/* Returns the team, after it has got both directions right. */
static pl_fft_team *checked_team(pl_queue *const *queues, size_t count, pl_fft_spec spec) {
  pl_fft_team *team;
  pl_fft *plan = plan_for(spec);
  size_t bytes = pl_fft_signal_bytes(plan), shared = 0;
  void *signal = fft_random(&test_pool, spec.precision, bytes, test_seed()),
       *back = pl_alloc(&test_pool, PL_HOST, bytes, 1);
  void *spectrum = pl_alloc(&test_pool, PL_HOST, pl_fft_spectrum_bytes(plan), 1);
  pl_fft_free(plan);
  assert_int_equal(pl_fft_team_create(&team, queues, count, &spec), PL_OK);
  assert_int_equal(pl_fft_team_forward_host(team, spectrum, signal), PL_OK);
  assert_int_equal(pl_fft_team_inverse_host(team, back, spectrum), PL_OK);
  fft_reference exact = fft_reference_of(&test_pool, &spec, false, signal, 1 << 20, test_seed());
  assert_true(fft_error(&exact, spectrum) <= fft_tolerance(&spec));
  assert_true(fft_distance(spec.precision, back, signal, (double)fft_points(&spec), bytes) <=
              2 * fft_tolerance(&spec));
  double total = 0;
  for (size_t i = 0; i < count; i++)
    total += pl_fft_team_speed(team, i), shared += pl_fft_team_share(team, i);
  assert_int_equal(shared, spec.batch);
  for (size_t i = 0; i < count; i++)
    assert_true(fabs((double)pl_fft_team_share(team, i) -
                     (double)spec.batch * pl_fft_team_speed(team, i) / total) < (double)count);
  return team;
}

TEST(a_team_has_one_device_twice_and_the_cpu) {
  pl_queue *second = new_queue();
  pl_fft_team_free(
      checked_team((pl_queue *[]){queue, second}, 2, (pl_fft_spec){1, {1000}, .batch = 101}));
  pl_fft_team_free(checked_team((pl_queue *[]){queue, cpu, second}, 3,
                                (pl_fft_spec){2, {9, 15}, {5, 7}, 333, .real = true}));
  pl_fft_team_free(checked_team((pl_queue *[]){cpu, queue, queue}, 3,
                                (pl_fft_spec){1, {74}, .batch = 50, PL_FFT_DOUBLE, true}));
  pl_fft_team_free(
      checked_team((pl_queue *[]){queue, cpu, second}, 3, (pl_fft_spec){1, {512}, .batch = 1}));
  pl_queue_free(second);
}

static void slow_select(pl_device *device) { (void)device, usleep(100000); }

TEST(a_slow_member_gets_a_small_share) {
  pl_driver slow = *(real_driver = cpu->device->driver);
  slow.select = slow_select;
  cpu->device->driver = &slow;
  pl_fft_team *team =
      checked_team((pl_queue *[]){queue, cpu}, 2, (pl_fft_spec){1, {16}, .batch = 1000});
  assert_true(pl_fft_team_share(team, 1) < pl_fft_team_share(team, 0) / 2);
  cpu->device->driver = real_driver;
  pl_fft_team_free(team);
}

TEST(a_members_failure_reaches_the_first_queue) {
  pl_fft_spec spec = {1, {17}, .batch = 100};
  pl_queue *queues[] = {queue, cpu};
  pl_driver scarce = *(real_driver = cpu->device->driver);
  scarce.allocate = scarce_allocate;
  cpu->device->driver = &scarce;
  pl_fft_team *team;
  size_t failing = 0;
  for (pl_status status;
       allocations_left = failing, (status = pl_fft_team_create(&team, queues, 2, &spec));
       failing++) {
    assert_refused(status, PL_FAILED, "out of memory");
    assert_null(team);
  }
  assert_true(failing > 4 && allocations_left <= failing);
  cpu->device->driver = real_driver;
  pl_fft_team_free(team);
  assert_int_equal(pl_fft_team_create(&team, NULL, 0, &spec), PL_BAD_INPUT);
}

TEST(a_host_batch_goes_through_the_gpu_in_parts) {
  pl_fft_spec spec = {1, {4096}, .batch = 4500};
  pl_fft *plan = plan_for(spec);
  size_t bytes = pl_fft_signal_bytes(plan);
  void *signal = fft_random(&test_pool, spec.precision, bytes, test_seed()),
       *back = pl_alloc(&test_pool, PL_HOST, bytes, 1);
  assert_int_equal(pl_fft_forward_host(plan, back, signal), PL_OK);
  assert_int_equal(pl_fft_inverse_host(plan, back, back), PL_OK);
  assert_true(fft_distance(spec.precision, back, signal, 4096, bytes) <= 2 * fft_tolerance(&spec));
  assert_true(queue->device->most_bytes_held < 2 * bytes);
  pl_fft_free(plan);
}

int main(void) {
#define HERE(name) cmocka_unit_test_setup_teardown(name, begin, end)
  const struct CMUnitTest tests[] = {
      HERE(a_small_transform_has_the_stated_signs_order_and_scale),
      HERE(the_reference_notices_one_wrong_entry),
      HERE(a_bad_spec_is_refused_with_its_cause),
      HERE(bad_arrays_are_refused),
      HERE(any_allocation_can_fail_and_leaves_nothing_behind),
      HERE(a_team_has_one_device_twice_and_the_cpu),
      HERE(a_slow_member_gets_a_small_share),
      HERE(a_members_failure_reaches_the_first_queue),
  };
  const struct CMUnitTest gpu_tests[] = {HERE(a_host_batch_goes_through_the_gpu_in_parts)};
  int failures = cmocka_run_group_tests_name("CPU", tests, NULL, NULL);
  const char *why;
  on_gpu = pl_gpu_count(&why);
  if (!on_gpu) printf("ok - the calls on a GPU # SKIP %s\n", why);
  if (on_gpu) failures += cmocka_run_group_tests_name("GPU", tests, NULL, NULL);
  if (on_gpu) failures += cmocka_run_group_tests_name("GPU alone", gpu_tests, NULL, NULL);
  return failures;
}
