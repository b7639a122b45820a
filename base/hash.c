#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t pl_hash(const void *data, size_t bytes, uint64_t seed) {
  return XXH64(data ? data : "", data ? bytes : 0, seed);
}
