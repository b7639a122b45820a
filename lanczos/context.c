/* A context's choices: the grid, the threads and the device. */
#include "lanczos/context.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "mpi/node.h"

/* Groups cut the traffic, but each one widens the block and so adds to the dense work. */
enum { MOST_DEFAULT_GROUPS = 8, MOST_THREADS = 4096 };

void pl_note(const pl_context *context, pl_note_kind kind, const char *format, ...) {
  if (context->grid.rank || !context->options.note) return;
  char text[PL_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  context->options.note(context->options.user, kind, text);
}

static pl_status check_options(const pl_options *o, size_t ranks, pl_error *err) {
  size_t k = o->grid_k, s = o->grid_s;
  if ((k || s) && (k > ranks || s > ranks || k * s != ranks))
    pl_fail(err, PL_BAD_INPUT, "the grid %zux%zu does not match the %zu rank%s that were started",
            k, s, ranks, pl_plural(ranks));
  if (o->block > PL_MAX_BLOCK || k > PL_MAX_BLOCK)
    pl_fail(err, PL_BAD_INPUT, "the block width, and so the grid's K, is at most %d", PL_MAX_BLOCK);
  if (k && o->block % k)
    pl_fail(err, PL_BAD_INPUT, "the block width %zu is not a multiple of the grid's K, %zu",
            o->block, k);
  if (o->threads > MOST_THREADS)
    pl_fail(err, PL_BAD_INPUT, "a rank can have at most %d threads", MOST_THREADS);
  return err->status;
}

static size_t choose_groups(const pl_options *options, size_t ranks) {
  if (options->grid_k) return options->grid_k;
  size_t k = MOST_DEFAULT_GROUPS;
  while (ranks % k || options->block % k) k--;
  return k;
}

static int choose_threads(const pl_context *context, pl_node node, bool gpu) {
  int threads = (int)context->options.threads;
  if (node.mask_cores && threads > node.mask_cores)
    pl_note(context, PL_NOTE_WARNING,
            "%d threads share the %d core%s that this rank may use; under mpirun, pass "
            "--bind-to none or --map-by slot:PE=%d",
            threads, node.mask_cores, pl_plural((size_t)node.mask_cores), threads);
  else if (!threads && !gpu && node.idle_cores)
    pl_note(context, PL_NOTE_WARNING,
            "no rank may run on %d of this machine's cores; under mpirun, pass --bind-to none",
            node.idle_cores);
  return threads ? threads : node.fair_cores;
}

/* "auto" takes GPUs only if every rank has one: the slowest rank sets the pace. */
static void open_devices(pl_context *context) {
  pl_device_choice choice = context->options.device;
  const char *why = "";
  int gpus = choice == PL_USE_CPU ? 0 : pl_gpu_count(&why);
  if (choice == PL_USE_GPU && !gpus) pl_fail(&context->err, PL_FAILED, "no GPU to use: %s", why);
  bool cpu = !gpus;
  pl_grid_any(&context->grid, &cpu, 1);
  pl_node node = pl_node_survey(&context->grid);
  if (pl_grid_agree(&context->grid)) return;

  int threads = choose_threads(context, node, !cpu);
  pl_device_open_cpu(&context->host, threads, &context->err);
  if (cpu || !gpus) {
    pl_device_open_cpu(&context->device, threads, &context->err);
    pl_note(context, PL_NOTE_INFO, "using the CPU, %d thread%s a rank%s%s", threads,
            pl_plural((size_t)threads), choice == PL_USE_AUTO ? ": " : "",
            gpus ? "another rank has no GPU" : why);
  } else if (!pl_device_open_gpu(&context->device, node.rank % gpus, threads, &context->err)) {
    pl_note(context, PL_NOTE_INFO, "using the GPU: %s (%d rank%s and %d GPU%s on this node)",
            context->device.name, node.ranks, pl_plural((size_t)node.ranks), gpus,
            pl_plural((size_t)gpus));
  }
  context->backend = pl_backend_of(&context->device);
}

pl_status pl_context_create(pl_context **out, MPI_Comm comm, const pl_options *options) {
  pl_error err = {0};
  pl_grid grid;
  pl_grid_open(&grid, comm, &err);
  pl_context *context = calloc(1, sizeof *context);
  if (!context) pl_fail(&err, PL_FAILED, "out of memory");
  if (pl_grid_agree(&grid) || !context) {
    pl_grid_close(&grid);
    free(context);
    *out = NULL;
    return PL_FAILED;
  }

  *out = context;
  context->grid = grid;
  context->grid.err = &context->err;
  if (options) memcpy(&context->options, options, pl_min(options->size, sizeof *options));
  check_options(&context->options, grid.ranks, &context->err);
  if (pl_grid_agree(&context->grid)) return context->err.status;
  pl_grid_shape(&context->grid, choose_groups(&context->options, grid.ranks));
  open_devices(context);
  return pl_grid_agree(&context->grid);
}

void pl_context_free(pl_context *context) {
  if (!context) return;
  pl_device_close(&context->device);
  pl_device_close(&context->host);
  pl_grid_close(&context->grid);
  free(context);
}

const char *pl_context_message(const pl_context *context) {
  return context ? context->err.message : "out of memory";
}

const pl_statistics *pl_context_statistics(const pl_context *context) {
  return &context->statistics;
}
