#include "bench/bench.h"

void bench_sort(bench *b) { (void)b; }
