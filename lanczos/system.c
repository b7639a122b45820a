#include <stdlib.h>
#include <string.h>

#include "lanczos/context.h"
#include "sparse/files.h"

static const char *keep_path(pl_pool *pool, const char *path) {
  char *copy = path ? pl_alloc(pool, PL_HOST, strlen(path) + 1, 1) : NULL;
  return copy ? memcpy(copy, path, strlen(path) + 1) : NULL;
}

static void open_files(pl_system *system, const char *matrix, const char *sm, const char *prime) {
  pl_error *err = &system->context->err;
  if (!matrix) pl_fail(err, PL_BAD_INPUT, "no matrix was given");
  if (!sm && !prime)
    pl_fail(err, PL_BAD_INPUT, "no prime was given (--prime), nor a .sm file that has one (--sm)");
  matrix = keep_path(&system->paths, matrix);
  sm = keep_path(&system->paths, sm);
  if (!err->status) pl_matrix_open(&system->matrix, &system->field, matrix, sm, prime, err);
}

/* Ranks on different machines can find different files under one name. Sizes that disagree would
 * make their messages disagree; any other difference fails the final check. */
static void compare_with_other_ranks(const pl_system *system) {
  uint64_t shape[PL_MAX_WORDS + 2] = {pl_system_equations(system), pl_system_unknowns(system)};
  memcpy(shape + 2, system->field.p, sizeof system->field.p);
  if (!pl_grid_same(&system->context->grid, shape, sizeof shape))
    pl_fail(&system->context->err, PL_BAD_INPUT,
            "%s: the size or the prime is not the one that rank 0 found",
            system->matrix.sparse.path);
}

pl_status pl_system_open(pl_context *context, pl_system **out, const char *matrix, const char *sm,
                         const char *prime, pl_side side) {
  pl_error_clear(&context->err);
  pl_system *system = calloc(1, sizeof *system);
  if (system) {
    *system = (pl_system){.context = context, .paths = {.device = &context->host}};
    open_files(system, matrix, sm, prime);
    system->matrix.transposed = side == PL_LEFT;
  } else {
    pl_fail(&context->err, PL_FAILED, "out of memory");
  }
  if (!pl_grid_agree(&context->grid) && system) compare_with_other_ranks(system);
  if (pl_grid_agree(&context->grid)) {
    pl_system_free(system);
    system = NULL;
  }
  *out = system;
  return context->err.status;
}

void pl_system_free(pl_system *system) {
  if (system) pl_pool_release(&system->paths);
  free(system);
}

size_t pl_system_equations(const pl_system *system) { return pl_matrix_rows(&system->matrix); }
size_t pl_system_unknowns(const pl_system *system) { return pl_matrix_cols(&system->matrix); }
size_t pl_system_prime_bits(const pl_system *system) { return system->field.bits; }
