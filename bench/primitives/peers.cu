#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "primitives/butterfly/tile.cuh"

extern "C" {
#include "bench/primitives/peers.h"
}

namespace pl::butterfly {
namespace {

const peer_job &job_of(void *argument) { return *static_cast<const peer_job *>(argument); }

__global__ void walsh_stage(uint32_t *data, size_t pairs, unsigned stage) {
  if (entry_index() >= pairs) return;
  uint32_t *lower = data + pl_lower_index(entry_index(), stage), *upper = lower + pl_power(stage);
  const uint32_t a = *lower, b = *upper;
  *lower = a + b, *upper = a - b;
}

void stagewise(void *argument) {
  const peer_job &j = job_of(argument);
  const size_t pairs = j.shape.length * j.shape.batch / 2;
  for (unsigned stage = 0; stage < pl_log(j.shape.length); stage++)
    launch_blocks(j.device, walsh_stage, grid_of_entries(pairs),
                  static_cast<uint32_t *>(j.out_keys), pairs, stage);
}

// A block has as many whole rows in shared memory as give each of its threads a comparator.
__global__ void transpose_neighbours(uint32_t *out, const uint32_t *in, unsigned length,
                                     unsigned rows_per_block, size_t total) {
  uint32_t *keys = shared_memory<uint32_t>();
  const size_t start = size_t{blockIdx.x} * rows_per_block * length;
  const auto count = static_cast<unsigned>(min(total - start, size_t{rows_per_block} * length));
  const unsigned team = (length + 1) / 2, row_start = threadIdx.x / team * length;
  const unsigned column = threadIdx.x % team * 2;
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) keys[i] = in[start + i];
  __syncthreads();
  for (unsigned round = 0; round < length; round++) {
    if (column + round % 2 + 1 < length) {
      uint32_t *pair = keys + row_start + column + round % 2;
      const uint32_t a = pair[0], b = pair[1];
      pair[0] = min(a, b), pair[1] = max(a, b);
    }
    __syncthreads();
  }
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) out[start + i] = keys[i];
}

void odd_even(void *argument) {
  const peer_job &j = job_of(argument);
  const auto length = static_cast<unsigned>(j.shape.length), team = (length + 1) / 2;
  const unsigned rows = std::max(kEntryThreads / team, 1U);
  const Grid grid = {pl_ceil_div(j.shape.batch, rows), rows * team,
                     sizeof(uint32_t) * rows * length};
  launch_blocks(j.device, transpose_neighbours, grid, static_cast<uint32_t *>(j.out_keys),
                static_cast<const uint32_t *>(j.keys), length, rows, length * j.shape.batch);
}

// Runs call(temporary, bytes) as CUB expects: once for the size, and then with the memory.
template <typename Call>
void run_cub(pl_device *device, Call call) {
  size_t bytes = 0;
  check(device, call(nullptr, bytes));
  if (void *temporary = pl_device_scratch(device, bytes)) check(device, call(temporary, bytes));
}

// Calls body(keys, out_keys, values, out_values), for one of the two kinds of job.
template <typename Body>
void with_arrays(const peer_job &j, Body body) {
  if (j.shape.key_type == PL_KEY_DOUBLE)
    body(static_cast<const double *>(j.keys), static_cast<double *>(j.out_keys),
         static_cast<const uint32_t *>(j.values), static_cast<uint32_t *>(j.out_values));
  else
    body(static_cast<const uint32_t *>(j.keys), static_cast<uint32_t *>(j.out_keys),
         static_cast<const cub::NullType *>(nullptr), static_cast<cub::NullType *>(nullptr));
}

struct RowOffset {
  int length;
  __host__ __device__ int operator()(int row) const { return row * length; }
};

void segmented(void *argument) {
  const peer_job &j = job_of(argument);
  const int length = static_cast<int>(j.shape.length), rows = static_cast<int>(j.shape.batch);
  const auto starts =
      thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowOffset{length});
  with_arrays(j, [&](auto... arrays) {
    run_cub(j.device, [&](void *temporary, size_t &bytes) {
      return cub::DeviceSegmentedSort::SortPairs(temporary, bytes, arrays..., length * rows, rows,
                                                 starts, starts + 1, stream(j.device));
    });
  });
}

void whole(void *argument) {
  const peer_job &j = job_of(argument);
  const int bits = j.shape.key_type == PL_KEY_DOUBLE ? 64 : 32;
  with_arrays(j, [&](auto... arrays) {
    run_cub(j.device, [&](void *temporary, size_t &bytes) {
      return cub::DeviceRadixSort::SortPairs(
          temporary, bytes, arrays..., static_cast<int>(j.shape.length), 0, bits, stream(j.device));
    });
  });
}

void reduction(void *argument) {
  const peer_job &j = job_of(argument);
  with_arrays(j, [&](auto keys, auto out_keys, auto, auto) {
    run_cub(j.device, [&](void *temporary, size_t &bytes) {
      return cub::DeviceReduce::Min(temporary, bytes, keys, out_keys,
                                    static_cast<int>(j.shape.length * j.shape.batch),
                                    stream(j.device));
    });
  });
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

const peers peers_gpu = {{"a pass a stage", stagewise},
                         {"odd-even transposition", odd_even},
                         {"CUB's segmented sort", segmented},
                         {"CUB's radix sort", whole},
                         {"CUB's minimum", reduction}};
