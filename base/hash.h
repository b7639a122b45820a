/* Checksums. Checkpoints hold them, so the function must not change. */
#ifndef PL_BASE_HASH_H
#define PL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64 */
uint64_t pl_hash(const void *data, size_t bytes, uint64_t seed);

#endif
