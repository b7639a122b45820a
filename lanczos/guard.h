/* What keeps a run safe: when to check and to save, the last good state, and where to go back to
 * after a fault. All functions but pl_guard_wishes are collective. */
#ifndef PL_LANCZOS_GUARD_H
#define PL_LANCZOS_GUARD_H

#include "lanczos/store.h"

/* Any rank's wish holds for all, at the next iteration. Each implies a check. */
enum { PL_WISH_CHECK = 1, PL_WISH_SAVE = 2, PL_WISH_STOP = 4 };

typedef struct pl_guard {
  pl_store store;
  pl_state good;
  bool resuming;                   /* the next run of the recurrence starts from `good` */
  bool unproven;                   /* and that has passed no check since */
  bool saved;                      /* `good` is on the disk */
  uint64_t failed_starts, strikes; /* from `good`: faults at once, and faults before any gain */

  /* Where the current attempt and pass are. */
  uint64_t attempt, pass;
  pl_block earlier;

  double check_at, save_at;
  uint64_t unchecked; /* iterations */
} pl_guard;

/* Close it even if this fails. */
pl_status pl_guard_open(pl_guard *guard, pl_system *system, pl_identity identity);
void pl_guard_close(pl_guard *guard);

/* Takes up the newest checkpoint, if there is one. */
pl_status pl_guard_resume(pl_guard *guard);

/* Before each iteration. */
unsigned pl_guard_wishes(pl_guard *guard);

/* `good` has just been checked and filled in, which began at the time `start`. */
void pl_guard_passed(pl_guard *guard, unsigned wishes, double start);

/* Clears the context's error, a PL_WRONG, and picks a state to go back to; or gives up. */
pl_status pl_guard_roll_back(pl_guard *guard);

/* For a new attempt, to which nothing so far applies. */
void pl_guard_forget(pl_guard *guard);

#endif
