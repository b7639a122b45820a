/* planczos plan. */
#include <inttypes.h>
#include <math.h>

#include "base/output.h"
#include "base/util.h"
#include "bench/calibrate.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/units.h"
#include "field/prime.h"
#include "lanczos/arrange.h"
#include "mpi/exchange.h"
#include "sparse/model.h"

static const double DISK_RATE = 0.5e9;

/* After a warning a run must finish an iteration or two, check, and save. */
static const double WARNING_MARGIN = 3, LEAST_WARNING = 120, WARNING_ITERATIONS = 10;

typedef struct {
  const cli_args *args;
  pl_size size;
  pl_field field;
  size_t ranks;
  pl_rates typical, measured; /* the first choose the shape, as in a solve; the second give times */
  char basis[192];
} plan;

typedef struct {
  pl_shape shape;
  pl_cost cost;
  bool fits;
  double seconds, checkpoint_bytes, save_seconds, warning_seconds;
} forecast;

/* A k of 0 leaves that open too. */
static pl_shape choose(const plan *p, size_t k) {
  pl_shape fixed = {.k = k, .width = p->args->options.block};
  return pl_cost_choose(p->size, p->typical, p->ranks, fixed, pl_least_width(&p->field));
}

static forecast predict(const plan *p, pl_shape shape) {
  forecast f = {.shape = shape, .cost = pl_cost_of(p->size, shape, p->measured)};
  double iteration = pl_cost_seconds(f.cost),
         dimensions = (double)pl_min(p->size.equations, p->size.unknowns);
  f.fits = pl_cost_fits(f.cost, p->measured);
  f.seconds = iteration * ceil(dimensions / (double)shape.width);
  f.checkpoint_bytes = pl_cost_checkpoint_bytes(p->size, shape.width);
  f.save_seconds = f.checkpoint_bytes / (p->args->disk > 0 ? 1e9 * p->args->disk : DISK_RATE);
  f.warning_seconds =
      ceil(fmax(LEAST_WARNING, WARNING_MARGIN * (f.save_seconds + WARNING_ITERATIONS * iteration)));
  return f;
}

static void print_choice(const plan *p, forecast f) {
  printf("system: %zu x %zu, about %" PRIu64 " nonzeros, %zu-bit prime\n", p->size.equations,
         p->size.unknowns, p->size.nonzeros, p->field.bits);
  printf("rates: %s; network %.3g GB/s, %.3g us\n", p->basis,
         p->measured.bandwidth / p->measured.exchange_factor / 1e9,
         p->measured.latency * p->measured.exchange_factor * 1e6);
  printf("grid: %zux%zu\nblock: %zu\n", f.shape.k, f.shape.s, f.shape.width);
  printf("iteration: %.3g ms (sparse %.3g, dense %.3g, exchanges %.3g)\n",
         1e3 * pl_cost_seconds(f.cost), 1e3 * f.cost.sparse, 1e3 * f.cost.dense,
         1e3 * f.cost.exchange);
  printf("solve: %s\nmemory per rank: ", cli_duration(f.seconds).text);
  if (p->measured.gpu) printf("%s on the GPU, ", cli_bytes(f.cost.device_bytes).text);
  printf("%s on the host%s\n", cli_bytes(f.cost.host_bytes).text,
         f.fits ? "" : "; it does not fit");
  printf("traffic: %s sent by each rank in an iteration\n", cli_bytes(f.cost.sent_bytes).text);
  printf("checkpoint: %s, saved in %s; the folder needs room for three\n",
         cli_bytes(f.checkpoint_bytes).text, cli_duration(f.save_seconds).text);
  printf("warning time: --signal=USR1@%.0f\n", f.warning_seconds);
}

static void print_grids(const plan *p) {
  static const char format[] = "%-9s %5s %12s %10s %11s %11s %10s %10s%s\n";
  putchar('\n');
  printf(format, "grid", "block", "iteration/ms", "solve", "GPU memory", "host memory", "traffic",
         "checkpoint", "");
  for (size_t k = 1; k <= PL_MAX_BLOCK; k++) {
    pl_shape shape = choose(p, k);
    if (!shape.k) continue;
    forecast f = predict(p, shape);
    printf(format, cli_label_of("%zux%zu", k, shape.s).text, cli_label_of("%zu", shape.width).text,
           cli_label_of("%.4g", 1e3 * pl_cost_seconds(f.cost)).text, cli_duration(f.seconds).text,
           p->measured.gpu ? cli_bytes(f.cost.device_bytes).text : "-",
           cli_bytes(f.cost.host_bytes).text, cli_bytes(f.cost.sent_bytes).text,
           cli_bytes(f.checkpoint_bytes).text, f.fits ? "" : "  does not fit");
  }
}

static void print_report(FILE *out, const plan *p, forecast f) {
  const struct {
    const char *key;
    double value;
  } numbers[] = {{"block", (double)f.shape.width},
                 {"seconds_per_iteration", pl_cost_seconds(f.cost)},
                 {"seconds", f.seconds},
                 {"device_bytes", f.cost.device_bytes},
                 {"host_bytes", f.cost.host_bytes},
                 {"sent_bytes_per_iteration", f.cost.sent_bytes},
                 {"checkpoint_bytes", f.checkpoint_bytes},
                 {"save_seconds", f.save_seconds},
                 {"warning_seconds", f.warning_seconds}};
  fputs("{\n  \"rates\": ", out);
  cli_json_string(out, p->basis);
  fprintf(out, ",\n  \"grid\": \"%zux%zu\",\n", f.shape.k, f.shape.s);
  for (size_t i = 0; i < PL_LENGTH(numbers); i++)
    fprintf(out, "  \"%s\": %.6g,\n", numbers[i].key, numbers[i].value);
  fprintf(out, "  \"fits\": %s\n}\n", f.fits ? "true" : "false");
}

static void publish(cli_run *run, const plan *p) {
  forecast f = predict(p, choose(p, p->args->options.grid_k));
  print_choice(p, f);
  if (p->ranks > 1) print_grids(p);
  if (!p->args->report) return;
  pl_output out;
  if (!pl_output_open(&out, p->args->report, &run->err)) print_report(out.stream, p, f);
  pl_output_close(&out, &run->err);
}

static pl_status check_usage(cli_run *run, plan *p) {
  const cli_args *a = &run->args;
  size_t k = a->options.grid_k, on_grid = k * a->options.grid_s;
  p->ranks = a->ranks ? a->ranks : on_grid ? on_grid : run->world.ranks;
  if (!a->operand == !a->rows)
    pl_fail(&run->err, PL_BAD_INPUT, "plan needs a MATRIX file or --rows N, and not both");
  if (a->bits && (a->prime || a->operand))
    pl_fail(&run->err, PL_BAD_INPUT, "--bits goes with --rows, in place of --prime");
  if (k && (on_grid != p->ranks || a->options.block % k || k > PL_MAX_BLOCK))
    pl_fail(&run->err, PL_BAD_INPUT,
            "the grid does not match the number of ranks or the block width");
  if (!run->world.rank) cli_check_outputs(a, &run->err);
  return pl_grid_agree(&run->world);
}

static void describe_model(plan *p, pl_error *err) {
  const cli_args *a = p->args;
  if (a->prime)
    pl_field_parse(&p->field, a->prime, err);
  else
    pl_model_prime(&p->field, a->bits ? a->bits : CLI_DEFAULT_BITS, 0);
  p->size = (pl_size){
      a->rows,        a->rows, a->rows * pl_min(a->weight, a->rows), a->rows * PL_MODEL_DENSE,
      p->field.words, a->count};
}

/* The ranks under mpirun share this machine as a solve's would; those of --ranks each have one. */
static void find_rates(cli_run *run, plan *p, pl_context *context, pl_system *system) {
  const cli_args *a = p->args;
  bool elsewhere = a->options.device == PL_USE_GPU && !context->device.is_gpu;
  p->typical = pl_rates_of(context);
  if (elsewhere) {
    p->typical = pl_rates_typical(true, 1);
    p->typical.device_bytes = 80e9;
  }
  p->typical.staged = p->typical.gpu && !pl_exchange_is_direct(a->options.exchange);
  if (a->bandwidth > 0) p->typical.bandwidth = 1e9 * a->bandwidth;
  if (a->latency > 0) p->typical.latency = 1e-6 * a->latency;
  if (a->memory > 0)
    *(p->typical.gpu ? &p->typical.device_bytes : &p->typical.host_bytes) = 1e9 * a->memory;

  p->measured = p->typical;
  snprintf(p->basis, sizeof p->basis, "an H100's, as there is no GPU here to measure");
  if (elsewhere) return;
  bool network = p->ranks == run->world.ranks && !(a->bandwidth > 0) && !(a->latency > 0);
  calibrate(&p->measured, &(calibration){context, &run->world, system, &p->field, p->size,
                                         choose(p, a->options.grid_k), network});
  snprintf(p->basis, sizeof p->basis, "measured on the %s%s", context->device.name,
           p->typical.gpu ? ""
                          : cli_label_of(", %d thread%s a rank", context->host.threads,
                                         pl_plural((size_t)context->host.threads))
                                .text);
}

void cli_plan(cli_run *run) {
  const cli_args *a = &run->args;
  plan p = {.args = a};
  if (check_usage(run, &p)) return;
  pl_options options = PL_OPTIONS_INIT;
  options.device = a->options.device == PL_USE_CPU ? PL_USE_CPU : PL_USE_AUTO;
  options.threads = a->options.threads;
  options.exchange = a->options.exchange;
  pl_context *context;
  pl_system *system = NULL;
  pl_status status = pl_context_create(&context, run->world.all, &options);
  if (!status && a->operand)
    status =
        pl_system_open(context, &system, a->operand, a->sm, a->prime, a->left ? PL_LEFT : PL_RIGHT);
  cli_adopt(run, context, status);
  if (system) {
    p.field = system->field;
    p.size = pl_size_of(system, a->count);
  } else if (!status) {
    describe_model(&p, &run->err);
  }
  if (!pl_grid_agree(&run->world)) find_rates(run, &p, context, system);
  if (!pl_grid_agree(&run->world) && !run->world.rank) publish(run, &p);
  pl_system_free(system);
  pl_context_free(context);
}
