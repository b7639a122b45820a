#include <stdlib.h>
#include <string.h>

#include "field/prime.h"
#include "lanczos/context.h"
#include "mpi/distribute.h"
#include "mpi/rows.h"
#include "sparse/files.h"
#include "sparse/formats.h"

static const char *keep_path(pl_pool *pool, const char *path) {
  char *copy = path ? pl_alloc(pool, PL_HOST, strlen(path) + 1, 1) : NULL;
  return copy ? memcpy(copy, path, strlen(path) + 1) : NULL;
}

static void open_files(pl_system *system, const char *matrix, const char *sm, const char *prime,
                       const pl_dimensions *known) {
  pl_error *err = &system->context->err;
  if (!matrix) pl_fail(err, PL_BAD_INPUT, "no matrix was given");
  if (!sm && !prime)
    pl_fail(err, PL_BAD_INPUT, "no prime was given (--prime), nor a .sm file that has one (--sm)");
  matrix = keep_path(&system->pool, matrix);
  sm = keep_path(&system->pool, sm);
  if (!err->status) pl_matrix_open(&system->matrix, &system->field, matrix, sm, prime, known, err);
}

/* Rank 0 goes first, as finding the size can take a pass over the file. */
static pl_status open_in_turn(pl_system *system, const char *matrix, const char *sm,
                              const char *prime) {
  const pl_grid *grid = &system->context->grid;
  if (!grid->rank) open_files(system, matrix, sm, prime, NULL);
  pl_dimensions known = {system->matrix.sparse.rows, system->matrix.sparse.cols};
  if (pl_grid_agree(grid)) return grid->err->status;
  pl_grid_broadcast(grid, &known, sizeof known);
  if (grid->rank) open_files(system, matrix, sm, prime, &known);
  return pl_grid_agree(grid);
}

/* Ranks on different machines can find different files under one name. Sizes that disagree would
 * make their messages disagree; other differences show when they are loaded. */
static pl_status compare_with_other_ranks(const pl_system *system) {
  const pl_grid *grid = &system->context->grid;
  uint64_t shape[PL_MAX_WORDS + 3] = {pl_system_equations(system), pl_system_unknowns(system),
                                      pl_cado_is_binary(&system->matrix.sparse)};
  memcpy(shape + 3, system->field.p, sizeof system->field.p);
  if (!pl_grid_same(grid, shape, sizeof shape))
    pl_fail(grid->err, PL_BAD_INPUT, "%s: the size or the prime is not the one that rank 0 found",
            system->matrix.sparse.path);
  return pl_grid_agree(grid);
}

/* Collective. NULL on every rank, or on none. */
static pl_system *begin(pl_context *context) {
  pl_error_clear(&context->err);
  pl_system *system = calloc(1, sizeof *system);
  if (system)
    *system = (pl_system){.context = context, .pool = {.device = &context->host}};
  else
    pl_fail(&context->err, PL_FAILED, "out of memory");
  if (!pl_grid_agree(&context->grid)) return system;
  free(system);
  return NULL;
}

static pl_status finish(pl_context *context, pl_system **system, pl_side side) {
  if (*system && !context->err.status && !compare_with_other_ranks(*system)) {
    (*system)->matrix.transposed = side == PL_LEFT;
    pl_distribute_index(&(*system)->matrix.sparse, &(*system)->pool, &context->grid);
  }
  if (context->err.status) {
    pl_system_free(*system);
    *system = NULL;
  }
  return context->err.status;
}

pl_status pl_system_open(pl_context *context, pl_system **out, const char *matrix, const char *sm,
                         const char *prime, pl_side side) {
  *out = begin(context);
  if (*out) open_in_turn(*out, matrix, sm, prime);
  return finish(context, out, side);
}

pl_status pl_system_create(pl_context *context, pl_system **out, const pl_rows *own,
                           const char *prime, pl_side side) {
  pl_system *system = *out = begin(context);
  if (system) {
    pl_field_parse(&system->field, prime, &context->err);
    pl_rows_open(&system->matrix, &system->pool, &context->grid, own);
  }
  return finish(context, out, side);
}

void pl_system_free(pl_system *system) {
  if (system) pl_pool_release(&system->pool);
  free(system);
}

size_t pl_system_equations(const pl_system *system) { return pl_matrix_rows(&system->matrix); }
size_t pl_system_unknowns(const pl_system *system) { return pl_matrix_cols(&system->matrix); }
size_t pl_system_prime_bits(const pl_system *system) { return system->field.bits; }

void pl_system_prime(const pl_system *system, uint64_t out[PL_ELEMENT_WORDS]) {
  memcpy(out, system->field.p, sizeof system->field.p);
}
