#include "primitives/prime.h"

#include <stdlib.h>

#include "field/prime.h"
#include "primitives/queue.h"

pl_status pl_prime_create(pl_prime **out, pl_queue *queue, const char *text) {
  pl_error *err = pl_queue_begin(queue)->err;
  pl_field field;
  *out = NULL;
  if (pl_field_parse(&field, text, err)) return err->status;
  *out = malloc(sizeof **out);
  if (!*out) return pl_fail(err, PL_FAILED, "out of memory");
  (*out)->field = field;
  return PL_OK;
}

void pl_prime_free(pl_prime *prime) { free(prime); }

size_t pl_prime_words(const pl_prime *prime) { return prime->field.words; }

const uint64_t *pl_prime_value(const pl_prime *prime) { return prime->field.p; }
