/* A folder of numbered checkpoint files, which one process holds at a time. */
#ifndef PL_BASE_FOLDER_H
#define PL_BASE_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
  char text[PATH_MAX + 64];
} pl_path;

/* Numbers count from 1. File 0 is the one that is being written. */
pl_path pl_folder_file(const char *folder, uint64_t number);
pl_path pl_folder_lock_file(const char *folder);

/* The highest number in use that is below `limit`, or 0. */
uint64_t pl_folder_newest(const char *folder, uint64_t limit);

/* Gives file 0 that number, and once that is on the disk, removes all others but `kept`. */
pl_status pl_folder_commit(const char *folder, uint64_t number, uint64_t kept, pl_error *err);

/* Start it zeroed. The system releases it when the process ends, however that happens. */
typedef struct {
  bool held, created;
  bool enforced; /* false on a file system that has no locks */
  int descriptor;
} pl_lock;

/* Creates the folder if need be. PL_BAD_INPUT if it cannot be written, or is in use. */
pl_status pl_folder_lock(pl_lock *lock, const char *folder, pl_error *err);
void pl_folder_unlock(pl_lock *lock, const char *folder);

#endif
