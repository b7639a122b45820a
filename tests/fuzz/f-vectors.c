#include <stdlib.h>

#include "field/prime.h"
#include "sparse/vectors.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static pl_field f;
  const char *path = fuzz_file("b", data, size);
  for (size_t rows = 0; rows <= 3; rows++) {
    pl_error err = {0};
    pl_device host;
    pl_device_open_cpu(&host, 1, &err);
    pl_pool pool = {.device = &host};
    if (!f.words) pl_field_parse(&f, "7", &err);
    pl_block b = pl_vectors_load(&pool, &f, path, (pl_vectors_wanted){rows, "equation", 1000});
    if (!err.status && (b.rows != rows || !b.cols || !pl_block_is_reduced(&f, b))) abort();
    fuzz_judge(&err);
    pl_pool_release(&pool);
  }
  return 0;
}
