/* The formulas for Boolean functions, which the CPU and the GPU share. */
#ifndef PL_PRIMITIVES_WALSH_BOOLEAN_H
#define PL_PRIMITIVES_WALSH_BOOLEAN_H

#include "primitives/butterfly/kernels.h"

PL_SHARED uint32_t pl_parity(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __popc(x) & 1;
#else
  return (uint32_t)__builtin_parity(x);
#endif
}

/* (−1)^f(x) for entry i of the functions' rows, which are 2^log_length long. */
PL_SHARED int32_t pl_sign_at(pl_functions functions, unsigned log_length, size_t i) {
  uint32_t component = functions.first_component + (uint32_t)(i >> log_length);
  uint32_t bit = functions.tables
                     ? functions.tables[i] & 1U
                     : pl_parity(component & functions.sbox[i & (functions.rows.length - 1)]);
  return 1 - 2 * (int32_t)bit;
}

/* The nonlinearity of a function whose spectrum runs from ends[0] to ends[1]. */
PL_SHARED uint32_t pl_distance(const int32_t *ends, size_t length) {
  return ((uint32_t)length - (uint32_t)(-ends[0] > ends[1] ? -ends[0] : ends[1])) / 2;
}

#endif
