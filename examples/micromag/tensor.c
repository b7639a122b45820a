/* Newell, Williams and Dunlop (1993) give N as a second difference, along each axis, of one of two
 * functions. That cancels as the sixth power of the distance, so far cells use a quadrature of the
 * dipole's field, whose error falls as fast. */
#include "examples/micromag/tensor.h"

#include <tgmath.h>

typedef long double real;

const size_t component_axes[COMPONENTS][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

/* Where these have no value, their factor in f and g is 0. */
static real rise(real a, real b, real c) { return b != 0 || c != 0 ? asinh(a / hypot(b, c)) : 0; }
static real angle(real a, real b, real c, real r) { return a != 0 ? atan(b * c / (a * r)) : 0; }

static real newell_f(real x, real y, real z) {
  real r = sqrt(x * x + y * y + z * z);
  return y / 2 * (z * z - x * x) * rise(y, x, z) + z / 2 * (y * y - x * x) * rise(z, x, y) -
         x * y * z * angle(x, y, z, r) + (2 * x * x - y * y - z * z) * r / 6;
}

static real newell_g(real x, real y, real z) {
  real r = sqrt(x * x + y * y + z * z);
  return x * y * z * rise(z, x, y) + y / 6 * (3 * z * z - y * y) * rise(x, y, z) +
         x / 6 * (3 * z * z - x * x) * rise(y, x, z) - z * z * z / 6 * angle(z, x, y, r) -
         z * y * y / 2 * angle(y, x, z, r) - z * x * x / 2 * angle(x, y, z, r) - x * y * r / 3;
}

/* Both methods sum over 3 × 3 × 3 points. This is point k's place along an axis: −1, 0 or 1. */
enum { POINTS = 27 };
static int place(int k, size_t axis) { return (axis == 0 ? k : axis == 1 ? k / 3 : k / 9) % 3 - 1; }

static void near_tensor(double n[COMPONENTS], const double side[3], const long apart[3]) {
  real sum[COMPONENTS] = {0};
  for (int k = 0; k < POINTS; k++) {
    real r[3], weight = 1;
    for (size_t a = 0; a < 3; a++) {
      r[a] = (real)(apart[a] + place(k, a)) * side[a];
      weight *= (place(k, a) ? -1 : 2) / (real)side[a];
    }
    for (size_t c = 0; c < COMPONENTS; c++) {
      size_t a = component_axes[c][0], b = component_axes[c][1];
      sum[c] += weight * (a == b ? newell_f(r[a], r[(a + 1) % 3], r[(a + 2) % 3])
                                 : newell_g(r[a], r[b], r[3 - a - b]));
    }
  }
  for (size_t c = 0; c < COMPONENTS; c++) n[c] = (double)(sum[c] / (4 * M_PIl));
}

/* The offset between two cells' points has a triangular density along each axis. These are the
 * nodes and weights of Gauss's rule for that. */
static void far_tensor(double n[COMPONENTS], const double side[3], const long apart[3]) {
  memset(n, 0, COMPONENTS * sizeof *n);
  for (int k = 0; k < POINTS; k++) {
    double r[3], weight = 1 / (4 * M_PI), square = 0;
    for (size_t a = 0; a < 3; a++) {
      r[a] = ((double)apart[a] + place(k, a) * sqrt(0.4)) * side[a];
      weight *= side[a] * (place(k, a) ? 5.0 / 24 : 7.0 / 12);
      square += r[a] * r[a];
    }
    weight /= square * square * sqrt(square);
    for (size_t c = 0; c < COMPONENTS; c++)
      n[c] +=
          weight * ((c < XY ? square : 0) - 3 * r[component_axes[c][0]] * r[component_axes[c][1]]);
  }
}

/* The two errors are equal at about 30 cubes, and under 1e-8 of the value there. */
void demag_tensor(double n[COMPONENTS], const double side[3], const long apart[3]) {
  double longest = fmax(side[0], fmax(side[1], side[2])), unit[3], square = 0;
  for (size_t a = 0; a < 3; a++) {
    unit[a] = side[a] / longest;
    square += pow((double)apart[a] * unit[a], 2);
  }
  (square < 30 * 30 * cbrt(unit[0] * unit[1] * unit[2]) ? near_tensor : far_tensor)(n, unit, apart);
}
