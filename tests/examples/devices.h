/* Runs the same tests on the CPU, and on a GPU if there is one. */
#ifndef PL_TESTS_EXAMPLES_DEVICES_H
#define PL_TESTS_EXAMPLES_DEVICES_H

#include "base/random.h"
#include "tests/support/support.h"

/* Fresh for each test, which fails if it leaves an error on the device. */
extern pl_device device;
extern pl_pool pool;
extern pl_stream dice;

#define ON_DEVICE(name) cmocka_unit_test_setup_teardown(name, device_begin, device_end)
int device_begin(void **state);
int device_end(void **state);

int run_on_each_device(const struct CMUnitTest *tests, size_t count);

/* From 0 to count − 1. */
static inline size_t roll(size_t count) { return pl_stream_next(&dice) % count; }

#endif
