/* The order of keys. Each type of key maps one to one onto unsigned integers of its width, its
 * ranks, and kernels compare only those. */
#ifndef PL_PRIMITIVES_SORT_ORDER_H
#define PL_PRIMITIVES_SORT_ORDER_H

#include <float.h>

#include "primitives/butterfly/kernels.h"

/* The rank of x is (x ^ sign ^ (x has the sign bit ? magnitude : 0)) − nans. Without the last term
 * that is IEEE 754's total order, which starts with the negative NaNs; the subtraction wraps them
 * around to the end. */
typedef struct {
  uint64_t sign;      /* the top bit, or 0 for unsigned keys */
  uint64_t magnitude; /* the other bits of a floating-point key, or 0 */
  uint64_t nans;      /* how many have the sign bit */
} pl_order;

static inline size_t pl_key_bytes(pl_key_type type) { return type < PL_KEY_INT64 ? 4 : 8; }

static inline pl_order pl_order_of(pl_key_type type) {
  pl_order order = {0, 0, 0};
  if (type != PL_KEY_UINT32 && type != PL_KEY_UINT64)
    order.sign = UINT64_C(1) << (8 * pl_key_bytes(type) - 1);
  if (type == PL_KEY_FLOAT || type == PL_KEY_DOUBLE) {
    order.magnitude = order.sign - 1;
    order.nans = pl_power((type == PL_KEY_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG) - 1) - 1;
  }
  return order;
}

#endif
