#include "bench/bench.h"

void bench_solve(bench *b) { (void)b; }
