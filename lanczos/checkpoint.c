#include "lanczos/checkpoint.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/util.h"
#include "mpi/file.h"

enum { VERSION = 1, LONGEST_HEADER = 4096, FRAME_BYTES = offsetof(pl_header, identity) };
static const char magic[8] = "planczos";

_Static_assert(sizeof(pl_header) == 312 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a change of the format needs a new version, and a reader for the old one");

static uint64_t header_checksum(const pl_header *header) {
  size_t skipped = offsetof(pl_header, version);
  return pl_hash((const char *)header + skipped, header->header_bytes - skipped, 0);
}

static pl_status damaged(pl_error *err, const char *path, const char *why) {
  return pl_fail(err, PL_FAILED, "%s is damaged: %s", path, why);
}

/* So that no header asks for more memory than its file has bytes. */
static bool has_size(const pl_header *h, uint64_t file_bytes) {
  size_t words = PL_MAX_WORDS;
  while (words > 2 && !h->identity.prime[words - 1] && !h->identity.prime[words - 2]) words -= 2;
  double bytes = sizeof *h;
  for (pl_state_block i = 0; i < PL_STATE_BLOCKS; i++) {
    pl_block b = pl_state_outline(h->place, i, h->identity.unknowns, words);
    bytes += (double)b.rows * (double)b.cols * (double)(words * sizeof(pl_word));
  }
  return bytes == (double)file_bytes;
}

pl_status pl_checkpoint_read_header(pl_header *header, const char *path, pl_error *err) {
  union {
    pl_header header;
    char bytes[LONGEST_HEADER];
  } start = {0};
  const pl_header *h = &start.header;
  struct stat info;
  uint64_t file_bytes = stat(path, &info) ? 0 : (uint64_t)info.st_size;
  if (pl_file_read_start(path, &start, pl_min(file_bytes, sizeof start), err)) return err->status;
  if (memcmp(h->magic, magic, sizeof magic) != 0 || h->header_bytes < FRAME_BYTES ||
      h->header_bytes > sizeof start || h->checksum != header_checksum(h))
    return damaged(err, path, "its header fails its checksum");
  if (h->version != VERSION)
    return pl_fail(err, PL_BAD_INPUT, "%s has format version %" PRIu64 "; use a later planczos",
                   path, h->version);
  if (!h->place.width || h->place.width > PL_MAX_BLOCK || !has_size(h, file_bytes))
    return damaged(err, path, "its size is not the one in its header");
  *header = *h;
  return PL_OK;
}

/* Returns the checksum. */
static uint64_t move_body(const pl_grid *grid, const char *path, bool writing,
                          const pl_state *state, size_t n) {
  pl_file file;
  pl_file_open(&file, grid, path, writing, sizeof(pl_header));
  for (pl_state_block i = 0; i < PL_V; i++) pl_file_move_common(&file, state->block[i]);
  for (pl_state_block i = PL_V; i < PL_STATE_BLOCKS; i++)
    pl_file_move_share(&file, state->block[i], n);
  pl_file_close(&file);
  return file.checksum;
}

pl_status pl_checkpoint_read(pl_state *state, const pl_grid *grid, const pl_field *f,
                             const char *path, const pl_header *header) {
  if (move_body(grid, path, false, state, header->identity.unknowns) != header->body_checksum)
    damaged(grid->err, path, "its content fails its checksum");
  for (pl_state_block i = 0; i < PL_STATE_BLOCKS; i++)
    if (!pl_block_is_reduced(f, state->block[i]))
      damaged(grid->err, path, "a value is not below the prime");
  return pl_grid_agree(grid);
}

pl_status pl_checkpoint_write(const pl_grid *grid, const char *path, const pl_identity *identity,
                              const pl_state *state) {
  pl_header header = {.version = VERSION,
                      .header_bytes = sizeof header,
                      .identity = *identity,
                      .place = state->place};
  memcpy(header.magic, magic, sizeof magic);
  header.body_checksum = move_body(grid, path, true, state, identity->unknowns);
  header.checksum = header_checksum(&header);
  if (!grid->rank && !grid->err->status)
    pl_file_write_start(path, &header, sizeof header, grid->err);
  return pl_grid_agree(grid);
}
