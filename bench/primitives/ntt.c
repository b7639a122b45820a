#include "bench/bench.h"

void bench_ntt(bench *b) { (void)b; }
