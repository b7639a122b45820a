/* All that the solver asks of the hardware. Arithmetic is exact, so back ends agree bit for bit. */
#ifndef PL_LANCZOS_BACKEND_H
#define PL_LANCZOS_BACKEND_H

#include "field/vector.h"
#include "gpu_dense/dense.h"
#include "gpu_dense/lu.h"
#include "sparse/product.h"

typedef struct {
  pl_layout_fn *layout;
  pl_mul_fn *mul;
  pl_scale_fn *scale;
  pl_sum_fn *sum;
  pl_update_fn *update;
  pl_gram_fn *gram;
  const pl_lu_kernels *lu;
} pl_backend;

const pl_backend *pl_backend_of(const pl_device *device);

#endif
