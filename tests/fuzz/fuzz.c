#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FILES = 4 };

static char folder[] = "/dev/shm/planczos-fuzz-XXXXXX", paths[MOST_FILES][PATH_MAX];

static void remove_folder(void) {
  for (size_t i = 0; i < MOST_FILES; i++) unlink(paths[i]);
  rmdir(folder);
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
  if (!*paths[0] && (!mkdtemp(folder) || atexit(remove_folder))) abort();
  size_t slot = 0;
  while (*paths[slot] && strcmp(strrchr(paths[slot], '/') + 1, name) != 0) slot++;
  snprintf(paths[slot], sizeof *paths, "%s/%s", folder, name);
  FILE *file = fopen(paths[slot], "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file)) abort();
  return paths[slot];
}

void fuzz_judge(const pl_error *err) {
  if (err->status == PL_BAD_INPUT && *err->message) return;
  if (err->status && !strstr(err->message, "out of memory")) abort();
}

static void check_small(void *self, const pl_entry *entries, size_t count) {
  const pl_source *source = self;
  for (const pl_entry *e = entries; e < entries + count; e++)
    if (e->row >= source->rows || e->col >= source->cols || !e->value) abort();
}

static void check_large(void *self, uint32_t row, uint32_t col, mpz_srcptr value) {
  check_small(self, &(pl_entry){row, col, mpz_sgn(value)}, 1);
}

void fuzz_scan(const pl_source *source, pl_error *err) {
  pl_matrix m = {.sparse = *source};
  if (!err->status) pl_matrix_scan(&m, (pl_sink){check_small, check_large, .self = &m.sparse}, err);
  fuzz_judge(err);
}
