/* Fits an axis to a device: the lengths of its passes, and the shape of each one's tile. */
#ifndef PL_PRIMITIVES_FFT_TILING_H
#define PL_PRIMITIVES_FFT_TILING_H

#include "primitives/fft/factor.h"
#include "primitives/fft/tables.h"

/* For each of these an axis takes one of PL_FFT_RANKS alternatives. Rank 0 is the rule of thumb,
 * and is always possible. */
typedef enum {
  PL_FFT_SPLIT,
  PL_FFT_RADICES,
  PL_FFT_LINES,
  PL_FFT_THREADS,
  PL_FFT_PREFETCH,
  PL_FFT_CHOICES
} pl_fft_choice;

typedef struct {
  size_t rank[PL_FFT_CHOICES];
} pl_fft_recipe;

enum { PL_FFT_MAX_PASSES = 4 };

/* The middle of [outer][length][inner]. */
typedef struct {
  size_t outer;
  pl_fft_factors lengths; /* one that is smooth, or several that fit in a tile */
  size_t inner, width;    /* as in a pass */
  size_t stride;          /* the one along the axis that is least well aligned */
  enum { PL_FFT_NO_PAIRS, PL_FFT_WRITES_PAIRS, PL_FFT_READS_PAIRS } pairs;
} pl_fft_shape;

/* The passes that transform it. They lack only their sides' formats and places in memory. */
typedef struct {
  size_t count;
  pl_fft_pass pass[PL_FFT_MAX_PASSES];
} pl_fft_chain;

/* Whether `count` contiguous arrays with those lengths are best transformed whole, in one pass. */
bool pl_fft_fits_in_tile(pl_fft_tables *tables, size_t count, pl_fft_factors lengths);

/* False if the recipe is not possible for the shape. */
bool pl_fft_tile_axis(pl_fft_chain *chain, pl_fft_tables *tables, pl_fft_shape shape,
                      pl_fft_recipe recipe);

#endif
