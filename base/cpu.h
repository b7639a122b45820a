/* The instructions that this processor has, for the code that is chosen at run time. */
#ifndef PL_BASE_CPU_H
#define PL_BASE_CPU_H

#include <stdbool.h>

typedef struct {
  bool avx2, avx512, ifma;
} pl_cpu;

/* PLANCZOS_CPU=avx512, avx2 or plain in the program's environment hides what lies beyond that. */
pl_cpu pl_cpu_features(void);

#endif
