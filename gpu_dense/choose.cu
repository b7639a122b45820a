// Which kernels form a product. The thresholds are where the times cross on an H100.
#include "gpu_dense/products.cuh"

namespace pl {
namespace {

// Work is counted in products of limbs. Tensor cores need this much for each row of a block, to pay
// for their whole tiles, and this much in all, to pay for starting.
constexpr size_t kUpdateRowWork = 700, kUpdateWork = 25'000'000;
constexpr size_t kGramRowWork = 200, kGramWork = 15'000'000;

// Starting them costs less than a lone thread takes over this much work; and less than the
// reductions of a Gram matrix by limbs, from this many limbs on.
constexpr size_t kThreadWork = 1000, kSlowReductionLimbs = 16;

// Residues cost a conversion for each element read or written, and save on each product. They need
// kProductsPerConversion + kMoreForOneLimb/limbs products for each: narrow elements save less.
constexpr size_t kProductsPerConversion = 27, kMoreForOneLimb = 340;

// A larger table is too far beyond L2 to be fast, and too much scratch space.
constexpr size_t kLargestTable = size_t{128} << 20;

size_t limbs(const pl_field *f) { return 2 * f->words; }

bool update_suits_tensor(const pl_field *f, pl_block out, size_t inner) {
  size_t entry_work = (inner + 1) * limbs(f) * limbs(f);  // the reduction counts as a term
  size_t row_work = entry_work * out.cols;
  return entry_work >= kThreadWork ||
         (row_work >= kUpdateRowWork && row_work * out.rows >= kUpdateWork);
}

bool gram_suits_tensor(const pl_field *f, pl_block out, const pl_gram &in) {
  size_t row_work =
      (in.symmetric ? out.rows * (out.cols + 1) / 2 : out.rows * out.cols) * limbs(f) * limbs(f);
  return limbs(f) >= kSlowReductionLimbs ||
         (row_work >= kGramRowWork && row_work * in.left.rows >= kGramWork);
}

bool use_tensor(pl_device *device, pl_method method, bool suits) {
  return (method == PL_TENSOR || (method == PL_FASTEST && suits)) && has_tensor_cores(device);
}

bool use_residues(const pl_field *f, pl_block out, const pl_update &in) {
  size_t size = pl_field_bytes(f), inner = in.right.rows, table = table_bytes(out, in);
  size_t products = table / (size * size);  // for a row, with those that pad the table's tiles
  return inner * size > kMostByteTerms || table > kLargestTable ||
         products / (inner + out.cols) >= kProductsPerConversion + kMoreForOneLimb / limbs(f);
}

}  // namespace
}  // namespace pl

void pl_dense_update_gpu(pl_device *device, const pl_field *f, pl_block out, pl_update update) {
  using namespace pl;
  if (!out.rows || !out.cols) return;
  size_t inner = update.right.rows;
  bool suits = update_suits_tensor(f, out, inner);
  if (!inner || inner > kMostResidueTerms || !use_tensor(device, update.method, suits))
    update_by_limbs(device, f, out, update,
                    pl_dense_use_winograd(device, update.method, f, out, inner));
  else if (use_residues(f, out, update))
    update_by_residues(device, f, out, update);
  else
    update_by_table(device, f, out, update);
}

void pl_dense_gram_gpu(pl_device *device, const pl_field *f, pl_block out, pl_gram gram) {
  using namespace pl;
  if (!out.rows || !out.cols) return;
  size_t rows = gram.left.rows;
  if (!rows || !use_tensor(device, gram.method, gram_suits_tensor(f, out, gram)))
    pl_dense_gram_apart(gram_by_limbs, device, f, out, gram);
  else
    gram_by_bytes(device, f, out, gram);
}
