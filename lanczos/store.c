#include "lanczos/store.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"

/* Why a checkpoint with the identity `theirs` is not ours, or NULL. */
static const char *difference(const pl_identity *ours, const pl_identity *theirs) {
  if (memcmp(ours->prime, theirs->prime, sizeof ours->prime) != 0) return "another prime";
  if (ours->left != theirs->left) return "the other side of the matrix (--left)";
  if (ours->equations != theirs->equations || ours->unknowns != theirs->unknowns)
    return "a matrix of another size";
  if (!ours->rhs_hash != !theirs->rhs_hash) return ours->rhs_hash ? "a kernel" : "a solve";
  if (ours->rhs_hash != theirs->rhs_hash) return "other right-hand sides";
  if (ours->count != theirs->count) return "another number of vectors (--count)";
  if (ours->matrix_hash != theirs->matrix_hash) return "a matrix with other entries";
  if (ours->seed != theirs->seed) return "another seed";
  return ours->first_width != theirs->first_width ? "another block width" : NULL;
}

static pl_status check_identity(const pl_store *store, const pl_header *h, const char *path) {
  const char *why = difference(&store->identity, &h->identity);
  if (!why) return PL_OK;
  return pl_fail(&store->system->context->err, PL_BAD_INPUT,
                 "%s is a checkpoint for %s (it has seed %" PRIu64 " and block %" PRIu64
                 "); use another folder",
                 path, why, h->identity.seed, h->identity.first_width);
}

/* What the options leave open, or what takes long to find, is the newest checkpoint's for now. */
static void adopt(pl_store *store, const pl_header *h) {
  const pl_options *options = &store->system->context->options;
  store->width = h->place.width;
  store->identity.matrix_hash = h->identity.matrix_hash;
  if (!options->seed && !options->seed_is_given) store->identity.seed = h->identity.seed;
  if (!options->block) store->identity.first_width = h->identity.first_width;
}

static pl_status fail_none_left(const pl_store *store) {
  pl_error *err = &store->system->context->err;
  if (store->good)
    return pl_fail(
        err, PL_FAILED,
        "%s: no checkpoint there passes the checks; try 'planczos selftest' on every node",
        store->folder);
  return pl_fail(err, PL_BAD_INPUT,
                 "%s: every checkpoint there is damaged; move them away to start afresh",
                 store->folder);
}

/* On rank 0. */
static void survey(pl_store *store) {
  pl_context *context = store->system->context;
  if (pl_folder_lock(&store->lock, store->folder, &context->err)) return;
  if (!store->lock.enforced)
    pl_note(context, PL_NOTE_WARNING, "%s has no locks, so nothing keeps a second run out",
            store->folder);
  store->highest = pl_folder_newest(store->folder, UINT64_MAX);
  for (uint64_t number = store->highest; number; number = pl_folder_newest(store->folder, number)) {
    pl_path path = pl_folder_file(store->folder, number);
    pl_error io = {0};
    pl_header header;
    if (pl_checkpoint_read_header(&header, path.text, &io) == PL_BAD_INPUT)
      pl_fail(&context->err, io.status, "%s", io.message);
    if (io.status) continue;
    if (!store->width) adopt(store, &header);
    check_identity(store, &header, path.text);
  }
}

pl_status pl_store_open(pl_store *store, pl_system *system, pl_identity identity) {
  const pl_grid *grid = &system->context->grid;
  *store = (pl_store){system, system->context->options.checkpoint, .identity = identity};
  if (!store->folder) return PL_OK;
  if (!grid->rank) survey(store);
  if (pl_grid_agree(grid)) return grid->err->status;
  if (access(pl_folder_lock_file(store->folder).text, F_OK))
    pl_fail(grid->err, PL_BAD_INPUT, "%s: the folder must be one that all ranks share",
            store->folder);
  pl_grid_broadcast(grid, &store->identity, sizeof store->identity);
  pl_grid_broadcast(grid, &store->highest, sizeof store->highest);
  pl_grid_broadcast(grid, &store->width, sizeof store->width);
  return pl_grid_agree(grid);
}

void pl_store_close(pl_store *store) { pl_folder_unlock(&store->lock, store->folder); }

/* The grid, with an error that does not end the run. */
static pl_grid with_error(const pl_store *store, pl_error *err) {
  pl_grid grid = store->system->context->grid;
  grid.err = err;
  return grid;
}

static bool try_load(pl_store *store, pl_state *state, const char *path) {
  pl_context *context = store->system->context;
  const pl_field *f = &store->system->field;
  pl_error io = {0};
  pl_grid grid = with_error(store, &io);
  pl_header header = {0};
  if (!grid.rank) pl_checkpoint_read_header(&header, path, &io);
  if (!pl_grid_agree(&grid)) {
    pl_grid_broadcast(&grid, &header, sizeof header);
    if (check_identity(store, &header, path)) return false;
    if (header.place.width % grid.k)
      return !pl_fail(&context->err, PL_BAD_INPUT,
                      "%s has block %" PRIu64 ", which is no multiple of the grid's K, %zu", path,
                      header.place.width, grid.k);
    pl_state_prepare(state, header.place, f, pl_grid_share(&grid, header.identity.unknowns));
    if (pl_grid_agree(&context->grid)) return false;
    if (!pl_checkpoint_read(state, &grid, f, path, &header)) return true;
  }
  pl_note(context, PL_NOTE_WARNING, "%s; looking for an earlier checkpoint", io.message);
  return false;
}

pl_status pl_store_load(pl_store *store, pl_state *state, uint64_t limit) {
  pl_context *context = store->system->context;
  pl_state_drop(state);
  if (!store->highest) return PL_OK;
  for (uint64_t number = limit; !context->err.status;) {
    if (!context->grid.rank) number = pl_folder_newest(store->folder, number);
    pl_grid_broadcast(&context->grid, &number, sizeof number);
    if (!number) return fail_none_left(store);
    pl_path path = pl_folder_file(store->folder, number);
    if (!try_load(store, state, path.text)) continue;
    store->good = number;
    pl_note(context, PL_NOTE_INFO, "resuming at iteration %" PRIu64 " from %s",
            state->place.iterations, path.text);
    break;
  }
  return context->err.status;
}

bool pl_store_save(pl_store *store, const pl_state *state) {
  if (!store->folder) return false;
  pl_context *context = store->system->context;
  pl_error io = {0};
  pl_grid grid = with_error(store, &io);
  pl_path temporary = pl_folder_file(store->folder, 0);
  double start = pl_now();
  if (!pl_checkpoint_write(&grid, temporary.text, &store->identity, state) && !grid.rank)
    pl_folder_commit(store->folder, store->highest + 1, store->good, &io);
  if (pl_grid_agree(&grid)) {
    if (!grid.rank) unlink(temporary.text);
    pl_note(context, PL_NOTE_WARNING, "no checkpoint was saved: %s", io.message);
    return false;
  }
  store->good = ++store->highest;
  context->statistics.checkpoints++;
  pl_note(context, PL_NOTE_INFO, "saved iteration %" PRIu64 " to %s in %.1f s",
          state->place.iterations, pl_folder_file(store->folder, store->good).text,
          pl_now() - start);
  return true;
}
