#include "base/cpu.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
pl_cpu pl_cpu_features(void) {
  const char *limit = getenv("PLANCZOS_CPU");
  if (limit && !strcmp(limit, "plain")) return (pl_cpu){0};
  return (pl_cpu){
      .avx2 = __builtin_cpu_supports("avx2"),
      .avx512 = __builtin_cpu_supports("avx512f") && !(limit && !strcmp(limit, "avx2"))};
}
#else
pl_cpu pl_cpu_features(void) { return (pl_cpu){0}; }
#endif
