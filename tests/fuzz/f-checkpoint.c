/* Reads a checkpoint as a run would. The header's checksum is mended first, or nothing would get
 * past it. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/util.h"
#include "lanczos/checkpoint.h"
#include "tests/fuzz/fuzz.h"

static const char *write_mended(const uint8_t *data, size_t size) {
  enum { SKIPPED = offsetof(pl_header, version) };
  pl_header *h = calloc(1, pl_max(size, sizeof *h));
  memcpy(h, data, size);
  if (h->header_bytes >= SKIPPED && h->header_bytes <= size)
    h->checksum = pl_hash((char *)h + SKIPPED, h->header_bytes - SKIPPED, 0);
  const char *path = fuzz_file("checkpoint", h, size);
  free(h);
  return path;
}

static void read_body(const pl_grid *grid, const char *path, const pl_header *h) {
  mpz_t view;
  pl_field f;
  pl_device host;
  pl_device_open_cpu(&host, 1, grid->err);
  pl_state state = {.pool.device = &host};
  if (!pl_field_init(&f, mpz_roinit_n(view, h->identity.prime, PL_MAX_WORDS), path, grid->err)) {
    if (pl_state_prepare(&state, h->place, &f, h->identity.unknowns)) abort();
    pl_checkpoint_read(&state, grid, &f, path, h);
  }
  pl_state_drop(&state);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static pl_error err;
  static pl_grid grid;
  if (!grid.err) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    MPI_Init(NULL, NULL);
    pl_grid_open(&grid, MPI_COMM_SELF, &err);
  }
  pl_error_clear(&err);
  const char *path = write_mended(data, size);
  pl_header header;
  if (!pl_checkpoint_read_header(&header, path, &err)) read_body(&grid, path, &header);
  return 0;
}
