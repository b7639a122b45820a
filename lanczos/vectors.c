#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/machine.h"
#include "base/util.h"
#include "lanczos/context.h"
#include "sparse/vectors.h"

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

pl_status pl_vectors_alloc(pl_system *system, pl_vectors **out, size_t length, size_t count) {
  pl_vectors *v = *out = begin(system);
  if (v) v->block = pl_block_alloc(&v->pool, PL_HOST, &v->field, length, count);
  return finish(system, out);
}

pl_status pl_vectors_create(pl_system *system, pl_vectors **out, size_t count, pl_role role) {
  pl_error *err = &system->context->err;
  pl_error_clear(err);
  if (!count || count > PL_MAX_DIMENSION)
    pl_fail(err, PL_BAD_INPUT, "the count must be from 1 to 2^32 - 1");
  return pl_vectors_alloc(system, out, role_length(system, role), count);
}

/* How many vectors a rank has the memory for. Even to verify one takes both sides of the system,
 * and the residual. */
static size_t most_vectors(const pl_system *system) {
  size_t elements = 2 * pl_system_equations(system) + pl_system_unknowns(system);
  return pl_machine_share_bytes(system->context->node.ranks) / pl_field_bytes(&system->field) /
         pl_max(elements, 1);
}

pl_status pl_vectors_read(pl_system *system, pl_vectors **out, const char *path, pl_role role) {
  pl_context *context = system->context;
  pl_error_clear(&context->err);
  pl_vectors *v = *out = begin(system);
  pl_vectors_wanted wanted = {role_length(system, role),
                              role == PL_SOLUTIONS ? "unknown" : "equation", most_vectors(system)};
  if (v) v->block = pl_vectors_load(&v->pool, &v->field, path, wanted);
  if (!pl_grid_agree(&context->grid) && v &&
      !pl_grid_same(&context->grid, &v->block.cols, sizeof v->block.cols))
    pl_fail(&context->err, PL_BAD_INPUT, "%s: not as many vectors as rank 0 found", path);
  return finish(system, out);
}

pl_status pl_vectors_fit(const pl_system *system, const pl_vectors *vectors, pl_role role) {
  static const char *const names[] = {[PL_RIGHT_HAND_SIDES] = "right-hand sides",
                                      [PL_SOLUTIONS] = "solutions",
                                      [PL_CERTIFICATES] = "certificates"};
  const pl_grid *grid = &system->context->grid;
  uint64_t hash = 0;
  if (!vectors || vectors->block.rows != role_length(system, role) ||
      memcmp(vectors->field.p, system->field.p, sizeof system->field.p) != 0)
    pl_fail(grid->err, PL_BAD_INPUT, "the %s do not have this system's length and prime",
            names[role]);
  else
    hash = pl_hash(vectors->block.data, pl_block_bytes(vectors->block), vectors->block.cols);
  if (!pl_grid_same(grid, &hash, sizeof hash))
    pl_fail(grid->err, PL_BAD_INPUT, "the %s are not those that rank 0 has", names[role]);
  return pl_grid_agree(grid);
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

void pl_vectors_set(pl_vectors *vectors, size_t row, size_t column, const uint64_t *value,
                    size_t words) {
  pl_field_set_words(&vectors->field, pl_at(vectors->block, row, column), value, words);
}

void pl_vectors_set_int(pl_vectors *vectors, size_t row, size_t column, int64_t value) {
  pl_field_set_int(&vectors->field, pl_at(vectors->block, row, column), value);
}

static pl_status flush(FILE *stream) {
  return fflush(stream) || ferror(stream) ? PL_FAILED : PL_OK;
}

pl_status pl_vectors_write(const pl_vectors *vectors, FILE *stream) {
  pl_vectors_print(stream, &vectors->field, vectors->block);
  return flush(stream);
}

pl_status pl_vectors_write_market(const pl_vectors *vectors, FILE *stream) {
  pl_vectors_print_market(stream, &vectors->field, vectors->block);
  return flush(stream);
}
