/* The network, the radix sort and min-max on the CPU. */
#include <string.h>

#include "primitives/butterfly/sweep.h"
#include "primitives/sort/order.h"

static uint64_t load(const void *array, size_t size, size_t i) {
  uint32_t narrow;
  uint64_t wide;
  if (size == 4) return memcpy(&narrow, (const char *)array + 4 * i, 4), narrow;
  return memcpy(&wide, (const char *)array + 8 * i, 8), wide;
}

static void store(void *array, size_t size, size_t i, uint64_t x) {
  if (size == 4)
    memcpy((char *)array + 4 * i, &(uint32_t){(uint32_t)x}, 4);
  else
    memcpy((char *)array + 8 * i, &x, 8);
}

static uint64_t mirror(pl_order order, uint64_t x) {
  return x & order.sign ? x ^ order.magnitude : x;
}

/* Between an array of keys and their ranks. */
typedef struct {
  pl_order order;
  size_t bytes;
} key_code;

static key_code code_of(pl_key_type type) {
  return (key_code){pl_order_of(type), pl_key_bytes(type)};
}

static uint64_t load_rank(key_code c, const void *keys, size_t i) {
  uint64_t rank = (mirror(c.order, load(keys, c.bytes, i)) ^ c.order.sign) - c.order.nans;
  return c.bytes == 4 ? (uint32_t)rank : rank;
}

static void store_rank(key_code c, void *keys, size_t i, uint64_t rank) {
  store(keys, c.bytes, i, mirror(c.order, (rank + c.order.nans) ^ c.order.sign));
}

/* A key with its index in the batch, which breaks ties and finds its value. */
typedef struct {
  uint64_t rank;
  size_t place;
} item;

static bool precedes(item a, item b) {
  return (a.rank < b.rank) | ((a.rank == b.rank) & (a.place < b.place));
}

/* The items of a batch, in scratch that has room for `copies` times as many; NULL on failure. */
static item *load_items(pl_device *device, const void *keys, pl_sort_shape shape, size_t copies) {
  const size_t total = shape.length * shape.batch;
  const key_code code = code_of(shape.key_type);
  item *items = pl_device_scratch(device, copies * total * sizeof *items);
  if (!items) return NULL;
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_ENTRIES)
  for (size_t i = 0; i < total; i++) items[i] = (item){load_rank(code, keys, i), i};
  return items;
}

/* Each value waits in its item's rank until all have been read. */
static void store_items(pl_device *device, void *keys, void *values, pl_sort_shape shape,
                        item *items) {
  const size_t total = shape.length * shape.batch;
  const key_code code = code_of(shape.key_type);
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_ENTRIES)
  for (size_t i = 0; i < total; i++) {
    store_rank(code, keys, i, items[i].rank);
    if (values) items[i].rank = load(values, shape.value_bytes, items[i].place);
  }
  if (!values) return;
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_ENTRIES)
  for (size_t i = 0; i < total; i++) store(values, shape.value_bytes, i, items[i].rank);
}

/* One level of the network that network.cu describes. */
typedef struct {
  item *items;
  size_t length;
  unsigned log_length, level;
} merge;

static void comparators(const void *job, unsigned stage, size_t begin, size_t end) {
  const merge m = *(const merge *)job;
  for (size_t pair = begin; pair < end; pair++) {
    size_t index = pl_lower_index(pair, stage), column = index & (pl_power(m.log_length) - 1);
    if (column + pl_power(stage) >= m.length) continue;
    item *lower = m.items + (index >> m.log_length) * m.length + column;
    item *upper = lower + pl_power(stage);
    const item both[2] = {*lower, *upper};
    bool descending = (column ^ (m.length - 1)) >> m.level & 1;
    bool swap = precedes(both[1], both[0]) != descending;
    *lower = both[swap];
    *upper = both[!swap];
  }
}

void pl_network_cpu(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  merge m = {load_items(device, keys, shape, 1), shape.length, pl_log(shape.length), 0};
  if (!m.items) return;
  for (m.level = 1; m.level <= m.log_length; m.level++)
    pl_sweep_down(device,
                  (pl_sweep){comparators, &m, shape.batch << m.log_length, sizeof(item), m.level});
  store_items(device, keys, values, shape, m.items);
}

static void distribute(item *to, const item *from, size_t count, size_t shift) {
  uint32_t next[256] = {0};
  for (size_t i = 0; i < count; i++) next[(uint8_t)(from[i].rank >> shift)]++;
  for (uint32_t digit = 0, start = 0; digit < PL_LENGTH(next); digit++) {
    uint32_t size = next[digit];
    next[digit] = start;
    start += size;
  }
  for (size_t i = 0; i < count; i++) to[next[(uint8_t)(from[i].rank >> shift)]++] = from[i];
}

/* A byte at a time from the lowest, and a thread to a row. */
void pl_radix_cpu(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  const size_t total = shape.length * shape.batch;
  item *items = load_items(device, keys, shape, 2);
  if (!items) return;
#pragma omp parallel for num_threads(device->threads) if (total > PL_PARALLEL_ENTRIES)
  for (size_t start = 0; start < total; start += shape.length)
    for (size_t shift = 0; shift < 8 * pl_key_bytes(shape.key_type); shift += 16) {
      distribute(items + total + start, items + start, shape.length, shift);
      distribute(items + start, items + total + start, shape.length, shift + 8);
    }
  store_items(device, keys, values, shape, items);
}

typedef struct {
  item least, greatest;
} ends;

static ends scan(const pl_ends_job *job, size_t begin, size_t end) {
  const key_code code = code_of(job->shape.key_type);
  const item first = {load_rank(code, job->keys, begin), begin};
  ends found = {first, first};
  for (size_t i = begin + 1; i < end; i++) {
    item next = {load_rank(code, job->keys, i), i};
    if (next.rank < found.least.rank) found.least = next;
    if (next.rank >= found.greatest.rank) found.greatest = next;
  }
  return found;
}

/* Threads scan the parts of a long row, and a butterfly over the parts joins what they found. */
static ends scan_in_parts(pl_device *device, const pl_ends_job *job, size_t row, ends *parts) {
  enum { PARTS = 256 };
  const size_t length = job->shape.length, start = row * length;
#pragma omp parallel for num_threads(device->threads)
  for (size_t i = 0; i < PARTS; i++)
    parts[i] = scan(job, start + length * i / PARTS, start + length * (i + 1) / PARTS);
  for (size_t half = PARTS / 2; half; half /= 2)
    for (ends *a = parts, *b = parts + half; a < parts + half; a++, b++) {
      if (precedes(b->least, a->least)) a->least = b->least;
      if (precedes(a->greatest, b->greatest)) a->greatest = b->greatest;
    }
  return parts[0];
}

static void store_ends(const pl_ends_job *job, size_t row, ends found) {
  const size_t size = job->shape.value_bytes;
  for (size_t i = 0; i < 2; i++) {
    item x = i ? found.greatest : found.least;
    store_rank(code_of(job->shape.key_type), job->end_keys, 2 * row + i, x.rank);
    if (size) store(job->end_values, size, 2 * row + i, load(job->values, size, x.place));
  }
}

void pl_ends_cpu(pl_device *device, pl_ends_job job, void *spare) {
  const size_t length = job.shape.length, batch = job.shape.batch;
  if (length > PL_PARALLEL_ENTRIES) {
    for (size_t row = 0; row < batch; row++)
      store_ends(&job, row, scan_in_parts(device, &job, row, spare));
    return;
  }
#pragma omp parallel for num_threads(device->threads) if (length * batch > PL_PARALLEL_ENTRIES)
  for (size_t row = 0; row < batch; row++)
    store_ends(&job, row, scan(&job, row * length, (row + 1) * length));
}
