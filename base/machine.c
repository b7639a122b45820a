#include "base/machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "base/util.h"

/* The rest of the first line that has `key` in it; empty if there is none. */
static char *find(char line[PATH_MAX], const char *path, const char *key) {
  FILE *file = fopen(path, "r");
  char *found = NULL;
  while (file && !found && fgets(line, PATH_MAX, file)) found = strstr(line, key);
  if (file) fclose(file);
  line[found ? strcspn(line, "\n") : 0] = '\0';
  return found ? found + strlen(key) : line;
}

static uint64_t find_number(const char *path, const char *key) {
  char line[PATH_MAX];
  return strtoull(find(line, path, key), NULL, 10);
}

uint64_t pl_machine_resident_bytes(void) {
  return find_number("/proc/self/status", "VmRSS:") << 10;
}

uint64_t pl_machine_peak_bytes(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)usage.ru_maxrss << 10;
}

/* The least limit from our control group up to the root. */
static uint64_t group_limit(const char *key, const char *root, const char *name) {
  char line[PATH_MAX], path[2 * PATH_MAX];
  char *group = find(line, "/proc/self/cgroup", key);
  uint64_t least = UINT64_MAX;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    uint64_t limit = find_number(path, "");
    if (limit) least = pl_min(least, limit);
  }
  return least;
}

uint64_t pl_machine_share_bytes(int processes) {
  struct sysinfo machine;
  struct rlimit space;
  uint64_t bytes =
      sysinfo(&machine) ? UINT64_MAX : (machine.totalram + machine.totalswap) * machine.mem_unit;
  bytes = pl_min(bytes, group_limit("0::", "/sys/fs/cgroup", "memory.max"));
  bytes = pl_min(bytes, group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
  bytes /= (uint64_t)processes;
  return getrlimit(RLIMIT_AS, &space) ? bytes : pl_min(bytes, space.rlim_cur);
}
