/* What the example programs share: their command line, their device and their way out. */
#ifndef PL_EXAMPLES_EXAMPLE_H
#define PL_EXAMPLES_EXAMPLE_H

#include <stdint.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/timer.h"
#include "base/util.h"

#if PL_CUDA
#define EXAMPLE_PICK(device, cpu, gpu) ((device)->is_gpu ? (gpu) : (cpu))
#else
#define EXAMPLE_PICK(device, cpu, gpu) (cpu)
#endif

/* Compiles a loop for several instruction sets, of which the best is chosen at run time. */
#ifdef __x86_64__
#define EXAMPLE_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define EXAMPLE_VECTORISED
#endif

typedef struct {
  const char *name;   /* without its dashes; NULL ends a list */
  const char **value; /* gets the text, if the option is given */
  bool is_flag;
} example_option;

typedef struct {
  pl_error err;
  pl_device device, host;
  pl_pool pool; /* on the device; released at the end */
  char **operands;
} example;

typedef struct {
  const char *name, *help;
  const example_option *options; /* besides --help, --device, --threads and --bench; may be NULL */
  int operands;                  /* that `run` needs */
  void (*run)(example *), (*bench)(example *);
} example_program;

/* Returns the exit code, having printed any failure. */
int example_main(const example_program *program, int argc, char **argv);

/* The value of an option, or `otherwise` if its text is NULL or bad, which is a failure. */
uint64_t example_number(example *e, const char *name, const char *text, uint64_t least,
                        uint64_t most, uint64_t otherwise);

/* Which of the names, which end with a NULL, the text is; 0 if it is NULL or none. */
size_t example_choice(example *e, const char *name, const char *text, const char *const *names);

/* Reads that many finite numbers, separated by commas. Leaves `out` alone if the text is NULL. */
void example_reals(example *e, const char *name, const char *text, double *out, size_t count);

/* Fails unless the host and the device each have that much memory. */
pl_status example_require_memory(example *e, double host_bytes, double device_bytes);

#endif
