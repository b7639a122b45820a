/* A prime field, for the Walsh transform and the NTT.
 *
 * An element is pl_prime_words() little-endian 64-bit words, and is a plain residue in [0, p). An
 * array of elements in a GPU's memory starts on a multiple of 16 bytes. */
#ifndef PLANCZOS_PRIME_H
#define PLANCZOS_PRIME_H

#include <stddef.h>
#include <stdint.h>

#include "planczos/queue.h"

PL_BEGIN_API

typedef struct pl_prime pl_prime;

/* `text` names an odd prime below 2^1024: in decimal, with 0x, as an expression such as
 * "2^64-2^32+1", or as @FILE. After a failure `*out` is NULL and the queue has the message. The
 * prime can be used with any queue, and by many threads at once. */
pl_status pl_prime_create(pl_prime **out, pl_queue *queue, const char *text);

/* NULL is ignored. */
void pl_prime_free(pl_prime *prime);

/* Two words for each 128 bits of p, or part of them. */
size_t pl_prime_words(const pl_prime *prime);

/* p itself, in that many words. */
const uint64_t *pl_prime_value(const pl_prime *prime);

PL_END_API

#endif
