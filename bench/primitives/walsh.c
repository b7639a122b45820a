#include "bench/bench.h"

void bench_walsh(bench *b) { (void)b; }
