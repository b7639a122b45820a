#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"

static const char descriptors[] = "/proc/self/fd";

/* A new file in the target's folder, as a rename cannot leave its file system. Where that has
 * nameless files, even a killed process leaves nothing. */
static FILE *create_beside(pl_output *out) {
  const char *slash = strrchr(out->target, '/');
  int folder = slash ? (int)(slash + 1 - out->target) : 0;
  snprintf(out->temporary, sizeof out->temporary, "%.*s.", folder, out->target);
  int fd = access(descriptors, X_OK) ? -1 : open(out->temporary, O_TMPFILE | O_WRONLY, DEFFILEMODE);
  out->nameless = fd >= 0;

  uint64_t unique = pl_random((uint64_t)(pl_now() * 1e9), (uint64_t)getpid()) ^ (uintptr_t)out;
  snprintf(out->temporary, sizeof out->temporary, "%.*s.planczos-%016lx.tmp", folder, out->target,
           unique);
  return out->nameless ? fdopen(fd, "wb") : fopen(out->temporary, "wbx");
}

static FILE *open_stream(pl_output *out) {
  struct stat info;
  if (stat(out->path, &info)) {
    if (errno != ENOENT || !*out->path) return NULL;
    snprintf(out->target, sizeof out->target, "%s", out->path);
    return create_beside(out);
  }
  if (!S_ISREG(info.st_mode)) return fopen(out->path, "wb");
  if (access(out->path, W_OK) || !realpath(out->path, out->target)) return NULL;
  FILE *stream = create_beside(out);
  if (stream) fchmod(fileno(stream), info.st_mode & ACCESSPERMS);
  return stream;
}

pl_status pl_output_probe(const char *path, pl_error *err) {
  struct stat info;
  pl_output out = {.path = path};
  if (!stat(path, &info) && S_ISFIFO(info.st_mode)) { /* closing it would end its reader */
    if (!access(path, W_OK)) return err->status;
  } else if ((out.stream = open_stream(&out))) {
    fclose(out.stream);
    if (*out.temporary) unlink(out.temporary);
    return err->status;
  }
  return pl_fail_errno(err, PL_BAD_INPUT, path, "write");
}

pl_status pl_output_open(pl_output *out, const char *path, pl_error *err) {
  *out = (pl_output){.path = path ? path : "standard output"};
  out->stream = path ? open_stream(out) : stdout;
  return out->stream ? err->status : pl_fail_errno(err, PL_FAILED, path, "write");
}

pl_status pl_output_flush(pl_output *out, pl_error *err) {
  if (out->stream && (fflush(out->stream) || ferror(out->stream) ||
                      (*out->temporary && fsync(fileno(out->stream)))))
    pl_fail_errno(err, PL_FAILED, out->path, "write");
  return err->status;
}

static bool give_name(const pl_output *out) {
  char self[sizeof descriptors + 16];
  snprintf(self, sizeof self, "%s/%d", descriptors, fileno(out->stream));
  return !linkat(AT_FDCWD, self, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW);
}

pl_status pl_output_close(pl_output *out, pl_error *err) {
  if (!out->stream) return err->status;
  bool good = !pl_output_flush(out, err) && (!out->nameless || give_name(out));
  if (out->stream != stdout && fclose(out->stream)) good = false;
  out->stream = NULL;
  if (good && (!*out->temporary || !rename(out->temporary, out->target))) return PL_OK;
  pl_fail_errno(err, PL_FAILED, out->path, "write");
  if (*out->temporary) unlink(out->temporary);
  return err->status;
}
