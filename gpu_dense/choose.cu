// Which kernels form a product.
#include "gpu_dense/products.cuh"

void pl_dense_update_gpu(pl_device *device, const pl_field *f, pl_block out, pl_update update) {
  if (!out.rows || !out.cols) return;
  size_t inner = update.right.rows;
  if (update.method == PL_TENSOR && inner && inner <= pl::kMostResidueTerms) {
    if (inner * pl_field_bytes(f) > pl::kMostByteTerms || (inner >= 64 && out.cols >= 64))
      return pl::update_by_residues(device, f, out, update);
    return pl::update_by_table(device, f, out, update);
  }
  pl::update_by_limbs(device, f, out, update, pl_dense_use_winograd(update.method, f, out, inner));
}

void pl_dense_gram_gpu(pl_device *device, const pl_field *f, pl_block out, pl_gram gram) {
  if (!out.rows || !out.cols) return;
  if (gram.method == PL_TENSOR && gram.left.rows && pl::has_tensor_cores(device))
    return pl::gram_by_bytes(device, f, out, gram);
  pl::gram_by_limbs(device, f, out, gram,
                    pl_dense_use_winograd(gram.method, f, out, gram.left.rows));
}
