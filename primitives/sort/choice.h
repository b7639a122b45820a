/* Which way of sorting is the fastest for a shape. */
#ifndef PL_PRIMITIVES_SORT_CHOICE_H
#define PL_PRIMITIVES_SORT_CHOICE_H

#include "base/device.h"
#include "planczos/sort.h"

/* The network, rather than a radix sort. */
bool pl_sort_prefers_network(const pl_device *device, pl_sort_shape shape);

/* For a radix sort on a GPU: all of it on each row in turn, rather than a block for each row. */
bool pl_sort_prefers_single_rows(const pl_device *device, pl_sort_shape shape);

#endif
