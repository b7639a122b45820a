#include "sparse/model.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/util.h"
#include "sparse/vectors.h"

enum { KEY_PRIME, KEY_KERNEL, KEY_SPARSE, KEY_DENSE };
enum { LEAST_WEIGHT = 5 };

/* Column j is drawn with weight (j + COLUMN_SHIFT)^(COLUMN_POWER − 1). */
static const double COLUMN_SHIFT = 9, COLUMN_POWER = 0.05;

pl_status pl_model_init(pl_model *model, pl_pool *pool, const pl_field *f, size_t rows,
                        size_t mean_weight, uint64_t seed) {
  size_t cols = rows - PL_MODEL_DENSE;
  *model = (pl_model){.f = f, .shape = {rows, mean_weight, seed}, .rows = rows, .cols = cols};
  model->kernel = pl_block_alloc(pool, PL_HOST, f, rows, 1);
  model->dense = pl_block_alloc(pool, PL_HOST, f, 1, PL_MODEL_DENSE);
  model->entries = pl_alloc(pool, PL_HOST, cols / 2, sizeof *model->entries);
  model->taken = pl_alloc(pool, PL_HOST, cols, sizeof *model->taken);
  if (!model->taken) return pool->device->err->status;
  pl_block_random(f, model->kernel, 0, pl_random(seed, KEY_KERNEL));
  pl_field_set_int(f, pl_at(model->kernel, rows - 1, 0), 1);
  return PL_OK;
}

/* The sum of three uniform numbers has a deviation of 1/2, so the weight's is 40% of its mean. */
static size_t draw_weight(pl_model_shape shape, pl_stream *random) {
  double bell = -1.5;
  for (int i = 0; i < 3; i++) bell += pl_stream_unit(random);
  double weight = round((double)shape.mean_weight * (1 + 0.8 * bell));
  return pl_min((size_t)fmax(weight, LEAST_WEIGHT), (shape.rows - PL_MODEL_DENSE) / 2);
}

/* A geometric size: nearly always 1, except in the first few dozen columns. */
static int32_t draw_value(size_t col, pl_stream *random) {
  double chance_of_more = 0.003 + 9 / (12 + (double)col);
  int32_t size = 1;
  while (pl_stream_unit(random) < chance_of_more) size++;
  return pl_stream_next(random) & 1 ? size : -size;
}

static pl_stream row_stream(pl_model_shape shape, size_t row) {
  return (pl_stream){.key = pl_random(pl_random(shape.seed, KEY_SPARSE), row)};
}

size_t pl_model_row_weight(pl_model_shape shape, size_t row) {
  pl_stream random = row_stream(shape, row);
  return draw_weight(shape, &random);
}

/* The diagonal comes first, so that no column is empty. */
size_t pl_model_sparse_row(pl_model_shape shape, pl_entry *out, bool *taken, size_t row) {
  pl_stream random = row_stream(shape, row);
  size_t cols = shape.rows - PL_MODEL_DENSE, col = row % cols, weight = draw_weight(shape, &random);
  double low = pow(COLUMN_SHIFT, COLUMN_POWER);
  double span = pow(COLUMN_SHIFT + (double)cols, COLUMN_POWER) - low;
  for (size_t k = 0; k < weight; k++) {
    while (col >= cols || taken[col])
      col = (size_t)fdim(pow(low + span * pl_stream_unit(&random), 1 / COLUMN_POWER), COLUMN_SHIFT);
    taken[col] = true;
    out[k] = (pl_entry){(uint32_t)row, (uint32_t)col, draw_value(col, &random)};
  }
  for (size_t k = 0; k < weight; k++) taken[out[k].col] = false;
  return weight;
}

static void draw_sparse(pl_model *model, size_t row) {
  model->weight = pl_model_sparse_row(model->shape, model->entries, model->taken, row);
}

/* The last dense value cancels the rest of the row's product with the planted vector. */
static void draw_row(pl_model *model, size_t row) {
  const pl_field *f = model->f;
  draw_sparse(model, row);
  pl_block_random(f, model->dense, row, pl_random(model->shape.seed, KEY_DENSE));

  mpz_t sum, value, x, s;
  mpz_inits(sum, value, NULL);
  for (size_t k = 0; k < model->weight; k++) {
    mpz_set_si(value, model->entries[k].value);
    mpz_submul(sum, value, pl_field_view(f, x, pl_at(model->kernel, model->entries[k].col, 0)));
  }
  for (size_t j = 0; j + 1 < PL_MODEL_DENSE; j++)
    mpz_submul(sum, pl_field_view(f, s, pl_at(model->dense, 0, j)),
               pl_field_view(f, x, pl_at(model->kernel, model->cols + j, 0)));
  pl_field_set_mpz(f, pl_at(model->dense, 0, PL_MODEL_DENSE - 1), sum);
  mpz_clears(sum, value, NULL);
}

static void scan_sparse(const pl_source *source, pl_emitter *out) {
  pl_model *model = source->data;
  for (size_t row = 0; row < model->rows && !out->err->status; row++) {
    draw_sparse(model, row);
    for (size_t k = 0; k < model->weight; k++)
      pl_emit(out, row, model->entries[k].col, model->entries[k].value);
  }
}

static void scan_dense(const pl_source *source, pl_emitter *out) {
  pl_model *model = source->data;
  for (size_t row = 0; row < model->rows && !out->err->status; row++) {
    draw_row(model, row);
    mpz_t view;
    for (size_t j = 0; j < PL_MODEL_DENSE; j++)
      pl_emit_mpz(out, row, j, pl_field_view(model->f, view, pl_at(model->dense, 0, j)));
  }
}

pl_matrix pl_model_matrix(pl_model *model) {
  return (pl_matrix){.sparse = {scan_sparse, model->rows, model->cols, "model", .data = model},
                     .dense = {scan_dense, model->rows, PL_MODEL_DENSE, "model", .data = model}};
}

void pl_model_prime(pl_field *f, size_t bits, uint64_t seed) {
  pl_stream random = {.key = pl_random(seed, KEY_PRIME)};
  pl_error ignored = {0};
  mpz_t p;
  mpz_init(p);
  do {
    mpz_set_ui(p, 1);
    for (size_t i = 1; i < bits; i++) {
      mpz_mul_2exp(p, p, 1);
      mpz_add_ui(p, p, pl_stream_next(&random) & 1);
    }
    mpz_nextprime(p, p);
  } while (mpz_sizeinbase(p, 2) != bits);
  pl_field_init(f, p, "", &ignored);
  mpz_clear(p);
}

void pl_model_write(pl_model *model, FILE *sparse, FILE *dense) {
  mpz_t view;
  gmp_fprintf(dense, "%zu %d %Zd\n", model->rows, PL_MODEL_DENSE,
              pl_field_view(model->f, view, model->f->p));
  for (size_t row = 0; row < model->rows && !ferror(sparse) && !ferror(dense); row++) {
    draw_row(model, row);
    uint32_t weight = (uint32_t)model->weight;
    fwrite(&weight, sizeof weight, 1, sparse);
    for (size_t k = 0; k < weight; k++) {
      uint32_t pair[] = {model->entries[k].col, (uint32_t)model->entries[k].value};
      fwrite(pair, sizeof pair, 1, sparse);
    }
    pl_vectors_print(dense, model->f, model->dense);
  }
}
