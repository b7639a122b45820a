#ifndef PL_EXAMPLES_PLOT_H
#define PL_EXAMPLES_PLOT_H

#include "examples/micromag/magnet.h"

/* Draws the mean magnetisation against time as SVG, and under it the energy. `count` is not 0. */
void plot_samples(FILE *out, const sample *samples, size_t count);

#endif
