// CUB's radix sorts, on the ranks of the keys. They have NaN and −0 in the stated order, and leave
// CUB just two types of key to be compiled for.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

#include "primitives/sort/item.cuh"

extern "C" {
#include "primitives/sort/choice.h"
}

namespace pl::butterfly {
namespace {

constexpr size_t kAlignment = 256;
constexpr unsigned kRecodedPerThread = 8;

size_t aligned(size_t bytes) { return pl_ceil_div(bytes, kAlignment) * kAlignment; }

// From keys to ranks, or back. `out` may be `in`.
template <bool kToRanks, typename Key>
__global__ void recode(Order<Key> order, Key *out, const Key *in, size_t count) {
  const size_t first = size_t{blockIdx.x} * kEntryThreads * kRecodedPerThread + threadIdx.x;
  Key x[kRecodedPerThread];
  PL_UNROLL
  for (unsigned r = 0; r < kRecodedPerThread; r++)
    x[r] = in[min(first + r * kEntryThreads, count - 1)];
  PL_UNROLL
  for (unsigned r = 0; r < kRecodedPerThread; r++)
    if (first + r * kEntryThreads < count)
      out[first + r * kEntryThreads] = kToRanks ? order.rank(x[r]) : order.key(x[r]);
}

struct RowStart {
  int length;
  __host__ __device__ int operator()(int row) const { return row * length; }
};

// Rows that one call of CUB sorts: a single row with the whole GPU, or many with a block each.
template <typename Key, typename Value>
struct Group {
  cub::DoubleBuffer<Key> keys;
  cub::DoubleBuffer<Value> values;
  int length, rows;

  // With no `temporary`, this only sets `bytes`.
  cudaError_t sort(void *temporary, size_t &bytes, cudaStream_t stream) {
    constexpr int kBits = 8 * sizeof(Key);
    if (rows == 1)
      return cub::DeviceRadixSort::SortPairs(temporary, bytes, keys, values, length, 0, kBits,
                                             stream);
    const auto starts =
        thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowStart{length});
    return cub::DeviceSegmentedRadixSort::SortPairs(temporary, bytes, keys, values, length * rows,
                                                    rows, starts, starts + 1, 0, kBits, stream);
  }
};

template <typename Key, typename Value>
void sort_group(pl_device *device, Key *keys, Value *values, pl_sort_shape shape) {
  const size_t count = shape.length * shape.batch;
  const size_t key_bytes = count * sizeof(Key), value_bytes = count * shape.value_bytes;
  Group<Key, Value> group = {{}, {}, static_cast<int>(shape.length), static_cast<int>(shape.batch)};
  size_t cub_bytes = 0;
  check(device, group.sort(nullptr, cub_bytes, stream(device)));
  auto *scratch = static_cast<char *>(
      pl_device_scratch(device, aligned(key_bytes) + aligned(value_bytes) + cub_bytes));
  if (!scratch) return;
  char *spare_values = scratch + aligned(key_bytes),
       *temporary = spare_values + aligned(value_bytes);
  group.keys = {keys, reinterpret_cast<Key *>(scratch)};
  group.values = {values, reinterpret_cast<Value *>(spare_values)};

  const Order<Key> order(shape.key_type);
  const bool is_signed = pl_order_of(shape.key_type).sign;
  const Grid grid = grid_of_entries(pl_ceil_div(count, kRecodedPerThread));
  if (is_signed) launch_blocks(device, recode<true, Key>, grid, order, keys, keys, count);
  check(device, group.sort(temporary, cub_bytes, stream(device)));
  if (is_signed)
    launch_blocks(device, recode<false, Key>, grid, order, keys, group.keys.Current(), count);
  else if (group.keys.selector)
    pl_device_copy(device, keys, scratch, key_bytes);
  if (group.values.selector) pl_device_copy(device, values, spare_values, value_bytes);
}

template <typename Key, typename Value>
void sort_rows(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  const size_t group = pl_sort_prefers_single_rows(device, shape) ? 1 : PL_LONGEST / shape.length;
  for (size_t row = 0; row < shape.batch && !device->err->status; row += group) {
    pl_sort_shape part = shape;
    part.batch = pl_min(group, shape.batch - row);
    sort_group(device, static_cast<Key *>(keys) + row * shape.length,
               values ? static_cast<Value *>(values) + row * shape.length : nullptr, part);
  }
}

template <typename Key>
void sort_rows(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  switch (shape.value_bytes) {
    case 0: sort_rows<Key, cub::NullType>(device, keys, values, shape); break;
    case 4: sort_rows<Key, uint32_t>(device, keys, values, shape); break;
    default: sort_rows<Key, uint64_t>(device, keys, values, shape);
  }
}

}  // namespace
}  // namespace pl::butterfly

using namespace pl::butterfly;

void pl_radix_gpu(pl_device *device, void *keys, void *values, pl_sort_shape shape) {
  if (pl_key_bytes(shape.key_type) == 4)
    sort_rows<uint32_t>(device, keys, values, shape);
  else
    sort_rows<uint64_t>(device, keys, values, shape);
}
