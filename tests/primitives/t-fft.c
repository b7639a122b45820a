/* Transforms against their definition: by the CPU twin, by the kernels' code under emulation, and
 * on a GPU if there is one. */
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "cli/selftest/primitives/fft_reference.h"
#include "primitives/fft/plan.h"
#include "tests/primitives/fft_emulation.h"
#include "tests/support/support.h"

enum { PRODUCTS = 1 << 17, GUARD_BYTES = 64, POISON = 0xff };
enum { H100_SHARED_BYTES = 227 << 10, TINY_SHARED_BYTES = 1 << 10 };

static enum { TWIN, EMULATION, GPU } place;
static pl_device device;
static pl_queue queue = {&device};

static int begin(void **state) {
  test_begin(state);
  if (place == GPU) return (int)pl_device_open_gpu(&device, 0, test_host.threads, &test_err);
  pl_device_open_cpu(&device, test_host.threads, &test_err);
  if (place == EMULATION) device.shared_bytes = H100_SHARED_BYTES, device.multiprocessors = 1;
  return 0;
}

static int end(void **state) {
  pl_device_close(&device);
  return test_end(state);
}

static pl_fft *plan_for(const pl_fft_spec *spec) {
  pl_fft *plan;
  if (pl_fft_create(&plan, &queue, spec)) fail_msg("%s", pl_queue_message(&queue));
  if (place == EMULATION) plan->engine = fft_pass_emulated;
  return plan;
}

/* The output starts as NaNs, and those after it must stay. */
static const void *transform(pl_fft *plan, bool inverse, bool in_place, const void *input) {
  size_t bytes[] = {pl_fft_signal_bytes(plan), pl_fft_spectrum_bytes(plan)},
         room = bytes[!inverse] + GUARD_BYTES;
  pl_pool pool = {.device = &device};
  char *poison = memset(pl_alloc(&pool, PL_HOST, room, 1), POISON, room),
       *out = pl_upload(&pool, poison, room, 1);
  void *in = in_place ? out : pl_alloc(&pool, PL_DEVICE, bytes[inverse], 1);
  pl_device_copy(&device, in, input, bytes[inverse]);
  assert_int_equal((inverse ? pl_fft_inverse : pl_fft_forward)(plan, out, in), PL_OK);
  const char *result = test_download(&device, out, room);
  assert_memory_equal(result + bytes[!inverse], poison, GUARD_BYTES);
  if (!in_place)
    assert_true(!memcmp(test_download(&device, in, bytes[inverse]), input, bytes[inverse]));
  pl_pool_release(&pool);
  pl_device_drop_scratch(&device);
  return result;
}

static void assert_small(double error, double limit, const char *what, const pl_fft_spec *s,
                         const pl_fft *plan) {
  if (!(error <= limit))
    fail_msg("%s: error %g; lengths %zu %zu %zu, unpadded %zu %zu %zu, batch %zu, precision %d, "
             "real %d, as %s",
             what, error, s->length[0], s->length[1], s->length[2], s->unpadded[0], s->unpadded[1],
             s->unpadded[2], s->batch, s->precision, s->real, pl_fft_describe(plan));
}

/* The reference may be a sample; the round trip covers every entry. A few entries can be small by
 * chance, which makes their relative error large. */
static void check_plan(pl_fft *plan, const pl_fft_spec *spec) {
  size_t bytes[] = {pl_fft_signal_bytes(plan), pl_fft_spectrum_bytes(plan)};
  double limit = fft_tolerance(spec) * (bytes[0] < 256 ? 100 : 1);
  for (size_t inverse = 0; inverse < 2; inverse++) {
    uint64_t key = pl_random(test_seed(), bytes[0] + inverse);
    const void *input = fft_random(&test_pool, spec->precision, bytes[inverse], key);
    const void *output = transform(plan, inverse, false, input);
    fft_reference exact = fft_reference_of(&test_pool, spec, inverse, input, PRODUCTS, key);
    assert_small(fft_error(&exact, output), limit * (exact.count < 32 ? 4 : 1),
                 inverse ? "inverse" : "forward", spec, plan);
    if (!spec->real && bytes[0] == bytes[1])
      assert_true(!memcmp(transform(plan, inverse, true, input), output, bytes[0]));
    if (inverse) break;
    const void *back = transform(plan, true, false, output);
    assert_small(fft_distance(spec->precision, back, input, (double)fft_points(spec), bytes[0]),
                 2 * limit, "round trip", spec, plan);
  }
  pl_pool_release(&test_pool);
}

/* In both precisions, complex and real. */
static void check(pl_fft_spec spec) {
  size_t pitch = spec.pitch;
  for (size_t kind = 0; kind < 4; kind++) {
    spec.precision = kind % 2 ? PL_FFT_DOUBLE : PL_FFT_SINGLE;
    spec.real = kind / 2;
    spec.pitch = spec.real ? pitch : 0;
    pl_fft *plan = plan_for(&spec);
    check_plan(plan, &spec);
    pl_fft_free(plan);
  }
}

TEST(every_short_length) {
  for (size_t n = 1; n <= 130; n++) check((pl_fft_spec){1, {n}, .batch = 1 + 200 / n});
}

TEST(every_radix_first_between_and_last_in_rows_and_columns) {
  static const size_t radices[] = {27, 25, PL_FFT_RADIX_LIST};
  for (size_t i = 0; i < PL_LENGTH(radices); i++) {
    size_t radix = radices[i];
    check((pl_fft_spec){1, {radix * radix * radix}, .batch = 2});
    check((pl_fft_spec){1, {2 * radix * radix}, .batch = 2});
    check((pl_fft_spec){2, {16 * radix, 5}, {0, 4}, .batch = 1});
    check((pl_fft_spec){2, {radix, 19}, .batch = 3});
  }
}

TEST(long_lengths) {
  static const size_t lengths[] = {8192,  15625,  16384,  19683, 28800, 57122,
                                   65536, 118098, 100000, 10007, 32771};
  for (size_t i = 0; i < PL_LENGTH(lengths); i++) check((pl_fft_spec){1, {lengths[i]}, .batch = 1});
  check((pl_fft_spec){2, {4096, 6}, {2048, 3}, .batch = 1});
  check((pl_fft_spec){2, {256, 96}, .batch = 1});
  check((pl_fft_spec){3, {3, 10, 520}, {2, 5, 260}, .batch = 2});
  check((pl_fft_spec){2, {16384, 3}, .batch = 1});
}

TEST(small_planes_and_volumes_in_one_pass) {
  static const size_t lengths[] = {2, 7, 16, 32, 60};
  for (size_t i = 0; i < PL_LENGTH(lengths) * PL_LENGTH(lengths); i++) {
    size_t rows = lengths[i / PL_LENGTH(lengths)], columns = lengths[i % PL_LENGTH(lengths)];
    check((pl_fft_spec){2, {rows, columns}, .batch = 3});
    check((pl_fft_spec){3, {rows, 3, columns}, .batch = 1});
  }
  pl_fft *plan = plan_for(&(pl_fft_spec){3, {32, 4, 6}, .batch = 1});
  assert_string_equal(pl_fft_describe(plan), "8*4*6*4");
  pl_fft_free(plan);
}

static pl_fft_spec random_spec(pl_stream *random, size_t points) {
  pl_fft_spec spec = {1 + pl_stream_next(random) % 3, .batch = 1 + pl_stream_next(random) % 3};
  for (size_t i = 0, first = pl_stream_next(random) % 3; i < spec.dimensions; i++) {
    size_t a = (first + i) % spec.dimensions,
           most = i + 1 < spec.dimensions ? pl_min(points, 24) : points;
    spec.length[a] = 1 + pl_stream_next(random) % most;
    while (!pl_fft_is_smooth(spec.length[a]) && pl_stream_next(random) % 64) spec.length[a]--;
    if (pl_stream_next(random) % 2) spec.unpadded[a] = 1 + pl_stream_next(random) % spec.length[a];
    points /= spec.length[a];
  }
  if (pl_stream_next(random) % 3 == 0)
    spec.pitch = pl_ceil_div(spec.length[spec.dimensions - 1] / 2 + 1, 4) * 4;
  return spec;
}

TEST(random_shapes_with_padding) {
  pl_stream random = {.key = test_seed()};
  for (size_t i = 0; i < 40; i++) check(random_spec(&random, 4000));
}

TEST(a_tiny_shared_memory_splits_axes_into_many_passes) {
  pl_stream random = {.key = ~test_seed()};
  device.shared_bytes = TINY_SHARED_BYTES;
  for (size_t i = 0; i < 40; i++) check(random_spec(&random, 3000));
  check((pl_fft_spec){1, {46080}, {30000}, .batch = 1});
}

TEST(every_candidate_of_tuning_is_right) {
  static const pl_fft_spec specs[] = {{2, {120, 96}, {50, 48}, 1, PL_FFT_SINGLE, .real = true},
                                      {2, {32, 48}, .batch = 3},
                                      {1, {7200}, .batch = 2, PL_FFT_DOUBLE}};
  size_t tried[PL_FFT_CHOICES] = {0};
  device.shared_bytes = 64 << 10;
  for (const pl_fft_spec *spec = specs; spec < specs + PL_LENGTH(specs); spec++) {
    pl_fft *plan = plan_for(spec);
    for (size_t i = 0; i < plan->axes * PL_FFT_CHOICES * PL_FFT_RANKS; i++) {
      pl_fft_recipe recipes[PL_FFT_MAX_DIMENSIONS] = {0};
      size_t rank = i % PL_FFT_RANKS, choice = i / PL_FFT_RANKS % PL_FFT_CHOICES;
      recipes[i / PL_FFT_RANKS / PL_FFT_CHOICES].rank[choice] = rank;
      pl_fft_schedule *schedule = rank ? pl_fft_schedule_create(plan, recipes) : NULL;
      if (!schedule) continue;
      pl_fft_schedule_free(plan->schedule);
      plan->schedule = schedule;
      check_plan(plan, spec);
      tried[choice]++;
    }
    pl_fft_free(plan);
  }
  for (size_t choice = 0; choice < PL_FFT_CHOICES; choice++) assert_true(tried[choice] >= 2);
}

TEST(a_tuned_plan_is_right) {
  check((pl_fft_spec){2, {17, 60}, {9, 30}, .batch = 2, .tune = true});
}

TEST(a_batch_goes_in_rounds) {
  pl_fft_spec spec = {2, {6, 15}, {3, 7}, .batch = 8, .real = true};
  pl_fft *plan = plan_for(&spec);
  plan->round = 3;
  check_plan(plan, &spec);
  pl_fft_free(plan);
}

int main(void) {
#define HERE(name) cmocka_unit_test_setup_teardown(name, begin, end)
  const struct CMUnitTest tests[] = {
      HERE(every_short_length),
      HERE(every_radix_first_between_and_last_in_rows_and_columns),
      HERE(long_lengths),
      HERE(small_planes_and_volumes_in_one_pass),
      HERE(random_shapes_with_padding),
      HERE(a_tiny_shared_memory_splits_axes_into_many_passes),
      HERE(every_candidate_of_tuning_is_right),
      HERE(a_tuned_plan_is_right),
      HERE(a_batch_goes_in_rounds),
  };
  int failures = cmocka_run_group_tests_name("twin", tests, NULL, NULL);
  place = EMULATION;
  failures += cmocka_run_group_tests_name("emulation", tests, NULL, NULL);
  place = GPU;
  const char *why;
  if (pl_gpu_count(&why)) return failures + cmocka_run_group_tests_name("GPU", tests, NULL, NULL);
  printf("ok - the transforms on a GPU # SKIP %s\n", why);
  return failures;
}
