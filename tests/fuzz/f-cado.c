/* The binary reader, behind the recognition of formats. The last two bytes, unless one is 0, give
 * the lengths of the companion files, whose weights are the data's first words. */
#include <stdlib.h>
#include <unistd.h>

#include "base/util.h"
#include "sparse/files.h"
#include "sparse/formats.h"
#include "tests/fuzz/fuzz.h"

static void write_companion(const char *name, const uint8_t *data, size_t bytes) {
  const char *path = fuzz_file(name, data, bytes);
  if (!bytes) unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2) return 0;
  size -= 2;
  write_companion("m.rw.bin", data, pl_min(data[size], size));
  write_companion("m.cw.bin", data, pl_min(data[size + 1], size));
  pl_error err = {0};
  pl_matrix m;
  pl_field f;
  pl_matrix_open(&m, &f, fuzz_file("m.bin", data, size), NULL, NULL, NULL, &err);
  fuzz_scan(&m.sparse, &err);
  if (err.status || !pl_cado_is_binary(&m.sparse)) return 0;

  uint32_t *weights = calloc(m.sparse.rows + 1, sizeof *weights);
  pl_cado_weigh_rows(&m.sparse, weights, &err);
  m.sparse.row_weights = weights;
  fuzz_scan(&m.sparse, &err);
  free(weights);
  return 0;
}
