#include <math.h>

#include "examples/micromag/magnet.h"
#include "examples/micromag/tensor.h"
#include "tests/examples/devices.h"

static const double MU0 = 4e-7 * M_PI;

static double length(vector v) { return sqrt(dot(v, v)); }

static void assert_near(double found, double wanted, double within) {
  if (!(fabs(found - wanted) <= within))
    fail_msg("%.15g is not within %g of %.15g", found, within, wanted);
}

static size_t state_bytes(planes p) { return 3 * p.count * number_bytes(p); }

static const void *field_of(mesh g, const void *m) {
  size_t bytes = state_bytes((planes){cell_count(&g), g.single});
  demag d;
  demag_open(&d, &pool, &g);
  void *h = pl_alloc(&pool, PL_DEVICE, bytes, 1);
  demag_field(&d, h, pl_upload(&pool, m, bytes, 1));
  h = test_download(&device, h, bytes);
  demag_close(&d);
  return h;
}

static vector direct_sum(mesh g, const void *m, size_t at) {
  planes p = {cell_count(&g), g.single};
  long nx = g.cells[0], ny = g.cells[1], i = (long)at;
  vector h = {0};
  for (long j = 0; j < (long)p.count; j++) {
    double n[COMPONENTS];
    demag_tensor(n, g.side,
                 (long[]){i % nx - j % nx, i / nx % ny - j / nx % ny, i / nx / ny - j / nx / ny});
    vector v = get_vector(p, m, (size_t)j);
    h = minus(h, vector_of(n[XX] * v.x + n[XY] * v.y + n[XZ] * v.z,
                           n[XY] * v.x + n[YY] * v.y + n[YZ] * v.z,
                           n[XZ] * v.x + n[YZ] * v.y + n[ZZ] * v.z));
  }
  return h;
}

static double jitter(void) { return (double)roll(2001) / 1000 - 1; }

TEST(the_field_is_the_direct_sum) {
  const uint32_t shapes[][3] = {{1, 1, 1}, {7, 1, 1},  {1, 6, 1}, {1, 1, 5},  {1, 4, 3},
                                {5, 1, 2}, {11, 6, 1}, {4, 5, 3}, {150, 3, 1}};
  for (size_t k = 0; k < 2 * PL_LENGTH(shapes); k++) {
    const uint32_t *cells = shapes[k / 2];
    mesh g = {{cells[0], cells[1], cells[2]}, k % 2, {3, 4, 2.5}};
    planes p = {cell_count(&g), g.single};
    void *m = pl_alloc(&pool, PL_HOST, state_bytes(p), 1);
    for (size_t i = 0; i < p.count; i++)
      set_vector(p, m, i, vector_of(jitter(), jitter(), jitter()));
    const void *h = field_of(g, m);
    for (size_t i = 0; i < p.count; i += 1 + roll(1 + p.count / 4))
      assert_near(length(minus(get_vector(p, h, i), direct_sum(g, m, i))), 0,
                  g.single ? 1e-6 : 1e-12);
  }
}

static double demagnetising_factor(mesh g, size_t axis) {
  planes p = {cell_count(&g), false};
  double *m = pl_alloc(&pool, PL_HOST, state_bytes(p), 1), sum = 0;
  for (size_t i = 0; i < p.count; i++) set(p, m, axis, i, 1);
  const void *h = field_of(g, m);
  for (size_t i = 0; i < p.count; i++) sum -= get(p, h, axis, i);
  return sum / (double)p.count;
}

TEST(a_cube_s_factors_are_a_third) {
  for (size_t axis = 0; axis < 3; axis++) {
    assert_near(demagnetising_factor((mesh){{1, 1, 1}, .side = {1, 1, 1}}, axis), 1.0 / 3, 1e-15);
    assert_near(demagnetising_factor((mesh){{6, 4, 3}, .side = {2, 3, 4}}, axis), 1.0 / 3, 1e-13);
  }
}

/* Aharoni's formula (1998) for the factor along side c of a box. */
static double box_factor(double a, double b, double c) {
  double r = sqrt(a * a + b * b + c * c), ab = hypot(a, b), ac = hypot(a, c), bc = hypot(b, c);
  double logs = (b * b - c * c) / (2 * b * c) * log((r - a) / (r + a)) +
                (a * a - c * c) / (2 * a * c) * log((r - b) / (r + b)) +
                b / (2 * c) * log((ab + a) / (ab - a)) + a / (2 * c) * log((ab + b) / (ab - b)) +
                c / (2 * a) * log((bc - b) / (bc + b)) + c / (2 * b) * log((ac - a) / (ac + a));
  double powers = pow(a, 3) + pow(b, 3) - 2 * pow(c, 3) + (a * a + b * b - 2 * c * c) * r +
                  3 * c * c * (ac + bc) - pow(ab, 3) - pow(bc, 3) - pow(ac, 3);
  return (logs + 2 * atan(a * b / (c * r)) + powers / (3 * a * b * c)) / M_PI;
}

/* The film is long enough for both of the tensor's methods. */
TEST(a_film_s_factors_are_aharoni_s) {
  mesh g = {{100, 10, 1}, .side = {4, 5, 3}};
  assert_near(demagnetising_factor(g, 0), box_factor(50, 3, 400), 1e-10);
  assert_near(demagnetising_factor(g, 1), box_factor(3, 400, 50), 1e-10);
  assert_near(demagnetising_factor(g, 2), box_factor(400, 50, 3), 1e-10);
}

/* N between two cells is the mean, over one's eighths, of the sum over the other's. Those are twice
 * as far apart for their size, so this compares the two methods as well. */
TEST(the_tensor_is_that_of_the_cells_parts) {
  const double side[3] = {3, 4, 2.5};
  for (long far = 1; far < 40; far += 1 + far / 8) {
    long apart[3] = {far / 2, -far, far / 3 + 1};
    double whole[COMPONENTS], part[COMPONENTS], sum[COMPONENTS] = {0};
    demag_tensor(whole, side, apart);
    for (long k = 0; k < 64; k++) {
      long offset[3];
      for (size_t a = 0; a < 3; a++) offset[a] = 2 * apart[a] + (k >> a & 1) - (k >> (3 + a) & 1);
      demag_tensor(part, side, offset);
      for (size_t c = 0; c < COMPONENTS; c++) sum[c] += part[c] / 8;
    }
    for (size_t c = 0; c < COMPONENTS; c++) assert_near(whole[c], sum[c], 1e-8 * fabs(whole[YY]));
  }
}

static material permalloy(double alpha) { return (material){8e5, 1.3e-11, alpha, 1.7595e11}; }

/* A lone cube's own field exerts no torque, so Gilbert's equation has a closed form. */
TEST(one_cell_spirals_towards_the_field) {
  const double alpha = 0.3, tesla = 0.1, seconds = 2e-10;
  magnet s;
  magnet_open(&s, &pool, (mesh){{1, 1, 1}, .side = {1e-9, 1e-9, 1e-9}}, permalloy(alpha),
              vector_of(1, 0, 0));
  s.tesla.z = tesla;
  for (size_t i = 0; i < 1000; i++) magnet_step(&s, seconds / 1000);
  double angle = s.material.gamma * tesla * seconds / (1 + alpha * alpha), ms = s.material.ms;
  vector wanted =
      scaled(1 / cosh(alpha * angle), vector_of(cos(angle), sin(angle), sinh(alpha * angle)));
  sample found = magnet_observe(&s);
  assert_near(length(minus(found.mean, wanted)), 0, 1e-4);
  assert_near(found.joules / 1e-27 / ms, MU0 * ms / 6 - tesla * wanted.z, 1e-5);
  magnet_close(&s);
}

static const mesh small_box = {{8, 4, 2}, .side = {5e-9, 4e-9, 4e-9}};

typedef struct {
  vector mean;
  double energy_change, length_error;
} outcome;

static outcome follow(double alpha, double seconds, size_t steps) {
  magnet s;
  magnet_open(&s, &pool, small_box, permalloy(alpha), vector_of(0.48, 0.6, 0.64));
  s.tesla = vector_of(0.02, -0.05, 0.01);
  sample first = magnet_observe(&s);
  for (size_t i = 0; i < steps; i++) magnet_step(&s, seconds / (double)steps);
  sample last = magnet_observe(&s);
  outcome o = {last.mean, last.joules / first.joules - 1, 0};
  const void *m = test_download(&device, s.m, state_bytes(s.planes));
  for (size_t i = 0; i < s.planes.count; i++)
    o.length_error = fmax(o.length_error, fabs(length(get_vector(s.planes, m, i)) - 1));
  magnet_close(&s);
  return o;
}

TEST(the_length_stays_one_while_the_energy_falls) {
  outcome o = follow(0.02, 3e-10, 3000);
  assert_near(o.length_error, 0, 1e-12);
  assert_true(o.energy_change < -0.1);
}

TEST(half_the_step_gives_a_quarter_of_the_error) {
  vector mean[3];
  for (size_t k = 0; k < 3; k++) mean[k] = follow(0.1, 2e-11, (size_t)200 << k).mean;
  assert_near(length(minus(mean[0], mean[1])) / length(minus(mean[1], mean[2])), 4, 0.1);
}

/* The short waves' share of the drift is of third order, so it falls faster still. */
TEST(and_at_most_a_quarter_of_the_drift_without_damping) {
  double coarse = follow(0, 2e-11, 400).energy_change, fine = follow(0, 2e-11, 800).energy_change;
  assert_near(coarse, 0, 1e-5);
  assert_near(fine, 0, fabs(coarse) / 4);
}

TEST(relaxing_ends_where_damping_does) {
  sample damped = {0};
  for (size_t k = 0; k < 3; k++) {
    mesh g = small_box;
    g.single = k == 2;
    magnet s;
    magnet_open(&s, &pool, g, permalloy(1), vector_of(0.8, 0.6, 0));
    s.tesla = vector_of(0.2, 0.1, 0.2);
    if (k) magnet_relax(&s);
    for (size_t i = 0; !k && i < 3000; i++) magnet_step(&s, magnet_safe_step(&s));
    sample found = magnet_observe(&s);
    if (!k) damped = found;
    assert_near(length(minus(found.mean, damped.mean)), 0, 1e-4);
    assert_near(found.joules / damped.joules, 1, 1e-5);
    magnet_close(&s);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(the_field_is_the_direct_sum),
      ON_DEVICE(a_cube_s_factors_are_a_third),
      ON_DEVICE(a_film_s_factors_are_aharoni_s),
      ON_DEVICE(the_tensor_is_that_of_the_cells_parts),
      ON_DEVICE(one_cell_spirals_towards_the_field),
      ON_DEVICE(the_length_stays_one_while_the_energy_falls),
      ON_DEVICE(half_the_step_gives_a_quarter_of_the_error),
      ON_DEVICE(and_at_most_a_quarter_of_the_drift_without_damping),
      ON_DEVICE(relaxing_ends_where_damping_does),
  };
  return run_on_each_device(tests, PL_LENGTH(tests));
}
