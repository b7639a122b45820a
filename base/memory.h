/* Allocations that end together, and arrays that grow. */
#ifndef PL_BASE_MEMORY_H
#define PL_BASE_MEMORY_H

#include "base/device.h"

/* Start one as {.device = d}; pl_pool_release frees all that came from it. */
typedef struct {
  pl_device *device;
  struct pl_allocation *newest;
} pl_pool;

/* `count` zeroed items. NULL if and only if the device's error is set, now or from before. */
void *pl_alloc(pl_pool *pool, pl_memory where, size_t count, size_t size);

/* A copy in device memory of a host array. */
void *pl_upload(pl_pool *pool, const void *items, size_t count, size_t size);

void pl_pool_release(pl_pool *pool);

/* A host array of items of one size. Start it zeroed; free `items` at the end. */
typedef struct {
  void *items;
  size_t count, capacity;
} pl_list;

pl_status pl_list_grow(pl_list *list, size_t size, pl_device *host);

/* Appends an uninitialised item and returns it; NULL when memory runs out. */
static inline void *pl_list_push(pl_list *list, size_t size, pl_device *host) {
  if (list->count == list->capacity && pl_list_grow(list, size, host)) return NULL;
  return (char *)list->items + size * list->count++;
}

#endif
