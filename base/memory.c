#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

struct pl_allocation {
  struct pl_allocation *older;
  pl_memory where;
  void *memory;
};

static pl_status out_of_memory(pl_error *err, size_t count, size_t size) {
  return pl_fail(err, PL_FAILED, "out of memory (%.0f bytes wanted)", (double)count * (double)size);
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
  *entry = (struct pl_allocation){pool->newest, where, memory};
  pool->newest = entry;
  if (where == PL_DEVICE)
    pl_device_zero_2d(device, memory, bytes, (pl_extent){1, bytes});
  else
    memset(memory, 0, bytes);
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
    if (entry->where == PL_HOST)
      free(entry->memory);
    else
      pool->device->driver->release(pool->device, entry->where, entry->memory);
    free(entry);
  }
}

pl_status pl_list_grow(pl_list *list, size_t size, pl_error *err) {
  size_t capacity = pl_max(2 * list->capacity, 64);
  void *items = reallocarray(list->items, capacity, size);
  if (!items) return out_of_memory(err, capacity, size);
  list->items = items;
  list->capacity = capacity;
  return PL_OK;
}
