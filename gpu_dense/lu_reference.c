#include "gpu_dense/lu_reference.h"

#include "base/util.h"
#include "field/integer.h"

static void addmul(const pl_field *f, mpz_ptr sum, const pl_word *a, const pl_word *b) {
  mpz_t a_view, b_view;
  mpz_addmul(sum, pl_field_view(f, a_view, a), pl_field_view(f, b_view, b));
}

bool pl_lu_check_product(const pl_field *f, pl_block a, pl_block x, pl_block b) {
  bool good = pl_block_is_reduced(f, x);
  mpz_t sum, view;
  mpz_init(sum);
  for (size_t i = 0; i < b.rows; i++) {
    for (size_t j = 0; j < b.cols; j++) {
      mpz_neg(sum, pl_field_view(f, view, pl_at(b, i, j)));
      for (size_t k = 0; k < a.cols; k++) addmul(f, sum, pl_at(a, i, k), pl_at(x, k, j));
      good &= mpz_divisible_p(sum, pl_field_view(f, view, f->p)) != 0;
    }
  }
  mpz_clear(sum);
  return good;
}

static bool is_permutation(const size_t *order, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (order[i] >= count) return false;
    for (size_t j = 0; j < i; j++)
      if (order[j] == order[i]) return false;
  }
  return true;
}

/* Pivots on the diagonal up to the rank, and nothing beyond. */
static bool has_rank(const pl_field *f, pl_block factors, size_t rank) {
  bool good = rank <= pl_min(factors.rows, factors.cols);
  for (size_t k = 0; good && k < rank; k++) good = !pl_field_is_zero(f, pl_at(factors, k, k));
  for (size_t i = rank; i < factors.rows; i++)
    for (size_t j = rank; j < factors.cols; j++) good &= pl_field_is_zero(f, pl_at(factors, i, j));
  return good;
}

/* Checks one column of x. `y` gets U·x. */
static bool same_image(const pl_lu *lu, pl_block factors, pl_block a, pl_block x, size_t col,
                       pl_block y) {
  const pl_field *f = lu->f;
  bool good = true;
  mpz_t found, expected, view;
  mpz_inits(found, expected, NULL);
  for (size_t i = 0; i < a.rows; i++) {
    mpz_set_ui(found, 0);
    mpz_set_ui(expected, 0);
    for (size_t k = i; k < a.cols; k++) addmul(f, found, pl_at(factors, i, k), pl_at(x, k, col));
    pl_field_set_mpz(f, pl_at(y, i, 0), found);
    for (size_t k = 0; k < pl_min(i, a.cols); k++)
      addmul(f, found, pl_at(factors, i, k), pl_at(y, k, 0));
    for (size_t k = 0; k < a.cols; k++)
      addmul(f, expected, pl_at(a, lu->row_order[i], lu->col_order[k]), pl_at(x, k, col));
    good &= mpz_congruent_p(found, expected, pl_field_view(f, view, f->p)) != 0;
  }
  mpz_clears(found, expected, NULL);
  return good;
}

bool pl_lu_check_factors(const pl_lu *lu, pl_block factors, pl_block a, pl_block x) {
  pl_pool pool = {.device = lu->device};
  pl_block y = pl_block_alloc(&pool, PL_HOST, lu->f, a.rows, 1);
  bool good = y.data && is_permutation(lu->row_order, a.rows) &&
              is_permutation(lu->col_order, a.cols) && pl_block_is_reduced(lu->f, factors) &&
              has_rank(lu->f, factors, lu->rank);
  for (size_t col = 0; good && col < x.cols; col++) good = same_image(lu, factors, a, x, col, y);
  pl_pool_release(&pool);
  return good;
}
