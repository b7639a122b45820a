#include "tests/primitives/places.h"

#include <stdlib.h>

pl_walsh_fn emulated_walsh;
pl_signs_fn emulated_signs;
pl_distances_fn emulated_distances;
pl_modular_fn emulated_modular;
pl_products_fn emulated_products;
pl_sort_fn emulated_network;
pl_ends_fn emulated_ends;

/* CUB is not emulated. */
static const pl_kernels emulated_kernels = {.walsh = emulated_walsh,
                                            .signs = emulated_signs,
                                            .distances = emulated_distances,
                                            .modular = emulated_modular,
                                            .products = emulated_products,
                                            .network = emulated_network,
                                            .radix = pl_radix_cpu,
                                            .ends = emulated_ends};

struct test_site here;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
const pl_kernels *__real_pl_kernels_of(const pl_device *device);
const pl_kernels *__wrap_pl_kernels_of(const pl_device *device);

const pl_kernels *__wrap_pl_kernels_of(const pl_device *device) {
  return device == here.queue->device ? &here.kernels : __real_pl_kernels_of(device);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const pl_driver *true_driver;

int place_begin(void **state) {
  test_begin(state);
  if (here.place == ON_GPU ? pl_queue_create_gpu(&here.queue, 0, NULL)
                           : pl_queue_create_cpu(&here.queue, 2))
    fail_msg("%s", pl_queue_message(here.queue));
  pl_device *device = here.queue->device;
  here.kernels = here.place == EMULATED ? emulated_kernels : *__real_pl_kernels_of(device);
  if (here.place == EMULATED) {
    device->is_gpu = true;
    device->multiprocessors = 2;
    device->shared_bytes = 227 << 10;
  }
  here.trial = (trial){.pool = {.device = device}, .random = {.key = test_seed()}};
  true_driver = device->driver;
  return 0;
}

int place_end(void **state) {
  pl_pool_release(&here.trial.pool);
  pl_queue_free(here.queue);
  return test_end(state);
}

int run_in_each_place(const struct CMUnitTest *tests, size_t count) {
  static const char *const names[] = {"cpu", "emulated", "gpu"};
  const char *only = getenv("PL_PLACE"), *why;
  int failures = 0;
  for (here.place = ON_CPU; here.place <= ON_GPU; here.place++) {
    if (only && strcmp(only, names[here.place]) != 0) continue;
    if (here.place == ON_GPU && !pl_gpu_count(&why))
      printf("ok - the tests on a GPU # SKIP %s\n", why);
    else
      failures += _cmocka_run_group_tests(names[here.place], tests, count, NULL, NULL);
  }
  return failures;
}

void expect(bool right, const char *format, ...) {
  char description[256];
  va_list args;
  va_start(args, format);
  vsnprintf(description, sizeof description, format, args);
  va_end(args);
  if (!right) fail_msg("wrong for %s. %s", description, pl_queue_message(here.queue));
  pl_pool_release(&here.trial.pool);
}

void assert_refused(pl_status found, pl_status status, const char *text) {
  test_err = *here.queue->device->err;
  assert_int_equal(found, test_err.status);
  assert_error(status, text);
  pl_error_clear(here.queue->device->err);
}

static void *refuse(pl_device *device, pl_memory where, size_t bytes) {
  (void)where;
  pl_fail(device->err, PL_FAILED, "out of memory (%zu bytes wanted)", bytes);
  return NULL;
}

void starve(bool starved) {
  static pl_driver driver;
  driver = *true_driver;
  driver.allocate = refuse;
  pl_device_drop_scratch(here.queue->device);
  here.queue->device->driver = starved ? &driver : true_driver;
}
