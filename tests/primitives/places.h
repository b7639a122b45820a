/* Runs the same tests in three places: on the CPU, on the GPU's kernels under emulator.cuh, and on
 * a GPU if there is one. PL_PLACE=cpu, emulated or gpu picks one of them. */
#ifndef PL_TESTS_PRIMITIVES_PLACES_H
#define PL_TESTS_PRIMITIVES_PLACES_H

#include "cli/selftest/primitives/cases.h"
#include "primitives/butterfly/kernels.h"
#include "tests/support/support.h"

typedef enum { ON_CPU, EMULATED, ON_GPU } place;

/* Where the running test is, with a fresh queue, trial and table of kernels. It may change them. */
extern struct test_site {
  place place;
  pl_queue *queue;
  trial trial;
  pl_kernels kernels;
} here;

#define PLACED(name) cmocka_unit_test_setup_teardown(name, place_begin, place_end)
int place_begin(void **state);
int place_end(void **state);

int run_in_each_place(const struct CMUnitTest *tests, size_t count);

/* One of three figures, by the place: the emulator is slow, and a GPU needs more to be filled. */
static inline size_t by_place(size_t cpu, size_t emulated, size_t gpu) {
  return (size_t[]){cpu, emulated, gpu}[here.place];
}

/* Fails the test, with that description, unless the case was right. Frees the case's memory. */
void expect(bool right, const char *format, ...) PL_PRINTF(2);

/* The call gave that status, and the queue's message contains that text. */
void assert_refused(pl_status found, pl_status status, const char *text);

/* From now on, the queue's device has no more memory to give; or has again. */
void starve(bool starved);

#endif
