#include "bench/bench.h"

void bench_dense(bench *b) { (void)b; }
