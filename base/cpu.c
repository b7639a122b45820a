#include "base/cpu.h"

#include <stdlib.h>
#include <string.h>

static pl_cpu features;

#ifdef __x86_64__
static bool stops_at(const char *level) {
  const char *limit = getenv("PLANCZOS_CPU");
  return limit && !strcmp(limit, level);
}

__attribute__((constructor)) static void detect(void) {
  __builtin_cpu_init();
  features.avx2 = !stops_at("plain") && __builtin_cpu_supports("avx2");
  features.avx512 = features.avx2 && !stops_at("avx2") && __builtin_cpu_supports("avx512f");
  features.ifma = features.avx512 && !stops_at("avx512") && __builtin_cpu_supports("avx512ifma");
}
#endif

pl_cpu pl_cpu_features(void) { return features; }
