/* Dense products of blocks, each for the CPU and for the GPU. Plain residues go in and come out,
 * every block is in the device's memory, and an output overlaps no input. */
#ifndef PL_GPU_DENSE_DENSE_H
#define PL_GPU_DENSE_DENSE_H

#include "field/block.h"

typedef enum {
  PL_FASTEST, /* whichever suits the shape */
  PL_NAIVE,   /* a multiplication for each term */
  /* Winograd's inner product: a₁b₁ + a₂b₂ = (a₁ + b₂)(a₂ + b₁) − a₁a₂ − b₁b₂. The last two products
   * are shared by a whole row or column of the result, so wide shapes need half the work. */
  PL_WINOGRAD,
  /* Products of bytes, on tensor cores. On the CPU, on a GPU older than Ampere, and for an update
   * whose inner dimension is over 2^14, this means the faster of the other two. */
  PL_TENSOR
} pl_method;

/* The sum [left | more]·right. `more` may be left zeroed, as a block with no columns. */
typedef struct {
  pl_block left, more, right;
  bool accumulate; /* add it to the output */
  pl_method method;
} pl_update;

typedef void pl_update_fn(pl_device *device, const pl_field *f, pl_block out, pl_update update);
pl_update_fn pl_dense_update_cpu, pl_dense_update_gpu;

/* The product leftᵀ·right. */
typedef struct {
  pl_block left, right;
  bool symmetric; /* the caller knows that it is; only the upper triangle is computed */
  pl_method method;
} pl_gram;

typedef void pl_gram_fn(pl_device *device, const pl_field *f, pl_block out, pl_gram gram);
pl_gram_fn pl_dense_gram_cpu, pl_dense_gram_gpu;

/* The smallest dimension of a product from which Winograd's saving outweighs its additions. */
enum { PL_WINOGRAD_FROM = 8 };

static inline bool pl_dense_use_winograd(pl_method method, const pl_field *f, pl_block out,
                                         size_t inner) {
  if (method == PL_NAIVE || method == PL_WINOGRAD) return method == PL_WINOGRAD;
  return f->words > 2 && out.rows >= PL_WINOGRAD_FROM && out.cols >= PL_WINOGRAD_FROM &&
         inner >= PL_WINOGRAD_FROM;
}

#endif
