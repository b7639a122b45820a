#include "lanczos/state.h"

pl_block pl_state_outline(pl_place p, pl_state_block which, size_t share, size_t words) {
  size_t rows = which == PL_FACTOR ? p.width : which < PL_V ? p.lead : share;
  size_t cols = which == PL_X ? p.solutions : which == PL_EARLIER ? p.earlier : p.width;
  return (pl_block){NULL, rows, cols, words};
}

pl_status pl_state_prepare(pl_state *state, pl_place place, const pl_field *f, size_t share) {
  pl_place old = state->place;
  if (place.width != old.width || place.lead != old.lead || place.solutions != old.solutions ||
      place.earlier != old.earlier) {
    pl_state_drop(state);
    for (pl_state_block i = 0; i < PL_STATE_BLOCKS; i++) {
      pl_block size = pl_state_outline(place, i, share, f->words);
      state->block[i] = pl_block_alloc(&state->pool, PL_HOST, f, size.rows, size.cols);
    }
  }
  if (!state->pool.device->err->status) state->place = place;
  return state->pool.device->err->status;
}

void pl_state_drop(pl_state *state) {
  pl_pool_release(&state->pool);
  *state = (pl_state){.pool = state->pool};
}
