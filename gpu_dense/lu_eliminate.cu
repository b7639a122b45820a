// Elimination on the GPU. A step is two kernels: one for the pivots' rows and columns, and one for
// the entries that are left.
//
// The host stays a step ahead. Each update starts with the next window and writes it straight to
// the host, which takes it through the following step on its own. So the host inverts one pair of
// pivots while the GPU applies the pair before.
//
// In a large matrix, the steps of a panel update only the border that the panel will need. The
// interior gets all their products at the end, with one reduction and one trip to memory.
#include "base/cuda.cuh"
#include "gpu_dense/winograd.cuh"

extern "C" {
#include "gpu_dense/lu_kernels.h"
}

namespace pl {
namespace {

// A pair times a 2 × 2 matrix is four products. Each gets a thread, as the step waits for them.
constexpr unsigned kTerms = 4;
// Threads walk down strips of this many rows, so that a warp shares both kinds of pair, and the
// first warp holds the window.
constexpr size_t kStripRows = PL_LU_WINDOW;
// Pivots in a panel. More of them save reductions, but widen the border; from 32 on it is nearly
// a draw.
constexpr size_t kPanel = 64;
// Fewer entries than this are one wave of threads, and take no longer than their border would.
constexpr size_t kPanelsFrom = 192 * 192;

template <int N>
__device__ Element<N> multiply(const Field<N> &field, const Element<N> &a, const Element<N> &b) {
  Accumulator<N> acc;
  acc.addmul(a, b);
  return field.reduce(acc);
}

// The matrix, and the pivots from `first` up to `next`.
template <int N>
struct Pivots {
  using E = Element<N>;
  E *entries, *excess;
  size_t rows, cols;
  size_t first, next;

  __device__ E *at(size_t row, size_t col) const { return entries + row * cols + col; }

  // What a row of L and a column of U have for pivot k; null after the last.
  __device__ E *l(size_t row, size_t k) const { return k < next ? at(row, k) : nullptr; }
  __device__ E *u(size_t k, size_t col) const { return k < next ? at(k, col) : nullptr; }

  // The rows below the pivots, then the columns after the first one.
  __host__ __device__ size_t lines() const { return (rows - next) + (cols - first - 1); }
};

// (x, y) becomes (x·m[0] + y·m[1], x·m[2] + y·m[3]).
template <int N>
struct Divisors {
  Element<N> row[kTerms], column[kTerms], l21;
};

// `total` sums each line's excess over the panel, which this step may be the first of.
template <int N>
__global__ void __launch_bounds__(kThreads)
    divide_pairs(Field<N> field, Pivots<N> p, const __grid_constant__ Divisors<N> m,
                 Element<N> *total, bool opens_panel) {
  __shared__ Element<N> terms[kThreads];
  size_t line = thread_index() / kTerms, row = p.next + line, col = p.first + 1 + (row - p.rows);
  unsigned term = threadIdx.x % kTerms;
  bool active = line < p.lines(), is_row = row < p.rows;
  auto pair = [&](unsigned i) { return is_row ? p.l(row, p.first + i) : p.u(p.first + i, col); };
  if (active)
    terms[threadIdx.x] =
        multiply(field, load_or_zero(pair(term % 2)), (is_row ? m.row : m.column)[term]);
  __syncwarp();
  if (!active || term) return;

  const Element<N> *t = terms + threadIdx.x;
  Element<N> x = field.add(t[0], t[1]), y = field.add(t[2], t[3]);
  *pair(0) = x;
  if (pair(1)) *pair(1) = y;
  if (pair(1) && !line) *p.at(p.first + 1, p.first) = m.l21;
  size_t i = is_row ? row : p.rows + col;
  Element<N> before = load_or_zero(opens_panel ? nullptr : total + i);
  Element<N> excess = multiply(field, x, y);
  p.excess[i] = excess;
  total[i] = field.add(before, excess);
}

struct Region {
  size_t row, col, rows, cols;

  __host__ __device__ size_t threads() const {
    return (rows + kStripRows - 1) / kStripRows * kStripRows * cols;
  }
};

template <int N>
__device__ Element<N> update_entry(const Field<N> &field, const Pivots<N> &p, size_t row,
                                   size_t col) {
  Accumulator<N> acc;
#pragma unroll 1
  for (size_t k = p.first; k < p.next; k += 2)
    add_winograd_pair(field, acc, p.at(row, k), p.l(row, k + 1), p.at(k, col), p.u(k + 1, col));
  Element<N> sum = field.reduce(acc);
  sum = field.sub(field.sub(sum, p.excess[row]), p.excess[p.rows + col]);
  return *p.at(row, col) = field.sub(*p.at(row, col), sum);
}

// Updates two regions. `window`, unless it is null, gets the start of the first.
template <int N>
__global__ void __launch_bounds__(kThreads)
    update_regions(Field<N> field, Pivots<N> p, Region r, Region second, pl_lu_window *window) {
  size_t t = thread_index();
  if (t >= r.threads()) t -= r.threads(), r = second;
  if (t < r.threads()) {
    size_t i = t / kStripRows / r.cols * kStripRows + t % kStripRows, j = t / kStripRows % r.cols;
    if (i < r.rows) {
      Element<N> entry = update_entry(field, p, r.row + i, r.col + j);
      if (window && r.row == p.next && i < PL_LU_WINDOW && j < PL_LU_WINDOW)
        reinterpret_cast<Element<N> *>(window->entries)[i * PL_LU_WINDOW + j] = entry;
    }
  }
  if (!window || thread_index() >= kWarp) return;
  __threadfence_system();
  __syncwarp();
  if (!threadIdx.x) *static_cast<volatile unsigned *>(&window->arrived) = 1;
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

// `excess` holds those of the step, then their totals over the panel.
template <int N>
Pivots<N> pivots_of(const Field<N> &field, const pl_lu *lu, size_t first, size_t next, bool panel) {
  pl_block a = lu->factors;
  Element<N> *excess = elements(field, lu->excess.data) + (panel ? a.rows + a.cols : 0);
  return {elements(field, a.data), excess, a.rows, a.cols, first, next};
}

// The part of the matrix that lies in these ranges.
Region region(pl_block a, size_t row, size_t row_end, size_t col, size_t col_end) {
  return {row, col, pl_min(row_end, a.rows) - pl_min(row, a.rows),
          pl_min(col_end, a.cols) - pl_min(col, a.cols)};
}

template <int N>
void queue_step(const Field<N> &field, const pl_lu *lu, const pl_lu_pivots &pivots,
                pl_lu_window *window) {
  size_t first = pivots.first, next = first + pivots.count, edge = lu->pipeline->edge;
  Pivots<N> p = pivots_of(field, lu, first, next, false);
  launch(lu->device, divide_pairs<N>, kTerms * p.lines(), field, p, divisors<N>(lu, pivots),
         pivots_of(field, lu, first, next, true).excess, first == lu->pipeline->owed);
  Region top = region(lu->factors, next, edge, next, SIZE_MAX);
  Region left = region(lu->factors, edge, SIZE_MAX, next, edge);
  launch(lu->device, update_regions<N>, top.threads() + left.threads(), field, p, top, left,
         window);
}

// Pays the interior what it is owed, and opens a panel at `next`.
void turn_panel(const pl_lu *lu, size_t next) {
  pl_lu_pipeline *pipeline = lu->pipeline;
  pl_block a = lu->factors;
  Region interior = region(a, pipeline->edge, SIZE_MAX, pipeline->edge, SIZE_MAX);
  if (pipeline->owed < next)
    with_field(lu->f, [&](auto field) {
      launch(lu->device, update_regions<field.kLimbs>, interior.threads(), field,
             pivots_of(field, lu, pipeline->owed, next, true), interior, Region{}, nullptr);
    });
  bool large = (a.rows - next) * (a.cols - next) >= kPanelsFrom;
  pipeline->owed = next;
  pipeline->edge = large ? next + kPanel + PL_LU_WINDOW : SIZE_MAX;
}

pl_block block_of(const pl_lu *lu, pl_lu_window *window) {
  return {window->entries, PL_LU_WINDOW, PL_LU_WINDOW, lu->f->words};
}

// A stream that has ended, or failed, will send nothing more.
void await(pl_device *device, const pl_lu_window *window) {
  cudaError_t code = cudaErrorNotReady;
  while (!__atomic_load_n(&window->arrived, __ATOMIC_ACQUIRE) && code == cudaErrorNotReady)
    code = cudaStreamQuery(stream(device));
  if (code != cudaErrorNotReady) check(device, code);
}

// The corner that the pivots will leave, by the CPU's kernel. Entries of the window that lie
// outside the matrix are stale, but reach none inside it.
pl_block foresee(const pl_lu *lu, pl_lu_window *window, pl_lu_pivots pivots) {
  pl_word excess[2 * PL_LU_WINDOW * PL_MAX_WORDS];
  pl_lu small = *lu;
  small.factors = block_of(lu, window);
  small.excess = {excess, 2 * PL_LU_WINDOW, 1, lu->f->words};
  pivots.first = 0;
  return pl_lu_cpu.eliminate(&small, &pivots);
}

}  // namespace
}  // namespace pl

using namespace pl;

pl_block pl_lu_look_gpu(const pl_lu *lu) {
  size_t k = lu->rank;
  turn_panel(lu, k);
  pl_lu_window *window = &lu->pipeline->windows[lu->pipeline->turn];
  pl_block a = lu->factors, corner = block_of(lu, window);
  Region r = region(a, k, k + PL_LU_WINDOW, k, k + PL_LU_WINDOW);
  pl_device_copy_2d(lu->device, corner.data, pl_block_row_bytes(corner), pl_at(a, k, k),
                    pl_block_row_bytes(a), {r.rows, r.cols * pl_field_bytes(lu->f)});
  pl_device_wait(lu->device);
  window->arrived = 1;
  return corner;
}

// A single pivot ends its panel, or the later pairs would be out of step.
pl_block pl_lu_eliminate_gpu(const pl_lu *lu, const pl_lu_pivots *pivots) {
  pl_lu_pipeline *pipeline = lu->pipeline;
  pl_lu_window *before = &pipeline->windows[pipeline->turn];
  pl_lu_window *after = &pipeline->windows[pipeline->turn ^= 1];
  size_t next = pivots->first + pivots->count;
  after->arrived = 0;
  with_field(lu->f, [&](auto field) { queue_step(field, lu, *pivots, after); });
  if (pivots->count == 1 || next == pipeline->owed + kPanel) turn_panel(lu, next);
  await(lu->device, before);
  return foresee(lu, before, *pivots);
}
