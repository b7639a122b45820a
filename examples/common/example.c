#include "examples/common/example.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "base/machine.h"

enum { MOST_OPTIONS = 32, FIRST_CODE = 256, MOST_THREADS = 4096 };

static const char common_help[] =
    "  --device D          auto, cpu or gpu (default: auto)\n"
    "  --threads T         on the CPU (default: all its cores)\n"
    "  --bench             time it on inputs of its own, and check the results\n";

typedef struct {
  const char *help, *bench, *device, *threads;
} common_options;

uint64_t example_number(example *e, const char *name, const char *text, uint64_t least,
                        uint64_t most, uint64_t otherwise) {
  if (!text) return otherwise;
  const char *digits = text + strspn(text, " +");
  char *end;
  errno = 0;
  uint64_t value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
  if (isdigit((unsigned char)*digits) && !errno && !end[strspn(end, " \r\n")] && value >= least &&
      value <= most)
    return value;
  pl_fail(&e->err, PL_BAD_INPUT,
          "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least, most,
          text);
  return otherwise;
}

size_t example_choice(example *e, const char *name, const char *text, const char *const *names) {
  char all[256] = "";
  for (size_t i = 0; text && names[i]; i++) {
    if (!strcmp(text, names[i])) return i;
    snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s",
             !i             ? ""
             : names[i + 1] ? ", "
                            : " or ",
             names[i]);
  }
  if (text) pl_fail(&e->err, PL_BAD_INPUT, "%s takes %s, not '%s'", name, all, text);
  return 0;
}

void example_reals(example *e, const char *name, const char *text, double *out, size_t count) {
  const char *at = text;
  for (size_t i = 0; text && i < count && !e->err.status; i++) {
    char *end;
    out[i] = strtod(at, &end);
    if (end == at || !isfinite(out[i]) || *end != (i + 1 < count ? ',' : '\0'))
      pl_fail(&e->err, PL_BAD_INPUT, "%s takes %zu number%s, not '%s'", name, count,
              count > 1 ? "s with commas between them" : "", text);
    at = end + 1;
  }
}

pl_status example_require_memory(example *e, double host_bytes, double device_bytes) {
  bool gpu = e->device.is_gpu;
  if (!gpu) host_bytes += device_bytes;
  if (host_bytes > (double)pl_machine_share_bytes(1))
    pl_fail(&e->err, PL_FAILED, "out of memory: that needs %.3g GB", host_bytes / 1e9);
  if (gpu && device_bytes > (double)e->device.memory_bytes)
    pl_fail(&e->err, PL_FAILED, "out of memory: that needs %.3g GB on the GPU", device_bytes / 1e9);
  return e->err.status;
}

/* getopt_long returns FIRST_CODE plus a place in `all`. -o is short for --output. */
static void read_options(example *e, const example_option *all, int argc, char **argv) {
  struct option table[MOST_OPTIONS] = {0};
  int output = -1;
  for (int i = 0; all[i].name; i++) {
    table[i] = (struct option){all[i].name, !all[i].is_flag, NULL, FIRST_CODE + i};
    if (!strcmp(all[i].name, "output")) output = i;
  }
  opterr = 0;
  const char *letters = output < 0 ? ":h" : ":ho:";
  for (int code, at = optind;
       !e->err.status && (code = getopt_long(argc, argv, letters, table, NULL)) != -1;
       at = optind) {
    int index = code == 'h' ? 0 : code == 'o' ? output : code - FIRST_CODE;
    if (index >= 0)
      *all[index].value = all[index].is_flag ? "" : optarg;
    else
      pl_fail(&e->err, PL_BAD_INPUT,
              code == ':' ? "%s needs a value" : "'%s' is no option; see --help",
              argv[optind - (optind > at && *argv[optind - 1] == '-')]);
  }
}

static void parse(example *e, const example_program *program, common_options *common, int argc,
                  char **argv) {
  example_option all[MOST_OPTIONS] = {{"help", &common->help, true},
                                      {"bench", &common->bench, true},
                                      {"device", &common->device, false},
                                      {"threads", &common->threads, false}};
  example_option *next = all;
  while (next->name) next++;
  for (const example_option *own = program->options; own && own->name; own++) *next++ = *own;
  read_options(e, all, argc, argv);
  e->operands = argv + optind;
  int wanted = common->bench ? 0 : program->operands;
  if (!common->help && argc - optind != wanted)
    pl_fail(&e->err, PL_BAD_INPUT, "expected %d argument%s, not %d; see --help", wanted,
            pl_plural((size_t)wanted), argc - optind);
}

static pl_status open_devices(example *e, const common_options *common) {
  enum { AUTO, CPU, GPU };
  size_t choice =
      example_choice(e, "--device", common->device, (const char *[]){"auto", "cpu", "gpu", NULL});
  int threads = (int)example_number(e, "--threads", common->threads, 1, MOST_THREADS,
                                    (uint64_t)omp_get_max_threads());
  pl_device_open_cpu(&e->host, threads, &e->err);
  pl_device_open_cpu(&e->device, threads, &e->err);
  const char *why = "";
  if (e->err.status || choice == CPU) return e->err.status;
  if (pl_gpu_count(&why)) return pl_device_open_gpu(&e->device, 0, threads, &e->err);
  return choice == GPU ? pl_fail(&e->err, PL_FAILED, "no GPU to use: %s", why) : PL_OK;
}

int example_main(const example_program *program, int argc, char **argv) {
  static example e = {.pool = {.device = &e.device}};
  common_options common = {0};
  parse(&e, program, &common, argc, argv);
  if (common.help && !e.err.status) {
    printf("%s%s", program->help, common_help);
  } else if (!open_devices(&e, &common)) {
    if (common.bench)
      printf("%s; the CPU has %d thread%s\n", e.device.name, e.host.threads,
             pl_plural((size_t)e.host.threads));
    (common.bench ? program->bench : program->run)(&e);
  }
  if (fflush(stdout) || ferror(stdout))
    pl_fail_errno(&e.err, PL_FAILED, "standard output", "write");
  pl_pool_release(&e.pool);
  pl_device_close(&e.device);
  pl_device_close(&e.host);
  if (e.err.status) fprintf(stderr, "%s: %s\n", program->name, e.err.message);
  return (int)e.err.status;
}
