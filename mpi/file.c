/* POSIX calls on disjoint ranges. Unlike MPI-IO's, they say so when the disk is full. */
#include "mpi/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

static void fail(const pl_file *file, pl_error *err) {
  pl_fail_errno(err, PL_FAILED, file->path, file->writing ? "write" : "read");
}

static void move(const pl_file *file, char *data, size_t bytes, uint64_t offset, pl_error *err) {
  for (size_t done = 0; done < bytes && !err->status;) {
    off_t at = (off_t)(offset + done);
    ssize_t count = file->writing ? pwrite(file->descriptor, data + done, bytes - done, at)
                                  : pread(file->descriptor, data + done, bytes - done, at);
    if (count > 0)
      done += (size_t)count;
    else if (!count)
      pl_fail(err, PL_FAILED, "%s: the file is cut short", file->path);
    else if (errno != EINTR)
      fail(file, err);
  }
}

static void open_existing(pl_file *file, pl_error *err) {
  file->descriptor = open(file->path, (file->writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  if (file->descriptor < 0) fail(file, err);
}

static void sync_and_close(const pl_file *file, pl_error *err) {
  if (file->descriptor < 0) return;
  if (file->writing && !err->status && fsync(file->descriptor)) fail(file, err);
  if (close(file->descriptor)) fail(file, err);
}

pl_status pl_file_open(pl_file *file, const pl_grid *grid, const char *path, bool writing,
                       uint64_t offset) {
  *file = (pl_file){grid, path, -1, writing, .offset = offset};
  if (writing && !grid->rank) {
    unlink(path); /* ranks of a killed run may still be writing to it */
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (file->descriptor < 0) fail(file, grid->err);
  }
  if (!pl_grid_agree(grid) && file->descriptor < 0) open_existing(file, grid->err);
  return pl_grid_agree(grid);
}

static void add_hashes(pl_file *file, pl_block b, uint64_t offset) {
  size_t bytes = pl_block_row_bytes(b);
  for (size_t i = 0; i < b.rows && bytes && !file->grid->err->status; i++)
    file->checksum += pl_hash(pl_at(b, i, 0), bytes, offset + i * bytes);
}

void pl_file_move_share(pl_file *file, pl_block share, size_t n) {
  uint64_t offset = file->offset + file->grid->rank * pl_block_bytes(share);
  share.rows = pl_grid_owned(file->grid, n);
  move(file, (char *)share.data, pl_block_bytes(share), offset, file->grid->err);
  add_hashes(file, share, offset);
  file->offset += n * pl_block_row_bytes(share);
}

void pl_file_move_common(pl_file *file, pl_block b) {
  if (!file->writing || !file->grid->rank)
    move(file, (char *)b.data, pl_block_bytes(b), file->offset, file->grid->err);
  if (!file->grid->rank) add_hashes(file, b, file->offset);
  file->offset += pl_block_bytes(b);
}

pl_status pl_file_close(pl_file *file) {
  sync_and_close(file, file->grid->err);
  pl_grid_add(file->grid->all, &file->checksum, 1);
  return pl_grid_agree(file->grid);
}

static pl_status move_start(pl_file file, void *data, size_t bytes, pl_error *err) {
  open_existing(&file, err);
  move(&file, data, bytes, 0, err);
  sync_and_close(&file, err);
  return err->status;
}

pl_status pl_file_read_start(const char *path, void *data, size_t bytes, pl_error *err) {
  return move_start((pl_file){.path = path}, data, bytes, err);
}

pl_status pl_file_write_start(const char *path, void *data, size_t bytes, pl_error *err) {
  return move_start((pl_file){.path = path, .writing = true}, data, bytes, err);
}
