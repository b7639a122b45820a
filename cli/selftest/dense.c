/* The element-wise and dense kernels against GMP. Outputs start out full of other values. */
#include <string.h>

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

/* Tall blocks repeat their first rows, so that GMP has little to do. The period divides no tile. */
enum { PERIOD = 37 };

static pl_block repeated(trial *t, pl_block period, size_t rows) {
  pl_block b = pl_block_alloc(&t->pool, PL_HOST, &t->field, rows, period.cols);
  for (size_t i = 0; b.data && i < rows; i++)
    memcpy(pl_at(b, i, 0), pl_at(period, i % PERIOD, 0), pl_block_row_bytes(b));
  return b;
}

static pl_block upload_repeated(trial *t, pl_block period, size_t rows) {
  return trial_upload(t, repeated(t, period, rows));
}

typedef struct {
  size_t rows, left, more, cols;
} update_shape;

static bool update_agrees(trial *t, pl_method method, update_shape s, bool accumulate) {
  size_t period = pl_min(s.rows, PERIOD);
  pl_update host = {.accumulate = accumulate, .method = method}, device = host;
  device.left = upload_repeated(t, host.left = trial_block(t, period, s.left), s.rows);
  device.more = upload_repeated(t, host.more = trial_block(t, period, s.more), s.rows);
  device.right = trial_upload(t, host.right = trial_block(t, s.left + s.more, s.cols));
  pl_block expected = trial_block(t, period, s.cols), out = upload_repeated(t, expected, s.rows);
  t->backend->update(t->pool.device, &t->field, out, device);
  if (trial_failed(t)) return false;
  expect_update(&t->field, expected, host);
  return trial_equal(t, out, repeated(t, expected, s.rows));
}

/* out = leftᵀ·right, for blocks that repeat these rows until they have `rows`. */
static void expect_gram(const pl_field *f, pl_block out, pl_block left, pl_block right,
                        size_t rows) {
  mpz_t sum, view;
  mpz_init(sum);
  for (size_t i = 0; i < out.rows; i++) {
    for (size_t j = 0; j < out.cols; j++) {
      pl_word *entry = pl_at(out, i, j);
      pl_reference_dot(f, entry, left, i, right, j);
      mpz_mul_ui(sum, pl_field_view(f, view, entry), rows / PERIOD);
      pl_reference_dot(f, entry, pl_block_rows(left, 0, rows % PERIOD), i,
                       pl_block_rows(right, 0, rows % PERIOD), j);
      mpz_add(sum, sum, pl_field_view(f, view, entry));
      pl_field_set_mpz(f, entry, sum);
    }
  }
  mpz_clear(sum);
}

typedef struct {
  size_t rows, left, more, right;
  bool symmetric; /* then the blocks are equally wide, or `more` is empty */
} gram_shape;

/* A block whose product with `right` is symmetric, if that is wanted. */
static pl_block left_operand(trial *t, size_t cols, pl_block right, bool symmetric) {
  pl_block left = trial_block(t, right.rows, cols);
  uint32_t *diagonal = trial_diagonal(t, right.rows);
  if (!symmetric || !cols || trial_failed(t)) return left;
  pl_block_copy(&t->context->host, left, right);
  if (!t->saturated) pl_reference_scale(&t->field, left, diagonal);
  return left;
}

static bool gram_agrees(trial *t, pl_method method, gram_shape s) {
  pl_block right = trial_block(t, pl_min(s.rows, PERIOD), s.right);
  pl_block left = left_operand(t, s.left, right, s.symmetric);
  pl_block more = left_operand(t, s.more, right, s.symmetric);
  pl_block expected = trial_block(t, s.left + s.more, s.right), out = trial_upload(t, expected);
  t->backend->gram(t->pool.device, &t->field, out,
                   (pl_gram){upload_repeated(t, left, s.rows), upload_repeated(t, more, s.rows),
                             upload_repeated(t, right, s.rows), s.symmetric, method});
  if (trial_failed(t)) return false;
  expect_gram(&t->field, pl_block_rows(expected, 0, s.left), left, right, s.rows);
  expect_gram(&t->field, pl_block_rows(expected, s.left, s.more), more, right, s.rows);
  return trial_equal(t, out, expected);
}

static bool check_update(trial *t, pl_method method) {
  static const update_shape shapes[] = {{1, 1, 0, 1},  {0, 2, 2, 2},  {133, 1, 1, 1},
                                        {37, 3, 2, 5}, {19, 8, 8, 8}, {3, 128, 127, 3},
                                        {2, 0, 0, 3}};
  bool good = true;
  for (size_t i = 0; good && i < PL_LENGTH(shapes); i++)
    good = update_agrees(t, method, shapes[i], i % 2);
  return good;
}

static bool check_gram(trial *t, pl_method method) {
  static const gram_shape shapes[] = {
      {1, 1, 0, 1, false}, {0, 2, 1, 3, false}, {1031, 1, 1, 1, true}, {131, 3, 2, 5, false},
      {66, 4, 0, 4, true}, {70, 3, 3, 3, true}, {9, 17, 17, 17, true}, {5, 2, 0, 128, false}};
  bool good = true;
  for (size_t i = 0; good && i < PL_LENGTH(shapes); i++) good = gram_agrees(t, method, shapes[i]);
  return good;
}

bool check_update_naive(trial *t) { return check_update(t, PL_NAIVE); }
bool check_update_winograd(trial *t) { return check_update(t, PL_WINOGRAD); }
bool check_gram_naive(trial *t) { return check_gram(t, PL_NAIVE); }
bool check_gram_winograd(trial *t) { return check_gram(t, PL_WINOGRAD); }

/* The tensor kernels cut their work to the size of the GPU. Told that it has one multiprocessor,
 * they take modest shapes through many tiles and slabs, and fill their 32-bit sums. */
static bool on_tiny_gpu(trial *t, check_fn *check) {
  pl_device *device = t->pool.device;
  if (!device->is_gpu) return true;
  size_t multiprocessors = device->multiprocessors;
  device->multiprocessors = 1;
  bool good = check(t);
  device->multiprocessors = multiprocessors;
  return good;
}

/* Only the largest prime, which comes with random and with saturated values, gets slow shapes. */
static bool fills_its_words(const trial *t) { return t->field.bits == 64 * t->field.words; }

static bool large_updates(trial *t) {
  enum { FULL_SUM = 1 << 15 }; /* products of bytes */
  size_t longest = FULL_SUM / pl_field_bytes(&t->field);
  const update_shape shapes[] = {{2, longest + 1, 2, 3}, /* too long for a table, so by residues */
                                 {1500, 1, 1, 1},        /* the table stays in shared memory */
                                 {777, 5, 4, 9},     /* it streams, and tiles lie side by side */
                                 {2, longest, 0, 1}, /* the longest sums that a table takes */
                                 {1, FULL_SUM / 2, 0, 1}, /* the longest that residues take */
                                 {1, FULL_SUM / 2, 1, 1}, /* too long for either */
                                 {600, 100, 91, 131}};    /* wide: residues, a slab at a time */
  bool good = true;
  for (size_t i = 0; good && i < (fills_its_words(t) ? PL_LENGTH(shapes) : 2); i++)
    good = update_agrees(t, PL_TENSOR, shapes[i], i % 2 == t->saturated);
  return good;
}

static bool large_grams(trial *t) {
  enum { SEVERAL_FLUSHES = 9 << 15 };
  return gram_agrees(t, PL_TENSOR, (gram_shape){1001, 5, 4, 11, false}) &&
         (!fills_its_words(t) ||
          gram_agrees(t, PL_TENSOR, (gram_shape){SEVERAL_FLUSHES, 1, 0, 1, true}));
}

bool check_update_tensor(trial *t) {
  return check_update(t, PL_TENSOR) && on_tiny_gpu(t, large_updates);
}

bool check_gram_tensor(trial *t) { return check_gram(t, PL_TENSOR) && on_tiny_gpu(t, large_grams); }
