#include <stdlib.h>
#include <string.h>

#include "lanczos/context.h"
#include "sparse/files.h"

_Static_assert((int)PL_ELEMENT_WORDS == (int)PL_MAX_WORDS, "pl_vectors_get fills a whole element");

static size_t role_length(const pl_system *system, pl_role role) {
  return role == PL_SOLUTIONS ? pl_system_unknowns(system) : pl_system_equations(system);
}

static pl_vectors *begin(pl_system *system) {
  pl_vectors *vectors = malloc(sizeof *vectors);
  if (vectors)
    *vectors = (pl_vectors){.field = system->field, .pool = {.device = &system->context->host}};
  else
    pl_fail(&system->context->err, PL_FAILED, "out of memory");
  return vectors;
}

/* Frees the vectors if any rank has failed. */
static pl_status finish(const pl_system *system, pl_vectors **vectors) {
  pl_status status = pl_grid_agree(&system->context->grid);
  if (status) {
    pl_vectors_free(*vectors);
    *vectors = NULL;
  }
  return status;
}

pl_status pl_vectors_create(pl_system *system, pl_vectors **out, size_t length, size_t count) {
  pl_vectors *v = *out = begin(system);
  if (v) v->block = pl_block_alloc(&v->pool, PL_HOST, &v->field, length, count);
  return finish(system, out);
}

pl_status pl_vectors_read(pl_system *system, pl_vectors **out, const char *path, pl_role role) {
  pl_context *context = system->context;
  pl_error_clear(&context->err);
  pl_vectors *v = *out = begin(system);
  if (v)
    v->block = pl_vectors_load(&v->pool, &v->field, path, role_length(system, role),
                               role == PL_SOLUTIONS ? "unknown" : "equation");
  if (!pl_grid_agree(&context->grid) && v &&
      !pl_grid_same(&context->grid, &v->block.cols, sizeof v->block.cols))
    pl_fail(&context->err, PL_BAD_INPUT, "%s: not as many vectors as rank 0 found", path);
  return finish(system, out);
}

pl_status pl_vectors_fit(const pl_system *system, const pl_vectors *vectors, pl_role role) {
  pl_error *err = &system->context->err;
  if (!vectors || vectors->block.rows != role_length(system, role) ||
      memcmp(vectors->field.p, system->field.p, sizeof system->field.p) != 0)
    pl_fail(err, PL_BAD_INPUT, "the %s do not have this system's length and prime",
            role == PL_SOLUTIONS ? "solutions" : "right-hand sides");
  return err->status;
}

void pl_vectors_free(pl_vectors *vectors) {
  if (vectors) pl_pool_release(&vectors->pool);
  free(vectors);
}

size_t pl_vectors_length(const pl_vectors *vectors) { return vectors->block.rows; }
size_t pl_vectors_count(const pl_vectors *vectors) { return vectors->block.cols; }

void pl_vectors_get(const pl_vectors *vectors, uint64_t out[PL_ELEMENT_WORDS], size_t row,
                    size_t column) {
  memset(out, 0, PL_ELEMENT_WORDS * sizeof *out);
  pl_field_copy(&vectors->field, out, pl_at(vectors->block, row, column));
}

pl_status pl_vectors_write(const pl_vectors *vectors, FILE *stream) {
  pl_vectors_print(stream, &vectors->field, vectors->block);
  return fflush(stream) || ferror(stream) ? PL_FAILED : PL_OK;
}
