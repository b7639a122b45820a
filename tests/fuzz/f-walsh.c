#include <stdlib.h>

#include "cli/walsh_input.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = fuzz_file("f", data, size);
  for (int is_sbox = 0; is_sbox <= 1; is_sbox++) {
    pl_error err = {0};
    pl_device host;
    pl_list values = {0};
    pl_device_open_cpu(&host, 1, &err);
    if (!cli_read_function(&values, path, is_sbox, &host) &&
        (values.count < 2 || values.count & (values.count - 1)))
      abort();
    fuzz_judge(&err);
    free(values.items);
    pl_device_close(&host);
  }
  return 0;
}
