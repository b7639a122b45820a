/* The demagnetising tensor N: the mean field in one cell is −N times another's magnetisation. */
#ifndef PL_EXAMPLES_TENSOR_H
#define PL_EXAMPLES_TENSOR_H

#include "examples/micromag/cells.h"

/* Sides that differ by more than this leave too few correct digits. */
enum { MOST_ASPECT = 1000 };

/* For cells with those sides, in any unit, that are so many cells apart along each axis. */
void demag_tensor(double n[COMPONENTS], const double side[3], const long apart[3]);

/* A component changes its sign with the direction of each axis that it names once. */
extern const size_t component_axes[COMPONENTS][2];

#endif
