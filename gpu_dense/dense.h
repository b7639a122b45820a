/* Dense products of blocks, each for the CPU and for the GPU. Plain residues go in and come out,
 * every block is in the device's memory, and an output overlaps no input. */
#ifndef PL_GPU_DENSE_DENSE_H
#define PL_GPU_DENSE_DENSE_H

#include "base/cpu.h"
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

/* The product [left | more]ᵀ·right. `more` may be left zeroed here too. */
typedef struct {
  pl_block left, more, right;
  bool symmetric; /* the caller knows that each block's part is; only upper triangles are formed */
  pl_method method;
} pl_gram;

typedef void pl_gram_fn(pl_device *device, const pl_field *f, pl_block out, pl_gram gram);
pl_gram_fn pl_dense_gram_cpu, pl_dense_gram_gpu;

/* For methods that gain nothing from having both blocks at once. */
static inline void pl_dense_gram_apart(pl_gram_fn *single, pl_device *device, const pl_field *f,
                                       pl_block out, pl_gram gram) {
  single(device, f, pl_block_rows(out, 0, gram.left.cols), gram);
  if (!gram.more.cols) return;
  pl_block rest = pl_block_rows(out, gram.left.cols, gram.more.cols);
  gram.left = gram.more;
  single(device, f, rest, gram);
}

/* The smallest dimension of a product from which Winograd's saving outweighs its additions. */
enum { PL_WINOGRAD_FROM = 8 };

static inline bool pl_dense_use_winograd(const pl_device *device, pl_method method,
                                         const pl_field *f, pl_block out, size_t inner) {
  if (method == PL_NAIVE || method == PL_WINOGRAD) return method == PL_WINOGRAD;
  if (!device->is_gpu && pl_cpu_features().ifma) return false; /* the naive method uses that */
  return f->words > 2 && out.rows >= PL_WINOGRAD_FROM && out.cols >= PL_WINOGRAD_FROM &&
         inner >= PL_WINOGRAD_FROM;
}

#endif
