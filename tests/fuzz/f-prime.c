#include "field/prime.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

static void parse(const char *text) {
  pl_error err = {0};
  pl_field f;
  if (!pl_field_parse(&f, text, &err) && (f.bits > PL_MAX_BITS || f.p[0] % 2 == 0)) abort();
  fuzz_judge(&err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char name[PATH_MAX + 1], *text = strndup((const char *)data, size);
  snprintf(name, sizeof name, "@%s", fuzz_file("p", data, size));
  parse(name);
  if (*text != '@') parse(text);
  free(text);
  return 0;
}
