#include "tests/examples/devices.h"

pl_device device;
pl_pool pool = {.device = &device};
pl_stream dice;

static bool on_gpu;

int device_begin(void **state) {
  test_begin(state);
  dice = (pl_stream){.key = test_seed()};
  if (on_gpu) return (int)pl_device_open_gpu(&device, 0, test_host.threads, &test_err);
  pl_device_open_cpu(&device, test_host.threads, &test_err);
  return 0;
}

int device_end(void **state) {
  if (pl_device_wait(&device)) print_error("%s\n", test_err.message);
  pl_pool_release(&pool);
  pl_device_close(&device);
  return test_end(state) || test_err.status;
}

int run_on_each_device(const struct CMUnitTest *tests, size_t count) {
  int failures = _cmocka_run_group_tests("CPU", tests, count, NULL, NULL);
  const char *why;
  on_gpu = pl_gpu_count(&why);
  if (on_gpu) return failures + _cmocka_run_group_tests("GPU", tests, count, NULL, NULL);
  printf("ok - the same on a GPU # SKIP %s\n", why);
  return failures;
}
