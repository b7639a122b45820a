/* The instructions that this processor has, for the code that is chosen at run time. */
#ifndef PL_BASE_CPU_H
#define PL_BASE_CPU_H

#include <stdbool.h>

typedef struct {
  bool avx2, avx512;
} pl_cpu;

/* PLANCZOS_CPU=avx2 or PLANCZOS_CPU=plain in the environment hides what lies beyond that. */
pl_cpu pl_cpu_features(void);

#endif
