/* The kernels behind the Walsh transform, the NTT and the sorts, as one table that the CPU and the
 * GPU each fill. They queue their work, on arguments that have been checked and are not empty. */
#ifndef PL_PRIMITIVES_BUTTERFLY_KERNELS_H
#define PL_PRIMITIVES_BUTTERFLY_KERNELS_H

#include "base/device.h"
#include "field/field.h"
#include "planczos/sort.h"
#include "planczos/walsh.h"
#include "primitives/butterfly/rows.h"

/* As pl_walsh. */
typedef void pl_walsh_fn(pl_device *device, pl_walsh_type type, void *data, pl_shape rows,
                         bool inverse);
pl_walsh_fn pl_walsh_cpu, pl_walsh_gpu;

/* Boolean functions: truth tables if there are any, or else components of an S-box. */
typedef struct {
  const uint8_t *tables;
  const uint32_t *sbox;
  uint32_t first_component;
  pl_shape rows;
} pl_functions;

/* out = (−1)^f, for each function f. */
typedef void pl_signs_fn(pl_device *device, int32_t *out, pl_functions functions);
pl_signs_fn pl_signs_cpu, pl_signs_gpu;

/* The nonlinearities for rows of spectra, from the least and the greatest entry of each. */
typedef void pl_distances_fn(pl_device *device, uint32_t *out, const int32_t *ends, pl_shape rows);
pl_distances_fn pl_distances_cpu, pl_distances_gpu;

/* As pl_ntt, or with no roots as pl_walsh_field. Root j is ω^(j with its n − 1 bits reversed), for
 * an ω of order 2^n, in the Montgomery form of the kernels. */
typedef void pl_modular_fn(pl_device *device, const pl_field *f, pl_word *data, pl_shape rows,
                           const pl_word *roots, bool inverse);
pl_modular_fn pl_modular_cpu, pl_modular_gpu;

/* out[i] = a[i]·b[i·b_step]/R, with the Montgomery radix of the kernels. */
typedef void pl_products_fn(pl_device *device, const pl_field *f, pl_word *out, const pl_word *a,
                            const pl_word *b, size_t b_step, size_t count);
pl_products_fn pl_products_cpu, pl_products_gpu;

/* As pl_sort, for rows of at least two keys. */
typedef void pl_sort_fn(pl_device *device, void *keys, void *values, pl_sort_shape shape);
pl_sort_fn pl_network_cpu, pl_network_gpu, pl_radix_cpu, pl_radix_gpu;

/* As pl_min_max. It leaves the device's scratch alone, and works in `spare` instead. */
typedef struct {
  void *end_keys, *end_values;
  const void *keys, *values;
  pl_sort_shape shape;
} pl_ends_job;
typedef void pl_ends_fn(pl_device *device, pl_ends_job job, void *spare);
pl_ends_fn pl_ends_cpu, pl_ends_gpu;

enum { PL_ENDS_SPARE_BYTES = 32 << 10 };

typedef struct {
  pl_walsh_fn *walsh;
  pl_signs_fn *signs;
  pl_distances_fn *distances;
  pl_modular_fn *modular;
  pl_products_fn *products;
  size_t extra_radix_words; /* R = 2^(64·(an element's words + these)) */
  pl_sort_fn *network, *radix;
  pl_ends_fn *ends;
} pl_kernels;

const pl_kernels *pl_kernels_of(const pl_device *device);

#endif
