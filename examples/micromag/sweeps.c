#include "examples/micromag/sweeps.h"

static void multiply_cpu(pl_device *device, product s) {
#pragma omp parallel for num_threads(device->threads)
  for (size_t i = 0; i < s.p.count; i++) multiply_entry(s, i);
}

static void turn_cpu(pl_device *device, turn t) {
#pragma omp parallel for num_threads(device->threads)
  for (size_t i = 0; i < t.f.p.count; i++) turn_cell(t, i);
}

static void survey_cpu(pl_device *device, totals parts[SURVEY_PARTS], forces f, void *torques) {
#pragma omp parallel for num_threads(device->threads)
  for (size_t k = 0; k < SURVEY_PARTS; k++)
    for (size_t i = f.p.count * k / SURVEY_PARTS; i < f.p.count * (k + 1) / SURVEY_PARTS; i++)
      parts[k] = combined(parts[k], survey_cell(f, torques, i));
}

void multiply_all(pl_device *device, product s) {
  if (!device->err->status) EXAMPLE_PICK(device, multiply_cpu, multiply_gpu)(device, s);
}

void turn_all(pl_device *device, turn t) {
  if (!device->err->status) EXAMPLE_PICK(device, turn_cpu, turn_gpu)(device, t);
}

totals survey_all(pl_device *device, forces f, void *torques) {
  totals parts[SURVEY_PARTS] = {0}, sum = {0};
  if (!device->err->status) EXAMPLE_PICK(device, survey_cpu, survey_gpu)(device, parts, f, torques);
  for (size_t k = 0; k < SURVEY_PARTS; k++) sum = combined(sum, parts[k]);
  return sum;
}
