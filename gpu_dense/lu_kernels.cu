// The GPU's kernels for what follows elimination.
//
// A thread block takes one right-hand side through both sweeps, a band of rows at a time. Each
// thread keeps its row's dot product unreduced until the row's turn comes, so one unknown follows
// another after a single product and reduction.
#include "base/cuda.cuh"
#include "field/element.cuh"

extern "C" {
#include "gpu_dense/lu_kernels.h"
}

namespace pl {
namespace {

// `triangles` is null unless the matrix is invertible.
template <int N>
__global__ void __launch_bounds__(kThreads)
    finish_entries(Field<N> field, Element<N> *factors, size_t rows, size_t cols,
                   Element<N> *triangles, const Element<N> *reciprocals) {
  size_t i = thread_index(), row = i / cols, col = i % cols;
  bool lower = col < row;
  if (row >= rows || !(lower || triangles)) return;
  Element<N> one = {{1}}, entry = one, factor = one;
  if (col != row) entry = factors[i];
  if (!lower) factor = reciprocals[row];
  Accumulator<N> acc;
  acc.addmul(entry, factor);
  Element<N> product = field.reduce(acc);
  if (lower) factors[i] = product;
  if (triangles) triangles[i] = col == row ? product : field.sub({}, lower ? entry : product);
}

void finish(const pl_lu *lu) {
  pl_block a = lu->factors;
  with_field(lu->f, [&](auto field) {
    launch(lu->device, finish_entries<field.kLimbs>, a.rows * a.cols, field,
           elements(field, a.data), a.rows, a.cols,
           elements(field, pl_lu_invertible(lu) ? lu->triangles.data : nullptr),
           elements(field, lu->line.data));
  });
}

template <int N>
struct System {
  using E = Element<N>;
  const E *triangles;
  const size_t *order;
  E *x;
  const E *b;  // null for the identity
  size_t n, sides;

  __device__ E &unknown(size_t row) const { return x[row * sides + blockIdx.x]; }

  __device__ E side(size_t row) const {
    if (b) return b[order[row] * sides + blockIdx.x];
    return E{{order[row] == blockIdx.x}};
  }
};

// Solves the rows whose turns run from `band` on. Turn t is that of row t in the forward sweep, and
// of row n − 1 − t in the backward one. Only that has a diagonal, which is its first term.
template <int N>
__device__ void solve_band(const Field<N> &field, const System<N> &s, bool backward, size_t band) {
  auto row_of = [&](size_t turn) { return backward ? s.n - 1 - turn : turn; };
  size_t mine = band + threadIdx.x, row = row_of(mine), end = min(band + kThreads, s.n);
  Accumulator<N> acc;
#pragma unroll 1
  for (size_t turn = 0; turn < end; turn++) {
    size_t col = turn ? row_of(turn - 1) : row;
    if (turn <= mine && mine < end && (turn || backward))
      acc.addmul(s.triangles[row * s.n + col], s.unknown(col));
    if (turn < band) continue;
    if (turn == mine) {
      Element<N> sum = field.reduce(acc);
      s.unknown(row) = backward ? sum : field.add(sum, s.unknown(row));
    }
    __syncthreads();
  }
}

template <int N>
__global__ void __launch_bounds__(kThreads) solve_sides(Field<N> field, System<N> s) {
  for (size_t row = threadIdx.x; row < s.n; row += kThreads) s.unknown(row) = s.side(row);
#pragma unroll 1
  for (int backward = 0; backward < 2; backward++)
#pragma unroll 1
    for (size_t band = 0; band < s.n; band += kThreads) solve_band(field, s, backward, band);
}

void substitute(const pl_lu *lu, pl_block x, pl_block b) {
  with_field(lu->f, [&](auto field) {
    System<field.kLimbs> s = {elements(field, lu->triangles.data),
                              lu->device_order,
                              elements(field, x.data),
                              elements(field, b.data),
                              x.rows,
                              x.cols};
    launch_grid(lu->device, solve_sides<field.kLimbs>, static_cast<unsigned>(x.cols), field, s);
  });
}

}  // namespace
}  // namespace pl

const pl_lu_kernels pl_lu_gpu = {pl_lu_look_gpu, pl_lu_eliminate_gpu, pl::finish, pl::substitute};
