#include "sparse/files.h"

#include <string.h>

#include "field/prime.h"
#include "sparse/formats.h"
#include "sparse/input.h"
#include "sparse/text.h"

static bool is_binary(const char *path, pl_error *err) {
  FILE *file = pl_input_open(path, err);
  if (!file) return false;
  char start[16];
  size_t length = fread(start, 1, sizeof start, file);
  fclose(file);
  if (!length) pl_fail(err, PL_BAD_INPUT, "%s: the file is empty", path);
  return !pl_text_recognise(start, length);
}

static pl_status open_sparse(pl_source *out, const char *path, const pl_dimensions *known,
                             pl_error *err) {
  if (is_binary(path, err)) return pl_cado_open(out, path, known, err);
  return pl_market_recognise(path, err) ? pl_market_open(out, path, err)
                                        : pl_sms_open(out, path, err);
}

/* `stated` is the prime in the header of that file. */
static pl_status check_prime(const pl_field *f, const pl_field *stated, const char *path,
                             pl_error *err) {
  if (!memcmp(f->p, stated->p, sizeof f->p)) return err->status;
  char text[PL_MESSAGE_BYTES];
  mpz_t ours, theirs;
  gmp_snprintf(text, sizeof text, "%s: the header's prime %Zd differs from the prime given, %Zd",
               path, pl_field_view(stated, theirs, stated->p), pl_field_view(f, ours, f->p));
  return pl_fail(err, PL_BAD_INPUT, "%s", text);
}

pl_status pl_matrix_open(pl_matrix *m, pl_field *f, const char *path, const char *sm_path,
                         const char *prime, const pl_dimensions *known, pl_error *err) {
  *m = (pl_matrix){0};
  *f = (pl_field){0};
  if (prime && pl_field_parse(f, prime, err)) return err->status;
  if (!sm_path) return open_sparse(&m->sparse, path, known, err);

  pl_field stated = {0};
  if (pl_sm_open(&m->dense, &stated, sm_path, err)) return err->status;
  if (!prime) *f = stated;
  if (check_prime(f, &stated, sm_path, err) || open_sparse(&m->sparse, path, known, err))
    return err->status;
  if (m->dense.rows != m->sparse.rows)
    return pl_fail(err, PL_BAD_INPUT, "%s: the header gives %zu rows, but %s has %zu", sm_path,
                   m->dense.rows, path, m->sparse.rows);
  if (m->sparse.cols + m->dense.cols > PL_MAX_DIMENSION)
    return pl_fail(err, PL_BAD_INPUT, "%s: with %s, more than 2^32 - 1 columns", sm_path, path);
  return PL_OK;
}
