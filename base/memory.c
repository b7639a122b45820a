#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

struct pl_allocation {
  struct pl_allocation *older;
  pl_memory where;
  void *memory;
  size_t device_bytes;
};

static pl_status out_of_memory(pl_error *err, size_t count, size_t size) {
  return pl_fail(err, PL_FAILED, "out of memory (%.0f bytes wanted)", (double)count * (double)size);
}

/* The first touch of a page is slow, so large arrays get theirs from all threads. */
static void zero_host(char *memory, size_t bytes, int threads) {
  enum { PART = 4 << 20 };
#pragma omp parallel for num_threads(threads) if (bytes > PART)
  for (size_t at = 0; at < bytes; at += PART) memset(memory + at, 0, pl_min(PART, bytes - at));
}

void *pl_alloc(pl_pool *pool, pl_memory where, size_t count, size_t size) {
  pl_device *device = pool->device;
  if (device->err->status) return NULL;
  size_t bytes;
  struct pl_allocation *entry = malloc(sizeof *entry);
  void *memory = NULL;
  if (entry && !__builtin_mul_overflow(count, size, &bytes))
    memory =
        where == PL_HOST ? pl_host_allocate(bytes) : device->driver->allocate(device, where, bytes);
  if (!memory) {
    free(entry);
    out_of_memory(device->err, count, size);
    return NULL;
  }
  *entry = (struct pl_allocation){pool->newest, where, memory, where == PL_DEVICE ? bytes : 0};
  pl_device_hold(device, entry->device_bytes);
  pool->newest = entry;
  if (where == PL_DEVICE)
    pl_device_zero_2d(device, memory, bytes, (pl_extent){1, bytes});
  else
    zero_host(memory, bytes, device->threads);
  return device->err->status ? NULL : memory;
}

void *pl_upload(pl_pool *pool, const void *items, size_t count, size_t size) {
  void *copy = pl_alloc(pool, PL_DEVICE, count, size);
  pl_device_copy(pool->device, copy, items, count * size);
  return copy;
}

void pl_pool_release(pl_pool *pool) {
  while (pool->newest) {
    struct pl_allocation *entry = pool->newest;
    pool->newest = entry->older;
    if (entry->where == PL_HOST) {
      free(entry->memory);
    } else {
      pool->device->driver->release(pool->device, entry->where, entry->memory);
      pool->device->bytes_held -= entry->device_bytes;
    }
    free(entry);
  }
}

/* By an eighth: the new part is touched at once, and a large array moves without being copied. */
pl_status pl_list_grow(pl_list *list, size_t size, pl_device *host) {
  size_t capacity = list->capacity + list->capacity / 8 + 64;
  char *items = reallocarray(list->items, capacity, size);
  if (!items) return out_of_memory(host->err, capacity, size);
  pl_host_use_huge_pages(items, capacity * size);
  zero_host(items + list->capacity * size, (capacity - list->capacity) * size, host->threads);
  list->items = items;
  list->capacity = capacity;
  return PL_OK;
}
