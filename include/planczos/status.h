/* The outcome of a call. The values are also the command's exit codes. */
#ifndef PLANCZOS_STATUS_H
#define PLANCZOS_STATUS_H

/* What stands between these has C linkage, and is all that the shared libraries export. */
#ifdef __cplusplus
#define PL_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define PL_END_API \
  }                \
  _Pragma("GCC visibility pop")
#else
#define PL_BEGIN_API _Pragma("GCC visibility push(default)")
#define PL_END_API _Pragma("GCC visibility pop")
#endif

typedef enum {
  PL_OK = 0,
  PL_WRONG = 1,     /* a check found that an answer is wrong */
  PL_BAD_INPUT = 2, /* bad usage or bad input */
  PL_NO_ANSWER = 3, /* the system is inconsistent, or the kernel is {0} */
  PL_FAILED = 4,    /* out of memory, an I/O or device error, or retries used up */
  PL_STOPPED = 75   /* stopped early, on request */
} pl_status;

#endif
