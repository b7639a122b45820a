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

/* The passes that transform the middle of [outer][length][inner]. They lack only their sides'
 * formats and places in memory. */
typedef struct {
  size_t count;
  pl_fft_pass pass[PL_FFT_MAX_PASSES];
} pl_fft_chain;

/* Whether `count` contiguous arrays with those lengths are best transformed whole, in one pass. */
bool pl_fft_fits_in_tile(const pl_fft_tables *tables, size_t count, pl_fft_factors lengths);

/* `lengths` is one smooth length, or several that fit in a tile. False if the recipe is not
 * possible for them. */
bool pl_fft_tile_axis(pl_fft_chain *chain, pl_fft_tables *tables, size_t outer, pl_fft_factors lengths, size_t inner, pl_fft_recipe recipe);

#endif
