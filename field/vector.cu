#include "base/cuda.cuh"
#include "field/element.cuh"

extern "C" {
#include "field/vector.h"
}

namespace pl {
namespace {

// From the end, which L2 may still hold, to the start, which the next kernel reads first.
template <int N>
__global__ void scale_rows(Field<N> field, Element<N> *out, const Element<N> *in, size_t count,
                           size_t cols, const uint32_t *diagonal) {
  if (thread_index() >= count) return;
  size_t i = count - 1 - thread_index();
  Element<N> x = in[i];
  int64_t sums[N];
  PL_UNROLL
  for (int l = 0; l < N; l++) sums[l] = x[l];
  out[i] = field.fold(sums, diagonal[i / cols]);
}

template <int N>
__global__ void sum_parts(Field<N> field, Element<N> *out, size_t count, const Element<N> *parts,
                          size_t total) {
  size_t i = thread_index();
  if (i >= count) return;
  Element<N> sum = {};
  for (size_t at = i; at < total; at += count) sum = field.add(sum, parts[at]);
  out[i] = sum;
}

}  // namespace
}  // namespace pl

using namespace pl;

void pl_vector_scale_gpu(pl_device *device, const pl_field *f, pl_block out, pl_block in,
                         const uint32_t *diagonal) {
  size_t count = in.rows * in.cols;
  with_field(f, [&](auto field) {
    launch(device, scale_rows<field.kLimbs>, count, field, elements(field, out.data),
           elements(field, in.data), count, in.cols, diagonal);
  });
}

void pl_vector_sum_gpu(pl_device *device, const pl_field *f, pl_block out, pl_block parts) {
  size_t count = out.rows * out.cols;
  with_field(f, [&](auto field) {
    launch(device, sum_parts<field.kLimbs>, count, field, elements(field, out.data), count,
           elements(field, parts.data), parts.rows * parts.cols);
  });
}
