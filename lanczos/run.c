#include "lanczos/run.h"

static pl_block variable(const pl_run *run, pl_state_block which) {
  const pl_block blocks[] = {[PL_FACTOR] = run->step.factor, [PL_LEAD_V] = run->step.lead.v,
                             [PL_LEAD_Q] = run->step.lead.q, [PL_V] = run->window.v,
                             [PL_Q] = run->window.q,         [PL_X] = run->x};
  return blocks[which];
}

static pl_device *device_of(const pl_run *run, pl_state_block which) {
  return which < PL_V ? &run->context->host : &run->context->device;
}

pl_status pl_run_keep(const pl_run *run, pl_guard *guard) {
  pl_place place = {guard->attempt,
                    guard->pass,
                    run->iterations,
                    run->context->statistics.dimensions,
                    run->step.width,
                    run->lead.cols,
                    run->x.cols,
                    guard->earlier.cols,
                    {0}};
  for (size_t j = 0; j < place.width; j++)
    place.ever_selected[j / 64] |= (uint64_t)run->step.ever_selected[j] << j % 64;
  pl_state *state = &guard->good;
  if (!pl_state_prepare(state, place, run->op->f, run->op->share)) {
    for (pl_state_block i = 0; i < PL_EARLIER; i++)
      pl_block_copy(device_of(run, i), state->block[i], variable(run, i));
    pl_block_copy(&run->context->host, state->block[PL_EARLIER], guard->earlier);
  }
  pl_device_wait(&run->context->device);
  return pl_grid_agree(&run->context->grid);
}

void pl_run_restore(pl_run *run, const pl_state *state) {
  const pl_place *place = &state->place;
  if (place->lead != run->lead.cols || place->solutions != run->x.cols) {
    pl_fault(run->context, "the saved state has other columns than this pass");
    return;
  }
  run->iterations = place->iterations;
  run->context->statistics.dimensions = place->dimensions;
  for (size_t j = 0; j < place->width; j++)
    run->step.ever_selected[j] = place->ever_selected[j / 64] >> j % 64 & 1;
  for (pl_state_block i = 0; i < PL_EARLIER; i++)
    pl_block_copy(device_of(run, i), variable(run, i), state->block[i]);
}
