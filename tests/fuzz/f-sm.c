#include "sparse/formats.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  pl_error err = {0};
  pl_source source;
  pl_field prime;
  pl_sm_open(&source, &prime, fuzz_file("a", data, size), &err);
  fuzz_scan(&source, &err);
  return 0;
}
