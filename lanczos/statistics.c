#include "base/machine.h"
#include "base/util.h"
#include "lanczos/context.h"

void pl_statistics_begin(const pl_system *system) {
  pl_context *context = system->context;
  context->entry_products = 0;
  context->stop = context->fault = false;
  context->device.most_bytes_held = context->device.bytes_held;
  context->resident_bytes = pl_machine_resident_bytes();
  context->statistics = (pl_statistics){
      .device = context->device.name,
      .threads = (size_t)context->host.threads,
      .dimension_bound = pl_min(pl_system_equations(system), pl_system_unknowns(system))};
}

void pl_statistics_end(pl_context *context) {
  pl_statistics *s = &context->statistics;
  double most[] = {
      (double)s->sent_bytes, context->device.is_gpu ? (double)context->device.most_bytes_held : 0,
      (double)(pl_max(pl_machine_peak_bytes(), context->resident_bytes) - context->resident_bytes)};
  pl_grid_most(&context->grid, most, PL_LENGTH(most));
  s->sent_bytes = (uint64_t)most[0];
  s->device_bytes = (uint64_t)most[1];
  s->host_bytes = (uint64_t)most[2];
}

const pl_statistics *pl_context_statistics(const pl_context *context) {
  return &context->statistics;
}
