#include "primitives/butterfly/sweep.h"

enum { BLOCK_BYTES = 128 << 10 }; /* stays in a core's L2 */

static unsigned block_stages(pl_sweep sweep) { return pl_log(BLOCK_BYTES / sweep.entry_bytes); }

/* Gives each block's butterflies `count` stages, from `first` on, in steps of `step`. */
static void run_blocks(const pl_device *device, pl_sweep sweep, int first, int step, int count) {
  const size_t pairs = sweep.entries / 2, block = pl_power(block_stages(sweep)) / 2;
#pragma omp parallel for num_threads(device->threads) if (pairs > block)
  for (size_t begin = 0; begin < pairs; begin += block)
    for (int i = 0; i < count; i++)
      sweep.butterflies(sweep.job, (unsigned)(first + i * step), begin,
                        pl_min(begin + block, pairs));
}

void pl_sweep_up(const pl_device *device, pl_sweep sweep) {
  const int low = (int)pl_min(sweep.stages, block_stages(sweep));
  run_blocks(device, sweep, 0, 1, low);
  for (int stage = low; stage < (int)sweep.stages; stage++) run_blocks(device, sweep, stage, 0, 1);
}

void pl_sweep_down(const pl_device *device, pl_sweep sweep) {
  const int low = (int)pl_min(sweep.stages, block_stages(sweep));
  for (int stage = (int)sweep.stages; stage-- > low;) run_blocks(device, sweep, stage, 0, 1);
  run_blocks(device, sweep, low - 1, -1, low);
}
