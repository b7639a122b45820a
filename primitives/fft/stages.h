/* Lays out the stages of a pass in its tile. */
#ifndef PL_PRIMITIVES_FFT_STAGES_H
#define PL_PRIMITIVES_FFT_STAGES_H

#include "primitives/fft/factor.h"
#include "primitives/fft/tables.h"

/* Needs the pass's divisors and its tile's length and lines. A line is an array of `parts` axes,
 * slowest first, each with its `radices`. The tile and its gaps fit in `capacity` numbers. */
void pl_fft_lay_out(pl_fft_pass *pass, pl_fft_tables *tables, const pl_fft_factors *radices,
                    size_t parts, size_t capacity);

#endif
