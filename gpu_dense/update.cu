// A thread computes one entry of the result. Neighbours share their operands through L1: the loads
// for a product take a fraction of the time of its multiplications.
#include "gpu_dense/products.cuh"
#include "gpu_dense/winograd.cuh"

namespace pl {
namespace {

// Thread blocks on a multiprocessor; 0 leaves it to the compiler. At 1024 bits that would keep
// registers for only two, which cannot hide the loads.
template <int N>
constexpr int kLeastBlocks = N == PL_MAX_LIMBS ? 3 : 0;

template <int N>
struct Operands {
  using E = Element<N>;
  E *out;
  const E *left, *more;
  const E *right;  // in Montgomery form, and followed by a row of zeros
  size_t rows;
  uint32_t cols, left_cols, inner;
  bool accumulate;

  // An odd last pair is completed by a repeat on the left and those zeros on the right.
  __device__ const E *a(size_t row, uint32_t k) const {
    k = min(k, inner - 1);
    return k < left_cols ? left + row * left_cols + k
                         : more + row * (inner - left_cols) + (k - left_cols);
  }
  __device__ const E *b(uint32_t k, size_t col) const { return right + size_t{k} * cols + col; }

  __device__ void store(const Field<N> &field, size_t i, E sum) const {
    out[i] = accumulate ? field.add(sum, out[i]) : sum;
  }
};

template <int N>
__global__ void to_montgomery(Field<N> field, Element<N> *out, size_t padded, const Element<N> *in,
                              size_t count) {
  size_t i = thread_index();
  if (i < padded) out[i] = field.to_montgomery(load_or_zero(i < count ? in + i : nullptr));
}

template <int N>
__global__ void __launch_bounds__(kThreads, kLeastBlocks<N>)
    update_naive(Field<N> field, Operands<N> u) {
  size_t i = thread_index(), row = i / u.cols, col = i % u.cols;
  if (row >= u.rows) return;
  Accumulator<N> acc;
#pragma unroll 1
  for (uint32_t k = 0; k < u.inner; k++) acc.addmul(*u.a(row, k), *u.b(k, col));
  u.store(field, i, field.reduce(acc));
}

// Σa₁a₂ for each row, then Σb₁b₂ for each column.
template <int N>
__global__ void __launch_bounds__(kThreads)
    winograd_excess(Field<N> field, Operands<N> u, Element<N> *excess) {
  size_t i = thread_index();
  if (i >= u.rows + u.cols) return;
  auto factor = [&](uint32_t k) { return i < u.rows ? u.a(i, k) : u.b(k, i - u.rows); };
  Accumulator<N> acc;
#pragma unroll 1
  for (uint32_t k = 0; k < u.inner; k += 2) acc.addmul(*factor(k), *factor(k + 1));
  excess[i] = field.reduce(acc);
}

template <int N>
__global__ void __launch_bounds__(kThreads, kLeastBlocks<N>)
    update_winograd(Field<N> field, Operands<N> u, const Element<N> *excess) {
  size_t i = thread_index(), row = i / u.cols, col = i % u.cols;
  if (row >= u.rows) return;
  Accumulator<N> acc;
#pragma unroll 1
  for (uint32_t k = 0; k < u.inner; k += 2) {
    Element<N> x = field.add_lazily(*u.a(row, k), *u.b(k + 1, col));
    acc.addmul(x, field.add_lazily(*u.a(row, k + 1), *u.b(k, col)));
  }
  Element<N> sum = field.sub(field.reduce(acc), excess[row]);
  u.store(field, i, field.sub(sum, excess[u.rows + col]));
}

template <int N>
void update(pl_device *device, const Field<N> &field, pl_block out, const pl_update &in,
            bool winograd) {
  size_t coefficients = in.right.rows * out.cols, padded = coefficients + out.cols;
  size_t excesses = winograd ? out.rows + out.cols : 0;
  auto *right = static_cast<Element<N> *>(
      pl_device_scratch(device, (padded + excesses) * sizeof(Element<N>)));
  if (!right) return;
  launch(device, to_montgomery<N>, padded, field, right, padded, elements(field, in.right.data),
         coefficients);

  Operands<N> u = {elements(field, out.data),
                   elements(field, in.left.data),
                   elements(field, in.more.data),
                   right,
                   out.rows,
                   static_cast<uint32_t>(out.cols),
                   static_cast<uint32_t>(in.left.cols),
                   static_cast<uint32_t>(in.right.rows),
                   in.accumulate};
  if (winograd) {
    Element<N> *excess = right + padded;
    launch(device, winograd_excess<N>, excesses, field, u, excess);
    launch(device, update_winograd<N>, out.rows * out.cols, field, u, excess);
  } else {
    launch(device, update_naive<N>, out.rows * out.cols, field, u);
  }
}

}  // namespace

void update_by_limbs(pl_device *device, const pl_field *f, pl_block out, const pl_update &in,
                     bool winograd) {
  with_field(f, [&](auto field) { update(device, field, out, in, winograd); });
}

}  // namespace pl
