/* A context's choices: the threads, the device and the way of the exchanges. */
#include "lanczos/context.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "mpi/exchange.h"

enum { MOST_THREADS = 4096 };

void pl_note(const pl_context *context, pl_note_kind kind, const char *format, ...) {
  if (context->grid.rank || !context->options.note) return;
  char text[PL_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(text, sizeof text, format, args);
  va_end(args);
  context->options.note(context->options.user, kind, text);
}

pl_status pl_fault(pl_context *context, const char *format, ...) {
  if (context->err.status) return context->err.status;
  va_list args;
  va_start(args, format);
  vsnprintf(context->err.message, sizeof context->err.message, format, args);
  va_end(args);
  context->fault = true;
  return context->err.status = PL_WRONG;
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
  if (o->checkpoint && (!*o->checkpoint || strlen(o->checkpoint) >= PATH_MAX))
    pl_fail(err, PL_BAD_INPUT, "the name of the checkpoint folder is empty or too long");
  if (o->threads > MOST_THREADS)
    pl_fail(err, PL_BAD_INPUT, "a rank can have at most %d threads", MOST_THREADS);
  return err->status;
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
  pl_node node = context->node = pl_node_survey(&context->grid);
  if (pl_grid_agree(&context->grid)) return;

  int threads = choose_threads(context, node, !cpu);
  pl_device_open_cpu(&context->host, threads, &context->err);
  if (cpu || !gpus) {
    pl_device_open_cpu(&context->device, threads, &context->err);
    pl_note(context, PL_NOTE_INFO, "using the CPU, %d thread%s a rank%s%s", threads,
            pl_plural((size_t)threads), choice == PL_USE_AUTO ? ": " : "",
            gpus ? "another rank has no GPU" : why);
  } else if (!pl_device_open_gpu(&context->device, node.rank % gpus, threads, &context->err)) {
    context->gpu_sharers = (node.ranks + gpus - 1) / gpus;
    pl_note(context, PL_NOTE_INFO, "using the GPU: %s (%d rank%s and %d GPU%s on this node)",
            context->device.name, node.ranks, pl_plural((size_t)node.ranks), gpus,
            pl_plural((size_t)gpus));
  }
  context->backend = pl_backend_of(&context->device);
}

static void choose_exchange(pl_context *context) {
  if (!context->device.is_gpu || context->grid.ranks == 1) return;
  bool direct = pl_exchange_is_direct(context->options.exchange);
  context->grid.staged = !direct;
  if (direct && !pl_exchange_is_direct(PL_EXCHANGE_AUTO))
    pl_note(context, PL_NOTE_WARNING,
            "this MPI does not say that it is CUDA-aware; if it is not, it will crash");
  pl_note(context, PL_NOTE_INFO, "exchanges go %s",
          direct ? "straight from the GPU's memory" : "through host memory");
}

pl_status pl_context_create(pl_context **out, MPI_Comm comm, const pl_options *options) {
  pl_error err = {0};
  *out = NULL;
  if (!pl_grid_can_open(comm)) return PL_BAD_INPUT;
  pl_grid grid;
  pl_grid_open(&grid, comm, &err);
  pl_context *context = calloc(1, sizeof *context);
  if (!context) pl_fail(&err, PL_FAILED, "out of memory");
  if (pl_grid_agree(&grid) || !context) {
    pl_grid_close(&grid);
    free(context);
    return PL_FAILED;
  }

  *out = context;
  context->grid = grid;
  context->grid.err = &context->err;
  if (options) memcpy(&context->options, options, pl_min(options->size, sizeof *options));
  check_options(&context->options, grid.ranks, &context->err);
  if (pl_grid_agree(&context->grid)) return context->err.status;
  if (context->options.grid_k) pl_grid_shape(&context->grid, context->options.grid_k);
  open_devices(context);
  choose_exchange(context);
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
  return context ? context->err.message
                 : "out of memory, or MPI is not running on that communicator";
}
