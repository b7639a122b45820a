#include "base/cuda.cuh"

extern "C" {
#include "examples/recurrences/sequences.h"
}

namespace {

// Neighbouring threads write neighbouring words, and nothing reads them back.
template <rule kRule, keep kKeep>
__global__ void run(sequences s) {
  size_t index = pl::thread_index();
  if (index >= s.count) return;
  window now = s.starts[index];
  uint32_t sum = 0, *out = s.out + index;
  auto put = [&](uint32_t term) {
    __stcs(out, (kKeep == KEEP_SUMS ? sum : term) & s.mask);
    out += s.count;
  };
  if (kKeep != KEEP_LAST) put(now.before), put(now.last);
#pragma unroll 16
  for (size_t i = 2; i < s.length; i++) {
    sum += now.before;
    now = advance(kRule, now);
    if (kKeep != KEEP_LAST) put(now.last);
  }
  if (kKeep == KEEP_LAST) put(now.last);
}

template <rule kRule>
auto kernel_for(keep k) {
  return k == KEEP_LAST  ? run<kRule, KEEP_LAST>
         : k == KEEP_ALL ? run<kRule, KEEP_ALL>
                         : run<kRule, KEEP_SUMS>;
}

}  // namespace

void sequences_run_gpu(pl_device *device, const sequences *s) {
  pl::launch(device,
             s->rule == FIBONACCI ? kernel_for<FIBONACCI>(s->keep) : kernel_for<NONLINEAR>(s->keep),
             s->count, *s);
}
