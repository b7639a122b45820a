/* Sorting and min-max by butterfly networks, for rows of keys that may each carry a value.
 *
 * Floating-point keys have a total order: −∞ < … < −0 < +0 < … < +∞ < NaN. Among the NaNs, those
 * without the sign bit come first, by rising payload, and then the others, by falling payload.
 * Keys keep their bits. planczos/queue.h says where the arrays must be. */
#ifndef PLANCZOS_SORT_H
#define PLANCZOS_SORT_H

#include <stddef.h>

#include "planczos/queue.h"

PL_BEGIN_API

typedef enum {
  PL_KEY_INT32,
  PL_KEY_UINT32,
  PL_KEY_FLOAT,
  PL_KEY_INT64,
  PL_KEY_UINT64,
  PL_KEY_DOUBLE
} pl_key_type;

/* The keys are `batch` rows of `length`, one after another, and so are the values. */
typedef struct {
  pl_key_type key_type;
  size_t value_bytes; /* 4 or 8; or 0, and the pointers to values are ignored */
  size_t length;      /* any, up to 2^30 */
  size_t batch;
} pl_sort_shape;

typedef enum {
  PL_SORT_AUTO,    /* whichever of the two is faster for the shape */
  PL_SORT_NETWORK, /* log₂N·(log₂N + 1)/2 stages, where N is the length rounded up */
  PL_SORT_RADIX    /* on a GPU, CUB's */
} pl_sort_method;

/* Sorts each row in place, least key first. Values move with their keys, and equal keys stay in
 * their order, so every method and every queue gives the same bytes. */
pl_status pl_sort(pl_queue *queue, pl_sort_method method, void *keys, void *values,
                  pl_sort_shape shape);
pl_status pl_sort_host(pl_queue *queue, pl_sort_method method, void *keys, void *values,
                       pl_sort_shape shape);

/* Entries 2i and 2i + 1 of `end_keys` and `end_values` get what sorting would put first and last in
 * row i. The rows must not be empty. */
pl_status pl_min_max(pl_queue *queue, void *end_keys, void *end_values, const void *keys,
                     const void *values, pl_sort_shape shape);
pl_status pl_min_max_host(pl_queue *queue, void *end_keys, void *end_values, const void *keys,
                          const void *values, pl_sort_shape shape);

PL_END_API

#endif
