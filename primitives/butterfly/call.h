/* One public call, from its checks to its status. A call and its _host form share a body, which
 * names each array once and gets back the pointer that the kernels can use. */
#ifndef PL_PRIMITIVES_BUTTERFLY_CALL_H
#define PL_PRIMITIVES_BUTTERFLY_CALL_H

#include "base/memory.h"
#include "planczos/queue.h"
#include "primitives/butterfly/kernels.h"

typedef struct {
  pl_device *device;
  pl_error *err;
  const pl_kernels *kernels;
  bool copies;  /* the caller's arrays are on the host, and the kernels run on a GPU */
  pl_pool pool; /* of the copies */
  struct {
    void *to;
    const void *from;
    size_t bytes;
  } results[2];
  size_t result_count;
} pl_call;

/* For a call whose arrays are in the queue's memory; and for one whose arrays are on the host. */
pl_call pl_call_on_device(pl_queue *queue);
pl_call pl_call_on_host(pl_queue *queue);

/* Refuses all but a power of two up to PL_LONGEST. */
pl_status pl_call_check_length(pl_call *call, size_t length);

/* Refuses a `value` that is none of the enumeration's, of which `last` is the greatest. */
pl_status pl_call_check_choice(pl_call *call, const char *name, int value, int last);

/* An array that the call reads, writes, or changes in place, with entries of that size. It is
 * refused if it is NULL, misaligned or impossibly large. After a failure, these return NULL. */
const void *pl_call_input(pl_call *call, const void *array, pl_shape rows, size_t size);
void *pl_call_output(pl_call *call, void *array, pl_shape rows, size_t size);
void *pl_call_in_place(pl_call *call, void *array, pl_shape rows, size_t size);

/* Whether nothing has failed, and there are entries to work on. */
static inline bool pl_call_has_work(const pl_call *call, pl_shape rows) {
  return !call->err->status && rows.length && rows.batch;
}

/* Brings copied results back, and frees the copies. */
pl_status pl_call_end(pl_call *call);

#endif
