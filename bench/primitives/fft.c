#include "bench/bench.h"

void bench_fft(bench *b) { (void)b; }
