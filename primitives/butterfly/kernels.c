#include "primitives/butterfly/kernels.h"

static const pl_kernels kernels[] = {
    {
        .walsh = pl_walsh_cpu,
        .signs = pl_signs_cpu,
        .distances = pl_distances_cpu,
        .modular = pl_modular_cpu,
        .products = pl_products_cpu,
        .extra_radix_words = 1,
        .network = pl_network_cpu,
        .radix = pl_radix_cpu,
        .ends = pl_ends_cpu,
    },
#if PL_CUDA
    {
        .walsh = pl_walsh_gpu,
        .signs = pl_signs_gpu,
        .distances = pl_distances_gpu,
        .modular = pl_modular_gpu,
        .products = pl_products_gpu,
        .extra_radix_words = 0,
        .network = pl_network_gpu,
        .radix = pl_radix_gpu,
        .ends = pl_ends_gpu,
    },
#endif
};

const pl_kernels *pl_kernels_of(const pl_device *device) { return &kernels[device->is_gpu]; }
