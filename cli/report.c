#include "cli/report.h"

#include <inttypes.h>

#include "cli/escape.h"

static void text(FILE *out, const char *key, const char *value) {
  fprintf(out, "  \"%s\": ", key);
  cli_json_string(out, value);
  fputs(",\n", out);
}

static void count(FILE *out, const char *key, uint64_t value) {
  fprintf(out, "  \"%s\": %" PRIu64 ",\n", key, value);
}

static void real(FILE *out, const char *key, double value) {
  fprintf(out, "  \"%s\": %.6g,\n", key, value);
}

void cli_report_print(FILE *out, const cli_report *r) {
  const pl_statistics *s = r->statistics;
  fputs("{\n", out);
  text(out, "version", PL_VERSION);
  text(out, "command", cli_command_name(r->args->command));
  text(out, "matrix", r->args->operand);
  count(out, "exit_code", r->outcome->status);
  text(out, "message", r->outcome->message);
  count(out, "vectors", r->vectors);
  count(out, "equations", pl_system_equations(r->system));
  count(out, "unknowns", pl_system_unknowns(r->system));
  count(out, "nonzeros", s->nonzeros);
  count(out, "prime_bits", pl_system_prime_bits(r->system));
  text(out, "device", s->device);
  count(out, "threads", s->threads);
  fprintf(out, "  \"grid\": \"%zux%zu\",\n", s->grid_k, s->grid_s);
  count(out, "block", s->block);
  count(out, "seed", s->seed);
  count(out, "attempts", s->attempts);
  count(out, "passes", s->passes);
  count(out, "iterations", s->iterations);
  count(out, "deficient_iterations", s->deficient_iterations);
  count(out, "checks", s->checks);
  count(out, "rollbacks", s->rollbacks);
  count(out, "checkpoints", s->checkpoints);
  count(out, "sent_bytes_per_iteration", s->sent_bytes);
  count(out, "device_bytes", s->device_bytes);
  count(out, "host_bytes", s->host_bytes);
  real(out, "guard_seconds", s->guard_seconds);
  real(out, "load_seconds", s->load_seconds);
  real(out, "iteration_seconds", s->iteration_seconds);
  real(out, "rate", s->rate);
  fprintf(out, "  \"seconds\": %.6g\n}\n", r->seconds);
}
