// A thread for each cell. The precision is made a constant, so that no load waits behind a branch.
#include <cub/block/block_reduce.cuh>

#include "base/cuda.cuh"

extern "C" {
#include "examples/micromag/sweeps.h"
}

namespace {

template <bool kSingle>
__global__ void multiply_entries(product s) {
  s.p.single = kSingle;
  if (pl::thread_index() < s.p.count) multiply_entry(s, pl::thread_index());
}

template <bool kSingle>
__global__ void turn_cells(turn t) {
  t.f.p.single = kSingle;
  if (pl::thread_index() < t.f.p.count) turn_cell(t, pl::thread_index());
}

__global__ void survey_cells(totals *parts, forces f, void *torques) {
  totals sum{};
  for (size_t i = pl::thread_index(); i < f.p.count; i += SURVEY_PARTS * pl::kThreads)
    sum = combined(sum, survey_cell(f, torques, i));
  sum = cub::BlockReduce<totals, pl::kThreads>().Reduce(
      sum, [](totals a, totals b) { return combined(a, b); });
  if (!threadIdx.x) parts[blockIdx.x] = sum;
}

}  // namespace

void multiply_gpu(pl_device *device, product s) {
  pl::launch(device, s.p.single ? multiply_entries<true> : multiply_entries<false>, s.p.count, s);
}

void turn_gpu(pl_device *device, turn t) {
  pl::launch(device, t.f.p.single ? turn_cells<true> : turn_cells<false>, t.f.p.count, t);
}

void survey_gpu(pl_device *device, totals parts[SURVEY_PARTS], forces f, void *torques) {
  auto *there = static_cast<totals *>(pl_device_scratch(device, SURVEY_PARTS * sizeof *parts));
  pl::launch_grid(device, survey_cells, SURVEY_PARTS, there, f, torques);
  pl_device_copy(device, parts, there, SURVEY_PARTS * sizeof *parts);
  pl_device_wait(device);
}
