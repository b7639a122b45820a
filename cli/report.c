#include "cli/report.h"

#include <inttypes.h>

/* The length of the well-formed UTF-8 character at `s`, or 0. */
static size_t utf8_length(const unsigned char *s) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*s < 0x80) return 1;
  size_t length = *s >= 0xf8 ? 0 : *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : *s >= 0xc0 ? 2 : 0;
  uint32_t code = *s & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((s[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (s[i] & 0x3fU);
  }
  bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

/* A file name is any bytes; those that are not UTF-8 become U+FFFD. */
static void text(FILE *out, const char *key, const char *value) {
  fprintf(out, "  \"%s\": \"", key);
  for (const unsigned char *s = (const unsigned char *)value; *s;) {
    size_t length = utf8_length(s);
    if (!length)
      fputs("\\ufffd", out);
    else if (*s == '"' || *s == '\\')
      fprintf(out, "\\%c", *s);
    else if (*s < ' ')
      fprintf(out, "\\u%04x", *s);
    else
      fwrite(s, 1, length, out);
    s += length ? length : 1;
  }
  fputs("\",\n", out);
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
  text(out, "matrix", r->args->matrix);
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
  count(out, "seed", r->args->options.seed);
  count(out, "attempts", s->attempts);
  count(out, "passes", s->passes);
  count(out, "iterations", s->iterations);
  count(out, "deficient_iterations", s->deficient_iterations);
  real(out, "load_seconds", s->load_seconds);
  real(out, "iteration_seconds", s->iteration_seconds);
  real(out, "rate", s->rate);
  fprintf(out, "  \"seconds\": %.6g\n}\n", r->seconds);
}
