/* Small helpers that every module uses. */
#ifndef PL_BASE_UTIL_H
#define PL_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* For a function in a header that the host and the device both call. */
#ifdef __CUDACC__
#define PL_SHARED __host__ __device__ static inline
#else
#define PL_SHARED static inline
#endif

#define PL_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t pl_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t pl_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t pl_clamp(size_t x, size_t lo, size_t hi) { return pl_min(pl_max(x, lo), hi); }
static inline size_t pl_ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }

/* The ending of an English noun after `count`. */
static inline const char *pl_plural(size_t count) { return count == 1 ? "" : "s"; }

static inline bool pl_ends_with(const char *text, const char *ending) {
  return strlen(text) >= strlen(ending) &&
         !strcasecmp(text + strlen(text) - strlen(ending), ending);
}

/* Seconds on a clock that never steps back. */
static inline double pl_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
