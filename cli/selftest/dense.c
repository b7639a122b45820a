/* The element-wise and dense kernels against GMP. Outputs start out full of other values. */
#include "base/util.h"
#include "cli/selftest/trial.h"
#include "sparse/reference.h"

bool check_scale(trial *t) {
  pl_block expected = trial_block(t, 131, 3), in = trial_upload(t, expected);
  uint32_t *diagonal = trial_diagonal(t, in.rows);
  t->backend->scale(t->pool.device, &t->field, in, in,
                    pl_upload(&t->pool, diagonal, in.rows, sizeof *diagonal));
  if (trial_failed(t)) return false;
  pl_reference_scale(&t->field, expected, diagonal);
  return trial_equal(t, in, expected);
}

bool check_sum(trial *t) {
  enum { ROWS = 67, COLS = 3, PARTS = 5 };
  pl_block parts = trial_block(t, (size_t)PARTS * ROWS, COLS),
           expected = trial_block(t, ROWS, COLS);
  pl_block out = trial_upload(t, expected);
  t->backend->sum(t->pool.device, &t->field, out, trial_upload(t, parts));
  if (trial_failed(t)) return false;
  mpz_t sum, view;
  mpz_init(sum);
  for (size_t i = 0; i < (size_t)ROWS * COLS; i++) {
    mpz_set_ui(sum, 0);
    for (size_t k = 0; k < PARTS; k++)
      mpz_add(sum, sum, pl_field_view(&t->field, view, pl_at(parts, k * ROWS, i)));
    pl_field_set_mpz(&t->field, pl_at(expected, 0, i), sum);
  }
  mpz_clear(sum);
  return trial_equal(t, out, expected);
}

static void expect_update(const pl_field *f, pl_block out, pl_update u) {
  mpz_t sum, a, b;
  mpz_init(sum);
  for (size_t i = 0; i < out.rows; i++) {
    for (size_t j = 0; j < out.cols; j++) {
      mpz_mul_ui(sum, pl_field_view(f, a, pl_at(out, i, j)), u.accumulate);
      for (size_t k = 0; k < u.right.rows; k++) {
        pl_word *factor = k < u.left.cols ? pl_at(u.left, i, k) : pl_at(u.more, i, k - u.left.cols);
        mpz_addmul(sum, pl_field_view(f, a, factor), pl_field_view(f, b, pl_at(u.right, k, j)));
      }
      pl_field_set_mpz(f, pl_at(out, i, j), sum);
    }
  }
  mpz_clear(sum);
}

static bool check_update(trial *t, pl_method method) {
  static const struct {
    size_t rows, left, more, cols;
  } shapes[] = {{1, 1, 0, 1},  {0, 2, 2, 2},  {133, 1, 1, 1},
                {37, 3, 2, 5}, {19, 8, 8, 8}, {3, 128, 127, 3}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++) {
    size_t rows = shapes[s].rows, cols = shapes[s].cols;
    pl_update host = {.accumulate = s % 2, .method = method}, device = host;
    device.left = trial_upload(t, host.left = trial_block(t, rows, shapes[s].left));
    device.more = trial_upload(t, host.more = trial_block(t, rows, shapes[s].more));
    device.right =
        trial_upload(t, host.right = trial_block(t, shapes[s].left + shapes[s].more, cols));
    pl_block expected = trial_block(t, rows, cols), out = trial_upload(t, expected);
    t->backend->update(t->pool.device, &t->field, out, device);
    if (trial_failed(t)) return false;
    expect_update(&t->field, expected, host);
    if (!trial_equal(t, out, expected)) return false;
  }
  return true;
}

static bool check_gram(trial *t, pl_method method) {
  static const struct {
    size_t rows, left, right; /* right = 0: the left block again, with a symmetric result */
  } shapes[] = {{1, 1, 1},  {0, 2, 3},  {1031, 1, 0}, {131, 3, 5},
                {66, 4, 0}, {9, 17, 0}, {5, 2, 128}};
  for (size_t s = 0; s < PL_LENGTH(shapes); s++) {
    bool symmetric = !shapes[s].right;
    pl_block left = trial_block(t, shapes[s].rows, shapes[s].left);
    pl_block right = symmetric ? left : trial_block(t, shapes[s].rows, shapes[s].right);
    pl_block expected = trial_block(t, left.cols, right.cols), out = trial_upload(t, expected);
    t->backend->gram(t->pool.device, &t->field, out,
                     (pl_gram){trial_upload(t, left), trial_upload(t, right), symmetric, method});
    if (trial_failed(t)) return false;
    for (size_t i = 0; i < out.rows; i++)
      for (size_t j = 0; j < out.cols; j++)
        pl_reference_dot(&t->field, pl_at(expected, i, j), left, i, right, j);
    if (!trial_equal(t, out, expected)) return false;
  }
  return true;
}

bool check_update_naive(trial *t) { return check_update(t, PL_NAIVE); }
bool check_update_winograd(trial *t) { return check_update(t, PL_WINOGRAD); }
bool check_gram_naive(trial *t) { return check_gram(t, PL_NAIVE); }
bool check_gram_winograd(trial *t) { return check_gram(t, PL_WINOGRAD); }
