// The GPU's ways to form the products of dense.h, among which choose.cu picks. Their output
// is not empty.
#ifndef PL_GPU_DENSE_PRODUCTS_CUH
#define PL_GPU_DENSE_PRODUCTS_CUH

#include "base/cuda.cuh"
#include "gpu_dense/mma.cuh"

extern "C" {
#include "gpu_dense/dense.h"
}

namespace pl {

void update_by_limbs(pl_device *device, const pl_field *f, pl_block out, const pl_update &in,
                     bool winograd);
pl_gram_fn gram_by_limbs;  // of `left` alone, by the naive method or Winograd's

// The rest need this of the GPU and of the code that was built for it, and sums of at least a term.
bool has_tensor_cores(pl_device *device);

// A row of [left | more] has at most kMostByteTerms bytes.
void update_by_table(pl_device *device, const pl_field *f, pl_block out, const pl_update &in);
size_t table_bytes(pl_block out, const pl_update &in);  // its scratch space

// A row of [left | more] has at most kMostResidueTerms elements.
void update_by_residues(pl_device *device, const pl_field *f, pl_block out, const pl_update &in);
constexpr size_t kMostResidueTerms = kMostByteTerms / 2;

void gram_by_bytes(pl_device *device, const pl_field *f, pl_block out, const pl_gram &in);

}  // namespace pl

#endif
