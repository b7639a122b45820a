#include "lanczos/backend.h"

static const pl_backend backends[] = {
    {
        .layout = pl_sparse_layout_cpu,
        .mul = pl_sparse_mul_cpu,
        .scale = pl_vector_scale_cpu,
        .sum = pl_vector_sum_cpu,
        .update = pl_dense_update_cpu,
        .gram = pl_dense_gram_cpu,
        .lu = &pl_lu_cpu,
    },
#if PL_CUDA
    {
        .layout = pl_sparse_layout_gpu,
        .mul = pl_sparse_mul_gpu,
        .scale = pl_vector_scale_gpu,
        .sum = pl_vector_sum_gpu,
        .update = pl_dense_update_gpu,
        .gram = pl_dense_gram_gpu,
        .lu = &pl_lu_gpu,
    },
#endif
};

const pl_backend *pl_backend_of(const pl_device *device) { return &backends[device->is_gpu]; }
