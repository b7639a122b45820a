#include "bench/bench.h"

void bench_sparse(bench *b) { (void)b; }
