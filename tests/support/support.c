#include "tests/support/support.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

#include "field/prime.h"
#include "sparse/files.h"
#include "sparse/reference.h"

pl_error test_err;
pl_device test_host;
pl_pool test_pool = {.device = &test_host};

/* Text has its own pool, as tests need it while test_err is set. */
static pl_error text_err;
static pl_device text_host;
static pl_pool text_pool = {.device = &text_host};

int test_begin(void **state) {
  (void)state;
  pl_error_clear(&test_err);
  pl_device_open_cpu(&test_host, 2, &test_err);
  pl_device_open_cpu(&text_host, 1, &text_err);
  return 0;
}

int test_end(void **state) {
  (void)state;
  pl_pool_release(&test_pool);
  pl_pool_release(&text_pool);
  pl_device_close(&test_host);
  return 0;
}

uint64_t test_seed(void) {
  const char *seed = getenv("PL_SEED");
  return seed ? strtoull(seed, NULL, 10) : 1;
}

char *test_format(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *made;
  size_t size = (size_t)gmp_vasprintf(&made, format, args) + 1;
  va_end(args);
  char *kept = memcpy(pl_alloc(&text_pool, PL_HOST, size, 1), made, size);
  free(made);
  return kept;
}

static char folder[] = "/tmp/planczos-test-XXXXXX";

static int remove_one(const char *path, const struct stat *info, int type, struct FTW *where) {
  (void)info, (void)type, (void)where;
  return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS); }

const char *test_path(const char *name) {
  static bool made;
  if (!made) {
    assert_non_null(mkdtemp(folder));
    made = !atexit(remove_folder);
  }
  return test_format("%s/%s", folder, name);
}

const char *test_bytes(const char *name, const void *bytes, size_t size) {
  const char *path = test_path(name);
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
  return path;
}

const char *test_file(const char *name, const char *text) {
  return test_bytes(name, text, strlen(text));
}

pl_field test_field(const char *prime) {
  pl_field f;
  if (pl_field_parse(&f, prime, &test_err)) fail_msg("%s", test_err.message);
  return f;
}

pl_block test_block(const pl_field *f, size_t rows, size_t cols, const long *entries) {
  pl_block b = pl_block_alloc(&test_pool, PL_HOST, f, rows, cols);
  for (size_t i = 0; i < rows * cols; i++) pl_field_set_int(f, pl_at(b, 0, i), entries[i]);
  return b;
}

void assert_error(pl_status status, const char *text) {
  if (test_err.status != status || !strstr(test_err.message, text))
    fail_msg("expected status %d with \"%s\", but got %d with \"%s\"", status, text,
             test_err.status, test_err.message);
  pl_error_clear(&test_err);
}

void *test_download(pl_device *from, const void *array, size_t bytes) {
  void *copy = pl_alloc(&test_pool, PL_HOST, bytes, 1);
  pl_device_copy(from, copy, array, bytes);
  if (pl_device_wait(from)) fail_msg("%s", from->err->message);
  return copy;
}

/* It is minus its product with minus the identity. */
pl_block test_read_matrix(const char *path, const char *sm, const char *prime) {
  pl_matrix m;
  pl_field f;
  if (pl_matrix_open(&m, &f, path, sm, prime, NULL, &test_err)) return (pl_block){0};
  size_t cols = pl_matrix_cols(&m);
  pl_block x = pl_block_alloc(&test_pool, PL_HOST, &f, cols, cols);
  pl_block out = pl_block_alloc(&test_pool, PL_HOST, &f, pl_matrix_rows(&m), cols);
  for (size_t j = 0; j < cols; j++) pl_field_set_int(&f, pl_at(x, j, j), -1);
  pl_reference_submul(&test_host, &f, out, 0, &m, x);
  return out;
}

void assert_block(pl_block found, const char *prime, size_t rows, size_t cols,
                  const long *entries) {
  if (test_err.status) fail_msg("%s", test_err.message);
  pl_field f = test_field(prime);
  assert_int_equal(found.rows, rows);
  assert_int_equal(found.cols, cols);
  assert_memory_equal(found.data, test_block(&f, rows, cols, entries).data, pl_block_bytes(found));
}
