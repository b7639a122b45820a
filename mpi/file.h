/* One file on a shared file system, of which each rank reads or writes its own rows.
 *
 * Failures go to the grid's error; opening and closing are collective, and agree on it. */
#ifndef PL_MPI_FILE_H
#define PL_MPI_FILE_H

#include "mpi/grid.h"

typedef struct {
  const pl_grid *grid;
  const char *path;
  int descriptor;
  bool writing;
  uint64_t offset; /* of the next block */
  /* The sum of the hashes of the rows so far, each seeded with its offset. That is the same however
   * the rows are shared out. It is this rank's part, until the file is closed. */
  uint64_t checksum;
} pl_file;

/* Writing replaces any file of that name. Close it even if this fails. */
pl_status pl_file_open(pl_file *file, const pl_grid *grid, const char *path, bool writing,
                       uint64_t offset);

/* Reads or writes a block of n rows, of which this is the rank's share. */
void pl_file_move_share(pl_file *file, pl_block share, size_t n);

/* Reads or writes a block that every rank has. */
void pl_file_move_common(pl_file *file, pl_block b);

/* What has been written is on the disk once this succeeds. */
pl_status pl_file_close(pl_file *file);

/* One rank's own access to the start of a file. */
pl_status pl_file_read_start(const char *path, void *data, size_t bytes, pl_error *err);
pl_status pl_file_write_start(const char *path, void *data, size_t bytes, pl_error *err);

#endif
