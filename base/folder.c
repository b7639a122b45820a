#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A killed run can take a moment to let go. */
enum { LOCK_TRIES = 20, LOCK_PAUSE_MICROSECONDS = 50000 };

#define NAME "checkpoint-%06" PRIu64 ".plz"

pl_path pl_folder_file(const char *folder, uint64_t number) {
  pl_path path;
  if (number)
    snprintf(path.text, sizeof path.text, "%s/" NAME, folder, number);
  else
    snprintf(path.text, sizeof path.text, "%s/checkpoint.tmp", folder);
  return path;
}

pl_path pl_folder_lock_file(const char *folder) {
  pl_path path;
  snprintf(path.text, sizeof path.text, "%s/checkpoint.lock", folder);
  return path;
}

/* 0 for any name but one that we would write. */
static uint64_t number_in(const char *name) {
  char expected[64];
  uint64_t number = strtoull(name + strcspn(name, "0123456789"), NULL, 10);
  snprintf(expected, sizeof expected, NAME, number);
  return strcmp(name, expected) ? 0 : number;
}

uint64_t pl_folder_newest(const char *folder, uint64_t limit) {
  DIR *listing = opendir(folder);
  if (!listing) return 0;
  uint64_t newest = 0;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    uint64_t number = number_in(entry->d_name);
    if (number > newest && number < limit) newest = number;
  }
  closedir(listing);
  return newest;
}

/* Some file systems cannot sync a folder, and need not. */
static bool sync_folder(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  bool good = descriptor >= 0 && (!fsync(descriptor) || errno == EINVAL);
  if (descriptor >= 0) close(descriptor);
  return good;
}

pl_status pl_folder_commit(const char *folder, uint64_t number, uint64_t kept, pl_error *err) {
  pl_path path = pl_folder_file(folder, number);
  if (rename(pl_folder_file(folder, 0).text, path.text) || !sync_folder(folder))
    return pl_fail_errno(err, PL_FAILED, path.text, "write");
  while ((number = pl_folder_newest(folder, number)))
    if (number != kept) unlink(pl_folder_file(folder, number).text);
  return PL_OK;
}

static bool make_folders(const char *folder) {
  pl_path path;
  snprintf(path.text, sizeof path.text, "%s/", folder);
  for (char *end = path.text; (end = strchr(end + 1, '/'));) {
    *end = '\0';
    if (access(path.text, F_OK) && mkdir(path.text, ACCESSPERMS) && errno != EEXIST) return false;
    *end = '/';
  }
  return !access(folder, R_OK | W_OK | X_OK);
}

/* False if another process has the lock, or has just removed its file. */
static bool try_lock(pl_lock *lock, const char *path, pl_error *err) {
  lock->created = access(path, F_OK) != 0;
  lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  if (lock->descriptor < 0) return pl_fail_errno(err, PL_BAD_INPUT, path, "write");
  struct stat opened, named;
  lock->enforced = !flock(lock->descriptor, LOCK_EX | LOCK_NB);
  lock->held = (lock->enforced || errno != EWOULDBLOCK) && !fstat(lock->descriptor, &opened) &&
               !stat(path, &named) && opened.st_ino == named.st_ino;
  if (!lock->held) close(lock->descriptor);
  return lock->held;
}

pl_status pl_folder_lock(pl_lock *lock, const char *folder, pl_error *err) {
  if (!make_folders(folder)) return pl_fail_errno(err, PL_BAD_INPUT, folder, "write checkpoints");
  for (int i = 0; i < LOCK_TRIES; i++) {
    if (try_lock(lock, pl_folder_lock_file(folder).text, err)) return err->status;
    usleep(LOCK_PAUSE_MICROSECONDS);
  }
  return pl_fail(err, PL_BAD_INPUT, "%s: another run is using this folder", folder);
}

void pl_folder_unlock(pl_lock *lock, const char *folder) {
  if (!lock->held) return;
  if (lock->created) unlink(pl_folder_lock_file(folder).text);
  close(lock->descriptor);
  lock->held = false;
}
