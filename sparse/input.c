#include "sparse/input.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/util.h"

enum { CHUNK = 1 << 16, SAMPLE_BYTES = 8 << 20 };

typedef struct {
  const char *name, *magic;
} packer;

/* The first is the one that we unpack. */
static const packer packers[] = {{"gzip", "\x1f\x8b\x08"},
                                 {"xz", "\xfd\x37zXZ"},
                                 {"zstd", "\x28\xb5\x2f\xfd"},
                                 {"bzip2", "BZh"},
                                 {"zip", "PK\x03\x04"}};

/* NULL for a plain file. */
static const packer *packer_of(const char *path) {
  char start[8] = {0};
  FILE *file = fopen(path, "rb");
  if (!file) return NULL;
  size_t length = fread(start, 1, sizeof start, file);
  fclose(file);
  for (const packer *p = packers; length && p < packers + PL_LENGTH(packers); p++)
    if (!memcmp(start, p->magic, strlen(p->magic))) return p;
  return NULL;
}

typedef struct {
  gzFile file;
  const char *path;
  pl_error *err;
} unpacker;

static ssize_t unpack(void *cookie, char *to, size_t bytes) {
  const unpacker *u = cookie;
  int code, got = gzread(u->file, to, (unsigned)pl_min(bytes, INT_MAX));
  gzerror(u->file, &code);
  if (got > 0 || code == Z_OK) return got;
  if (code == Z_ERRNO || code == Z_MEM_ERROR) pl_fail_errno(u->err, PL_FAILED, u->path, "read");
  pl_fail(u->err, PL_BAD_INPUT, "%s: the gzip data %s", u->path,
          code == Z_BUF_ERROR ? "ends early; is the file truncated?" : "is damaged");
  return -1;
}

static int seek(void *cookie, off64_t *offset, int whence) {
  *offset = gzseek(((unpacker *)cookie)->file, *offset, whence);
  return *offset < 0 ? -1 : 0;
}

static int finish(void *cookie) {
  gzclose(((unpacker *)cookie)->file);
  free(cookie);
  return 0;
}

static FILE *open_packed(const char *path, pl_error *err) {
  unpacker *u = malloc(sizeof *u);
  if (!u) return NULL;
  *u = (unpacker){gzopen(path, "rb"), path, err};
  gzbuffer(u->file, CHUNK);
  FILE *file =
      u->file ? fopencookie(u, "rb", (cookie_io_functions_t){unpack, NULL, seek, finish}) : NULL;
  if (!file) finish(u);
  return file;
}

FILE *pl_input_open(const char *path, pl_error *err) {
  struct stat info;
  if (!stat(path, &info) && !S_ISREG(info.st_mode)) {
    pl_fail(err, PL_BAD_INPUT, "%s: not a regular file; input is read more than once", path);
    return NULL;
  }
  const packer *p = packer_of(path);
  if (p && p != packers) {
    pl_fail(err, PL_BAD_INPUT, "%s: the file is compressed with %s; unpack it, or use gzip", path,
            p->name);
    return NULL;
  }
  FILE *file = p ? open_packed(path, err) : fopen(path, "rb");
  if (!file) pl_fail_errno(err, PL_BAD_INPUT, path, "open");
  return file;
}

/* Exact up to `sample` bytes. */
static uint64_t measure(const char *path, uint64_t sample) {
  struct stat info;
  if (stat(path, &info) || !S_ISREG(info.st_mode)) return 0;
  if (packer_of(path) != packers) return (uint64_t)info.st_size;
  gzFile file = gzopen(path, "rb");
  char chunk[CHUNK];
  uint64_t bytes = 0;
  for (int got; bytes < sample && (got = gzread(file, chunk, sizeof chunk)) > 0;)
    bytes += (uint64_t)got;
  if (bytes >= sample)
    bytes = (uint64_t)((double)bytes / (double)gzoffset(file) * (double)info.st_size);
  gzclose(file);
  return bytes;
}

uint64_t pl_input_bytes(const char *path) { return measure(path, UINT64_MAX); }
uint64_t pl_input_likely_bytes(const char *path) { return measure(path, SAMPLE_BYTES); }
