/* What stands behind the public handles. */
#ifndef PL_LANCZOS_CONTEXT_H
#define PL_LANCZOS_CONTEXT_H

#include "lanczos/backend.h"
#include "mpi/node.h"
#include "planczos/planczos.h"
#include "sparse/source.h"

struct pl_context {
  pl_options options;
  pl_error err;
  pl_grid grid;
  pl_device device; /* for blocks of vectors: the GPU, or the CPU */
  pl_device host;   /* for small matrices and for checks */
  const pl_backend *backend;
  pl_statistics statistics;
  double entry_products; /* summed over the iterations, for the rate */
  bool stop;             /* the caller's `progress` has asked for it */
  bool fault;            /* the PL_WRONG in `err` is the hardware's doing, not bad luck */
  pl_node node;
  int gpu_sharers;         /* the most ranks that use one of this node's GPUs */
  uint64_t resident_bytes; /* as the latest call began */
};

struct pl_system {
  pl_context *context;
  pl_field field;
  pl_matrix matrix;
  pl_pool pool;
};

struct pl_vectors {
  pl_field field;
  pl_block block;
  pl_pool pool;
};

/* Passes a message to the caller's `note`. */
void pl_note(const pl_context *context, pl_note_kind kind, const char *format, ...) PL_PRINTF(3);

static inline bool pl_cancelled(const pl_context *context) {
  return context->options.cancel && context->options.cancel(context->options.user);
}

/* Records PL_WRONG, of a kind that the same steps should not meet again. */
pl_status pl_fault(pl_context *context, const char *format, ...) PL_PRINTF(2);

/* Around a call that solves. The second is collective. */
void pl_statistics_begin(const pl_system *system);
void pl_statistics_end(pl_context *context);

/* Collective. `*out` = new zeroed vectors, or NULL on every rank after a failure on any. */
pl_status pl_vectors_alloc(pl_system *system, pl_vectors **out, size_t length, size_t count);

/* Collective. PL_BAD_INPUT unless the vectors have this system's prime and the length for that
 * role, and are the same on every rank. */
pl_status pl_vectors_fit(const pl_system *system, const pl_vectors *vectors, pl_role role);

#endif
