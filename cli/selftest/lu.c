/* LU, inverse and solve against GMP. Factors that pass prove their rank, and so whether the matrix
 * should have been refused as singular. */
#include <string.h>

#include "base/util.h"
#include "cli/selftest/trial.h"
#include "gpu_dense/lu_reference.h"

typedef enum {
  ANY,
  ZERO_CORNER,     /* the first pivot needs a row from the lower half */
  SINGULAR_CORNER, /* the first step can take only one pivot */
  SINGULAR_MINORS, /* later steps meet a zero corner, and then a singular one */
  REPEATED_LINES   /* the second column is the first again, and the last row too */
} flaw;

/* Larger matrices are uniformly random, as awkward values are slow to draw. */
enum { MOST_AWKWARD_ROWS = 64 };

typedef struct {
  size_t rows, cols;
  flaw flaw;
} shape;

typedef struct {
  pl_block a; /* on the host */
  pl_lu lu;
  bool invertible;
} problem;

static void add_flaw(const pl_field *f, pl_block a, flaw kind) {
  for (size_t i = 0; i < a.rows; i++) {
    if (kind == ZERO_CORNER && i <= a.rows / 2) pl_field_set_int(f, pl_at(a, i, 0), 0);
    if (kind == REPEATED_LINES || (kind == SINGULAR_CORNER && i < 2))
      pl_field_copy(f, pl_at(a, i, 1), pl_at(a, i, 0));
  }
  for (size_t k = 10; kind == SINGULAR_MINORS && k <= 21; k += 11)
    memcpy(pl_at(a, k, 0), pl_at(a, k - 1, 0), (k + 1) * pl_field_bytes(f));
  if (kind == REPEATED_LINES) memcpy(pl_at(a, a.rows - 1, 0), a.data, pl_block_row_bytes(a));
}

static pl_block draw(trial *t, size_t rows, size_t cols) {
  if (t->saturated || rows <= MOST_AWKWARD_ROWS) return trial_block(t, rows, cols);
  pl_block a = pl_block_alloc(&t->pool, PL_HOST, &t->field, rows, cols);
  if (a.data) pl_block_random(&t->field, a, 0, pl_stream_next(&t->random));
  return a;
}

/* A saturated matrix has rank 1 until its diagonal is changed. */
static bool factor(trial *t, problem *p, shape s) {
  p->a = draw(t, s.rows, s.cols);
  if (pl_lu_init(&p->lu, &t->pool, t->pool.device, t->backend->lu, &t->field, s.rows, s.cols))
    return false;
  for (size_t k = 0; t->saturated && k < pl_min(s.rows, s.cols); k++)
    pl_field_set_int(&t->field, pl_at(p->a, k, k), -2);
  add_flaw(&t->field, p->a, s.flaw);
  p->invertible = pl_lu_factor(&p->lu, trial_upload(t, p->a)) == s.rows && s.rows == s.cols;
  return !trial_failed(t);
}

static pl_block identity(trial *t, size_t n) {
  pl_block b = pl_block_alloc(&t->pool, PL_HOST, &t->field, n, n);
  if (b.data) pl_block_identity(b);
  return b;
}

static pl_block download(trial *t, pl_block b) {
  b = pl_block_clone(&t->pool, PL_HOST, b);
  pl_device_wait(t->pool.device);
  return b;
}

static bool has_right_factors(trial *t, const problem *p) {
  pl_block factors = download(t, p->lu.factors), x = identity(t, p->a.cols);
  return !trial_failed(t) && pl_lu_check_factors(&p->lu, factors, p->a, x);
}

bool check_lu(trial *t) {
  static const shape shapes[] = {{0, 0, ANY},
                                 {1, 1, ANY},
                                 {2, 2, SINGULAR_CORNER},
                                 {7, 7, ZERO_CORNER},
                                 {6, 6, SINGULAR_CORNER},
                                 {21, 21, REPEATED_LINES},
                                 {5, 38, REPEATED_LINES},
                                 {37, 4, ZERO_CORNER}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++) {
    problem p;
    if (!factor(t, &p, shapes[s]) || !has_right_factors(t, &p)) return false;
  }
  return true;
}

/* With no `sides`, the inverse. The result starts out full of other values. */
static bool check_system(trial *t, shape s, size_t sides) {
  problem p;
  if (!factor(t, &p, s)) return false;
  pl_block b = sides ? trial_block(t, s.rows, sides) : identity(t, s.rows);
  pl_block before = trial_block(t, b.rows, b.cols), x = trial_upload(t, before);
  bool solved = sides ? pl_lu_solve(&p.lu, x, trial_upload(t, b)) : pl_lu_invert(&p.lu, x);
  pl_block found = download(t, x);
  if (trial_failed(t) || solved != p.invertible) return false;
  if (solved) return pl_lu_check_product(&t->field, p.a, found, b);
  return has_right_factors(t, &p) && trial_equal(t, x, before);
}

bool check_lu_inverse(trial *t) {
  static const shape shapes[] = {{0, 0, ANY},
                                 {1, 1, ANY},
                                 {5, 5, REPEATED_LINES},
                                 {8, 8, SINGULAR_CORNER},
                                 {17, 17, ZERO_CORNER}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++)
    if (!check_system(t, shapes[s], 0)) return false;
  return true;
}

/* The large matrix spans several of a GPU's panels and bands. A CPU has neither. */
bool check_lu_solve(trial *t) {
  size_t large = t->pool.device->is_gpu ? 231 : 23;
  return check_system(t, (shape){2, 2, ANY}, 1) && check_system(t, (shape){3, 3, ZERO_CORNER}, 9) &&
         check_system(t, (shape){4, 4, REPEATED_LINES}, 2) &&
         check_system(t, (shape){large, large, SINGULAR_MINORS}, 2);
}
