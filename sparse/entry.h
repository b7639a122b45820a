/* An entry of a matrix, with a coefficient that fits 32 bits. */
#ifndef PL_SPARSE_ENTRY_H
#define PL_SPARSE_ENTRY_H

#include <stdint.h>

#define PL_MAX_DIMENSION UINT32_MAX

typedef struct {
  uint32_t row, col;
  int32_t value;
} pl_entry;

#endif
