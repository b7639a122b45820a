/* What happens in one cell of the magnet, on either device.
 *
 * Fields are in units of Ms, and time in units of (1 + α²)/(γ·μ0·Ms). Then dm/dt = m × H, with
 * H = −(h + α·m × h). Arrays hold floats or doubles; the arithmetic here is always double. */
#ifndef PL_EXAMPLES_CELLS_H
#define PL_EXAMPLES_CELLS_H

#include "examples/common/example.h"

typedef struct {
  double x, y, z;
} vector;

PL_SHARED vector vector_of(double x, double y, double z) {
  vector v = {x, y, z};
  return v;
}

PL_SHARED vector scaled(double s, vector a) { return vector_of(s * a.x, s * a.y, s * a.z); }
PL_SHARED vector plus(vector a, vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
PL_SHARED vector minus(vector a, vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }
PL_SHARED double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

PL_SHARED vector cross(vector a, vector b) {
  return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* An array has a plane of `count` numbers for each component. */
typedef struct {
  size_t count;
  bool single;
} planes;

static inline size_t number_bytes(planes p) { return p.single ? sizeof(float) : sizeof(double); }

PL_SHARED double get(planes p, const void *array, size_t plane, size_t i) {
  size_t at = plane * p.count + i;
  return p.single ? ((const float *)array)[at] : ((const double *)array)[at];
}

PL_SHARED void set(planes p, void *array, size_t plane, size_t i, double value) {
  if (p.single)
    ((float *)array)[plane * p.count + i] = (float)value;
  else
    ((double *)array)[plane * p.count + i] = value;
}

PL_SHARED vector get_vector(planes p, const void *array, size_t i) {
  return vector_of(get(p, array, 0, i), get(p, array, 1, i), get(p, array, 2, i));
}

PL_SHARED void set_vector(planes p, void *array, size_t i, vector v) {
  set(p, array, 0, i, v.x), set(p, array, 1, i, v.y), set(p, array, 2, i, v.z);
}

/* The components of a symmetric tensor. The last two are 0 in a single layer of cells. */
enum { XX, YY, ZZ, XY, XZ, YZ, COMPONENTS };

/* The tensor's spectrum is real, so it acts on real and imaginary parts alike. */
typedef struct {
  planes p; /* of m's spectrum, counting both parts */
  void *spectrum;
  const void *tensor;
  bool one_layer;
} product;

PL_SHARED void multiply_entry(product s, size_t i) {
  planes half = {s.p.count / 2, s.p.single};
  vector m = get_vector(s.p, s.spectrum, i), diagonal = get_vector(half, s.tensor, i / 2);
  double xy = get(half, s.tensor, XY, i / 2);
  double xz = s.one_layer ? 0 : get(half, s.tensor, XZ, i / 2);
  double yz = s.one_layer ? 0 : get(half, s.tensor, YZ, i / 2);
  set_vector(s.p, s.spectrum, i,
             vector_of(dot(vector_of(diagonal.x, xy, xz), m), dot(vector_of(xy, diagonal.y, yz), m),
                       dot(vector_of(xz, yz, diagonal.z), m)));
}

/* A state of the magnet, and what acts on it. Cell (x, y, z) has the index (z·ny + y)·nx + x. */
typedef struct {
  planes p;
  uint32_t cells[3];
  double coupling[3]; /* between neighbours on each axis: (exchange length / side)² */
  vector applied;
  const void *m, *demag;
} forces;

/* The magnetostatic and exchange fields. At the surface, a missing neighbour exerts nothing. */
PL_SHARED vector own_field(forces f, size_t i, vector m) {
  vector h = get_vector(f.p, f.demag, i);
  uint32_t rest = (uint32_t)i, stride = 1;
  for (size_t a = 0; a < 3; rest /= f.cells[a], stride *= f.cells[a], a++) {
    uint32_t at = rest % f.cells[a];
    if (f.cells[a] == 1) continue;
    vector before = get_vector(f.p, f.m, at ? i - stride : i);
    vector after = get_vector(f.p, f.m, at + 1 < f.cells[a] ? i + stride : i);
    h = plus(h, scaled(f.coupling[a], plus(minus(before, m), minus(after, m))));
  }
  return h;
}

/* to − from = (to + from) × H·τ/2, with H = −(precession·h + damping·m × h) from the forces. */
typedef struct {
  forces f;
  double tau, precession, damping;
  const void *from;
  void *to; /* may be `from`, but not the forces' state */
} turn;

/* The 3 × 3 system has Cayley's transform for its solution, which is a rotation. */
PL_SHARED void turn_cell(turn t, size_t i) {
  vector m = get_vector(t.f.p, t.f.m, i), from = get_vector(t.f.p, t.from, i);
  vector h = plus(own_field(t.f, i, m), t.f.applied);
  vector a = scaled(-t.tau / 2, plus(scaled(t.precession, h), scaled(t.damping, cross(m, h))));
  vector across = cross(from, a);
  set_vector(t.f.p, t.to, i,
             plus(from, scaled(2 / (1 + dot(a, a)), plus(across, cross(across, a)))));
}

/* Sums over cells. The torque is m × h. */
typedef struct {
  vector m;
  double energy;         /* in units of μ0·Ms² times a cell's volume */
  double torque_squared; /* with itself */
  double torque_overlap; /* with the one that was stored before */
  double largest_torque_squared;
} totals;

PL_SHARED totals combined(totals a, totals b) {
  totals sum = {plus(a.m, b.m), a.energy + b.energy, a.torque_squared + b.torque_squared,
                a.torque_overlap + b.torque_overlap,
                a.largest_torque_squared > b.largest_torque_squared ? a.largest_torque_squared
                                                                    : b.largest_torque_squared};
  return sum;
}

PL_SHARED totals survey_cell(forces f, void *torques, size_t i) {
  vector m = get_vector(f.p, f.m, i), own = own_field(f, i, m),
         torque = cross(m, plus(own, f.applied));
  totals cell = {m, -dot(m, plus(scaled(0.5, own), f.applied)), dot(torque, torque),
                 dot(torque, get_vector(f.p, torques, i)), dot(torque, torque)};
  set_vector(f.p, torques, i, torque);
  return cell;
}

#endif
