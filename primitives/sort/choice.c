/* Costs fitted to an H100. `planczos bench primitives --only sort/auto` shows the choices. */
#include "primitives/sort/choice.h"

#include <math.h>

#include "primitives/sort/order.h"

enum {
  CPU_KEYS_PER_BYTE = 5, /* up to here, radix spends longer on its counts than on the keys */
  GPU_TILE_LEVELS = 13,  /* up to here the network makes one pass, and nothing comes near it */
  FITTED_MULTIPROCESSORS = 132
};

/* Each level of the network beyond about this one adds the same time. */
static const double FREE_LEVELS = 11.4;

/* In nanoseconds: what a GPU takes when it is far from full, and for each key when it is full. The
 * hypotenuse of the two fits the sizes between. */
typedef struct {
  double idle, per_key;
} cost;

typedef struct {
  cost level;      /* of the network */
  cost single_row; /* these two add up, for each row */
  cost blocks;     /* here `idle` is for each key of one row */
} costs;

static const costs *costs_of(pl_sort_shape shape) {
  static const costs table[] = {
      {{9700, 0.0075}, {48000, 0.029}, {4.1, 0.036}},    /* 32-bit keys */
      {{14200, 0.0150}, {57000, 0.039}, {5.8, 0.062}},   /* with values */
      {{13200, 0.0140}, {90000, 0.073}, {11.4, 0.117}},  /* 64-bit keys */
      {{17600, 0.0245}, {103000, 0.110}, {13.8, 0.190}}, /* with values */
  };
  return &table[2 * (pl_key_bytes(shape.key_type) == 8) + (shape.value_bytes != 0)];
}

static double full_time(const pl_device *device, cost c, size_t keys) {
  return c.per_key * (double)keys * FITTED_MULTIPROCESSORS / (double)device->multiprocessors;
}

static double network_time(const pl_device *device, pl_sort_shape shape) {
  const cost c = costs_of(shape)->level;
  return (pl_log(shape.length) - FREE_LEVELS) *
         hypot(c.idle, full_time(device, c, shape.length * shape.batch));
}

static double single_rows_time(const pl_device *device, pl_sort_shape shape) {
  const cost c = costs_of(shape)->single_row;
  return (double)shape.batch * (c.idle + full_time(device, c, shape.length));
}

static double blocks_time(const pl_device *device, pl_sort_shape shape) {
  const cost c = costs_of(shape)->blocks;
  return hypot(c.idle * (double)shape.length, full_time(device, c, shape.length * shape.batch));
}

bool pl_sort_prefers_network(const pl_device *device, pl_sort_shape shape) {
  if (!device->is_gpu) return shape.length <= CPU_KEYS_PER_BYTE * pl_key_bytes(shape.key_type);
  return pl_log(shape.length) <= GPU_TILE_LEVELS ||
         network_time(device, shape) <
             fmin(single_rows_time(device, shape), blocks_time(device, shape));
}

bool pl_sort_prefers_single_rows(const pl_device *device, pl_sort_shape shape) {
  return single_rows_time(device, shape) < blocks_time(device, shape);
}
