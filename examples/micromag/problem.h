/* What the command line asks for. */
#ifndef PL_EXAMPLES_PROBLEM_H
#define PL_EXAMPLES_PROBLEM_H

#include "examples/micromag/magnet.h"

typedef struct {
  mesh mesh;
  material material;
  vector initial, tesla;
  bool relax;
  double seconds, every, step; /* the step is 0 if none was given */
  const char *table, *plot;    /* paths, or NULL */
} problem;

extern const char problem_help[];
extern const example_option problem_options[];

/* From those options, once they have been parsed. */
problem problem_read(example *e);

#endif
