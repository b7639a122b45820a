#include <inttypes.h>

#include "examples/trial-division/divide.h"

static const char help[] =
    "Usage: trial-division N\n\n"
    "Prints 'prime', or 'composite: F' with the smallest factor, for N from 2 to 2^64 - 1.\n\n";

static void run(example *e) {
  uint64_t n = example_number(e, "N", e->operands[0], 2, UINT64_MAX, 2);
  uint64_t factor = smallest_factor(&e->device, n);
  if (e->err.status) return;
  if (factor == n)
    puts("prime");
  else
    printf("composite: %" PRIu64 "\n", factor);
}

typedef struct {
  pl_device *device;
  uint64_t n, factor;
} job;

static void work(void *argument) {
  job *j = argument;
  j->factor = smallest_factor(j->device, j->n);
}

/* The largest primes of 13, 16 and 19 digits, and the square of the largest below 2^32. */
static void bench(example *e) {
  static const uint64_t cases[][2] = {{9999999999971U, 0},
                                      {9999999999999937U, 0},
                                      {9999999999999999961U, 0},
                                      {18446744030759878681U, 4294967291U}};
  printf("%20s %12s %12s\n", "N", "device, ms", "CPU, ms");
  for (size_t i = 0; i < PL_LENGTH(cases) && !e->err.status; i++) {
    job j = {&e->device, cases[i][0], 0}, twin = {&e->host, j.n, 0};
    double seconds = pl_time(j.device, work, &j), on_cpu = pl_time_once(twin.device, work, &twin);
    if (j.factor != twin.factor || j.factor != cases[i][cases[i][1] != 0])
      pl_fail(&e->err, PL_WRONG, "a wrong factor of %" PRIu64, j.n);
    printf("%20" PRIu64 " %12.3f %12.3f\n", j.n, 1e3 * seconds, 1e3 * on_cpu);
  }
}

int main(int argc, char **argv) {
  return example_main(&(example_program){"trial-division", help, NULL, 1, run, bench}, argc, argv);
}
