// A step is two kernels: one for the pivots' rows and columns, and one for all that is left. The
// second starts with the next corner and writes it straight to the host, which inverts it and
// queues the next step while the rest of the update runs.
#include "base/cuda.cuh"
#include "gpu_dense/winograd.cuh"

extern "C" {
#include "gpu_dense/lu_kernels.h"
}

namespace pl {
namespace {

// A pair times a 2 × 2 matrix is four products. Each gets a thread, as the step waits for them.
constexpr unsigned kTerms = 4;
// A thread block updates a tile. A square one would load the fewest pairs.
constexpr unsigned kTileCols = 16, kTileRows = kThreads / kTileCols;

template <int N>
__device__ Element<N> multiply(const Field<N> &field, const Element<N> &a, const Element<N> &b) {
  Accumulator<N> acc;
  acc.addmul(a, b);
  return field.reduce(acc);
}

template <int N>
struct Step {
  using E = Element<N>;
  E *entries, *excess;
  size_t rows, cols;
  size_t first, next;  // the first pivot, and what follows the last

  __device__ E *at(size_t row, size_t col) const { return entries + row * cols + col; }

  // Entry i of a row's pair and of a column's; null for a second entry that is not there.
  __device__ E *l(size_t row, unsigned i) const {
    return first + i < next ? at(row, first + i) : nullptr;
  }
  __device__ E *u(unsigned i, size_t col) const {
    return first + i < next ? at(first + i, col) : nullptr;
  }

  // The rows below the pivots, then the columns after the first one.
  __host__ __device__ size_t lines() const { return (rows - next) + (cols - first - 1); }
};

// (x, y) becomes (x·m[0] + y·m[1], x·m[2] + y·m[3]).
template <int N>
struct Divisors {
  Element<N> row[kTerms], column[kTerms], l21;
};

template <int N>
__global__ void __launch_bounds__(kThreads)
    divide_pairs(Field<N> field, Step<N> s, const __grid_constant__ Divisors<N> m) {
  __shared__ Element<N> terms[kThreads];
  size_t line = thread_index() / kTerms, row = s.next + line, col = s.first + 1 + (row - s.rows);
  unsigned term = threadIdx.x % kTerms;
  bool active = line < s.lines(), is_row = row < s.rows;
  auto pair = [&](unsigned i) { return is_row ? s.l(row, i) : s.u(i, col); };
  if (active)
    terms[threadIdx.x] =
        multiply(field, load_or_zero(pair(term % 2)), (is_row ? m.row : m.column)[term]);
  __syncwarp();
  if (!active || term) return;

  const Element<N> *t = terms + threadIdx.x;
  Element<N> x = field.add(t[0], t[1]), y = field.add(t[2], t[3]);
  *pair(0) = x;
  if (pair(1)) *pair(1) = y;
  if (pair(1) && !line) *s.u(1, s.first) = m.l21;
  s.excess[is_row ? row : s.rows + col] = multiply(field, x, y);
}

template <int N>
__global__ void __launch_bounds__(kThreads)
    update_rest(Field<N> field, Step<N> s, unsigned tiles_across, pl_lu_corner *corner) {
  size_t i = size_t{blockIdx.x / tiles_across} * kTileRows + threadIdx.x / kTileCols;
  size_t j = size_t{blockIdx.x % tiles_across} * kTileCols + threadIdx.x % kTileCols;
  size_t row = s.next + i, col = s.next + j;
  if (row >= s.rows || col >= s.cols) return;
  Accumulator<N> acc;
  add_winograd_pair(field, acc, s.l(row, 0), s.l(row, 1), s.u(0, col), s.u(1, col));
  Element<N> entry = field.sub(*s.at(row, col), field.reduce(acc));
  entry = field.add(field.add(entry, s.excess[row]), s.excess[s.rows + col]);
  *s.at(row, col) = entry;

  if (i >= 2 || j >= 2) return;
  *reinterpret_cast<Element<N> *>(corner->entry[i][j]) = entry;
  __threadfence_system();
  *static_cast<volatile unsigned *>(&corner->arrived[i][j]) = 1;
}

// A stream that has ended, or failed, will send nothing more.
void await_corner(const pl_lu *lu, size_t rows, size_t cols) {
  for (size_t i = 0; i < rows; i++) {
    for (size_t j = 0; j < cols; j++) {
      while (!__atomic_load_n(&lu->corner->arrived[i][j], __ATOMIC_ACQUIRE)) {
        cudaError_t code = cudaStreamQuery(stream(lu->device));
        if (code == cudaErrorNotReady) continue;
        check(lu->device, code);
        return;
      }
    }
  }
}

template <int N>
Divisors<N> divisors(const pl_lu *lu, const pl_lu_pivots &pivots) {
  auto element = [](const pl_word *words) {
    Element<N> e;
    memcpy(&e, words, sizeof e);
    return e;
  };
  pl_word minus_l21[PL_MAX_WORDS];
  pl_field_negate(lu->f, minus_l21, pivots.l21);
  return {{element(pivots.r11), {}, element(pivots.r12), element(pivots.r22)},
          {element(lu->one), {}, element(minus_l21), element(lu->one)},
          element(pivots.l21)};
}

template <int N>
void eliminate_in(const Field<N> &field, const pl_lu *lu, const pl_lu_pivots &pivots) {
  pl_block a = lu->factors;
  Step<N> s = {
      elements(field, a.data),    elements(field, lu->excess.data), a.rows, a.cols, pivots.first,
      pivots.first + pivots.count};
  size_t rows = a.rows - s.next, cols = a.cols - s.next, across = pl_ceil_div(cols, kTileCols);
  memset(lu->corner->arrived, 0, sizeof lu->corner->arrived);
  launch(lu->device, divide_pairs<N>, kTerms * s.lines(), field, s, divisors<N>(lu, pivots));
  launch(lu->device, update_rest<N>, pl_ceil_div(rows, kTileRows) * across * kThreads, field, s,
         static_cast<unsigned>(across), lu->corner);
  await_corner(lu, pl_min(rows, 2), pl_min(cols, 2));
}

void eliminate(const pl_lu *lu, const pl_lu_pivots *pivots) {
  with_field(lu->f, [&](auto field) { eliminate_in(field, lu, *pivots); });
}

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
  Element<N> product = multiply(field, entry, factor);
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

}  // namespace
}  // namespace pl

const pl_lu_kernels pl_lu_gpu = {pl::eliminate, pl::finish, pl_lu_substitute_gpu};
