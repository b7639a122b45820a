/* A run's checkpoints: the newest, and the good one before it. Rank 0 holds the folder.
 * All functions are collective, and do nothing if the options name no folder. */
#ifndef PL_LANCZOS_STORE_H
#define PL_LANCZOS_STORE_H

#include "base/folder.h"
#include "lanczos/checkpoint.h"
#include "lanczos/context.h"

typedef struct {
  pl_system *system;
  const char *folder;
  pl_lock lock;
  pl_identity identity;
  uint64_t highest; /* of the numbers in the folder */
  uint64_t good;    /* the file last saved or loaded, or 0 */
  uint64_t width;   /* of the block in the newest file, or 0 */
} pl_store;

/* Takes the folder, and refuses it if its checkpoints are of another problem. The identity has no
 * matrix hash yet. It takes the checkpoints' seed and width, unless the options give those. Close
 * the store even if this fails. */
pl_status pl_store_open(pl_store *store, pl_system *system, pl_identity identity);
void pl_store_close(pl_store *store);

/* Loads the newest whole checkpoint whose number is below `limit`, with a warning for each that is
 * damaged. The identity is now complete. Fails if there are checkpoints but none will do. */
pl_status pl_store_load(pl_store *store, pl_state *state, uint64_t limit);

/* False, with a warning, if the state could not be saved. */
bool pl_store_save(pl_store *store, const pl_state *state);

#endif
