/* The number-theoretic transform over a prime field, and products of polynomials.
 *
 * An array holds `batch` rows of elements, one after another, and rows go in and come out in their
 * natural order. planczos/queue.h says where the arrays must be. */
#ifndef PLANCZOS_NTT_H
#define PLANCZOS_NTT_H

#include "planczos/prime.h"

PL_BEGIN_API

typedef struct pl_ntt_plan pl_ntt_plan;

typedef enum {
  PL_NTT_FORWARD, /* row[k] = Σ row[j]·ω^(j·k), where ω has the row's length as its order */
  PL_NTT_INVERSE  /* the same with 1/ω, divided by the length */
} pl_ntt_direction;

/* A plan for every power of two up to `longest`, which is itself a power of two up to 2^30 and must
 * divide p − 1. It holds longest/2 elements on the queue's device, and its own copy of the prime.
 *
 * `root` is an element of order `longest`, in ordinary memory. NULL stands for g^((p − 1)/longest),
 * where g is the least number that is not a square mod p. A shorter row's ω is a power of it.
 *
 * After a failure `*out` is NULL and the queue has the message. */
pl_status pl_ntt_plan_create(pl_ntt_plan **out, pl_queue *queue, const pl_prime *prime,
                             size_t longest, const uint64_t *root);

/* Waits for the plan's work. NULL is ignored. */
void pl_ntt_plan_free(pl_ntt_plan *plan);

/* Writes the ω of that length to ordinary memory. */
pl_status pl_ntt_root(pl_ntt_plan *plan, uint64_t *out, size_t length);

/* Transforms each row in place. On a GPU, long rows need as much again of the queue's scratch. */
pl_status pl_ntt(pl_ntt_plan *plan, pl_ntt_direction direction, uint64_t *rows, size_t length,
                 size_t batch);
pl_status pl_ntt_host(pl_ntt_plan *plan, pl_ntt_direction direction, uint64_t *rows, size_t length,
                      size_t batch);

/* Row i of `out` = row i of `a` times row i of `b`, as polynomials with the constant term first.
 * The factors have at least one coefficient. The product has a_length + b_length − 1, which is at
 * most the plan's longest. `out` may overlap the factors. The plan keeps room for the transforms of
 * both, until it is freed. */
pl_status pl_ntt_multiply(pl_ntt_plan *plan, uint64_t *out, const uint64_t *a, size_t a_length,
                          const uint64_t *b, size_t b_length, size_t batch);
pl_status pl_ntt_multiply_host(pl_ntt_plan *plan, uint64_t *out, const uint64_t *a, size_t a_length,
                               const uint64_t *b, size_t b_length, size_t batch);

PL_END_API

#endif
