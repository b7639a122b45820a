#include "bench/bench.h"

void bench_lu(bench *b) { (void)b; }
