#include "bench/bench.h"

#include <stdlib.h>
#include <string.h>

#include "base/output.h"
#include "base/util.h"
#include "cli/commands.h"
#include "cli/escape.h"

static const struct {
  const char *name;
  bench_suite *run;
} suites[] = {{"sparse", bench_sparse},  {"dense", bench_dense},      {"lu", bench_lu},
              {"solve", bench_solve},    {"primitives", bench_walsh}, {"primitives", bench_fft},
              {"primitives", bench_ntt}, {"primitives", bench_sort}};

bool bench_wanted(const bench *b, const char *name) {
  return !b->context->err.status && (!b->only || strstr(name, b->only));
}

/* bwc's stated rate is for nfs-1m at 512 bits, and is taken to go inversely with the width. */
void bench_rate_products(bench_result *result, double products, const pl_field *f) {
  const double bwc_rate = 0.81e9, gathers = products * (double)pl_field_bytes(f) / 64;
  snprintf(result->baseline, sizeof result->baseline, "bwc's stated product rate on 16 cores");
  result->baseline_seconds = gathers / bwc_rate;
  result->floor_seconds = gathers / BENCH_GATHER_CEILING;
}

static void print_result(const bench *b, const bench_result *r) {
  char share[16] = "-";
  if (r->floor_seconds > 0 && b->context->device.is_gpu)
    snprintf(share, sizeof share, "%.0f%%", 100 * r->floor_seconds / r->seconds);
  printf("%-40s %10.3f %7s %8.2fx  %s, %.4g ms%s%s\n", r->name, 1e3 * r->seconds, share,
         r->baseline_seconds / r->seconds, r->baseline, 1e3 * r->baseline_seconds,
         *r->remark ? "; " : "", r->remark);
  fflush(stdout);
}

void bench_record(bench *b, const bench_result *result, bool correct) {
  pl_error *err = &b->context->err;
  if (!correct) pl_fail(err, PL_WRONG, "%s: the result differs from the reference's", result->name);
  bench_result *kept =
      err->status ? NULL : pl_list_push(&b->results, sizeof *kept, &b->context->host);
  if (!kept) return;
  *kept = *result;
  if (b->results.count == 1)
    printf("%-40s %10s %7s %9s  %s\n", "benchmark", "ms", "ceiling", "speed-up", "over");
  print_result(b, result);
}

static void print_report(FILE *out, const bench *b) {
  fputs("{\n  \"device\": ", out);
  cli_json_string(out, b->context->device.name);
  fputs(",\n  \"results\": [", out);
  for (size_t i = 0; i < b->results.count; i++) {
    const bench_result *r = (const bench_result *)b->results.items + i;
    fputs(i ? ",\n    {\"name\": " : "\n    {\"name\": ", out);
    cli_json_string(out, r->name);
    fprintf(out, ", \"seconds\": %.6g, \"baseline\": ", r->seconds);
    cli_json_string(out, r->baseline);
    fprintf(out, ", \"baseline_seconds\": %.6g", r->baseline_seconds);
    if (r->floor_seconds > 0 && b->context->device.is_gpu)
      fprintf(out, ", \"floor_seconds\": %.6g", r->floor_seconds);
    fputc('}', out);
  }
  fputs("\n  ]\n}\n", out);
}

static bool is_chosen(const cli_args *args, size_t suite) {
  return !args->operand || !strcmp(args->operand, suites[suite].name);
}

static pl_status check_usage(cli_run *run) {
  bool known = false;
  for (size_t i = 0; i < PL_LENGTH(suites); i++) known |= is_chosen(&run->args, i);
  if (!known)
    pl_fail(&run->err, PL_BAD_INPUT, "'%s' is not one of sparse, dense, lu, solve and primitives",
            run->args.operand);
  if (run->world.ranks > 1) pl_fail(&run->err, PL_BAD_INPUT, "bench runs on a single rank");
  return run->args.report && !run->err.status ? pl_output_probe(run->args.report, &run->err)
                                              : run->err.status;
}

void cli_bench(cli_run *run) {
  const cli_args *args = &run->args;
  if (check_usage(run)) return;
  bench b = {.only = args->only};
  if (!cli_create_silent_context(run, &b.context)) {
    b.small = args->small || !b.context->device.is_gpu;
    for (size_t i = 0; i < PL_LENGTH(suites); i++)
      if (is_chosen(args, i) && !b.context->err.status) suites[i].run(&b);
    cli_adopt(run, b.context, b.context->err.status);
    if (!b.results.count) pl_fail(&run->err, PL_BAD_INPUT, "no benchmark matches --only");
    pl_output out;
    if (args->report && !run->err.status) {
      if (!pl_output_open(&out, args->report, &run->err)) print_report(out.stream, &b);
      pl_output_close(&out, &run->err);
    }
  }
  free(b.results.items);
  pl_context_free(b.context);
}
