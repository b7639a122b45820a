#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "examples/recurrences/sequences.h"
#include "sparse/text.h"

static const char help[] =
    "Usage: recurrences [OPTIONS]\n\n"
    "Runs independent sequences x[0], x[1], ... mod 2^K, and prints a line for each.\n\n"
    "  --rule R            fibonacci: x[i] = x[i-1] + x[i-2] (the default); or nonlinear:\n"
    "                      x[i] = x[i-1]^2 + 3 x[i-2] + w[i-1], with w[i] = w[i-1] + 5 x[i-1]\n"
    "  --keep WHAT         last (the default), all, or sums: z[i] = z[i-1] + x[i-2], from 0, 0\n"
    "  --length M          terms in a sequence, at least 2 (default: 10000)\n"
    "  --bits K            1 to 32 (default: 32)\n"
    "  --starts FILE       a line 'x[0] x[1]' for each sequence, perhaps with w[1] (default: 0)\n"
    "  --count N           or else so many random starts (default: 20000)\n"
    "  --seed S            for those\n";

static const char *const rules[] = {"fibonacci", "nonlinear", NULL};
static const char *const keeps[] = {"last", "all", "sums", NULL};
enum { COUNT = 20000, LENGTH = 10000 };

static struct { const char *rule, *keep, *length, *bits, *starts, *count, *seed; } given;

static window *draw_starts(pl_pool *pool, size_t count, uint64_t seed) {
  window *starts = pl_alloc(pool, PL_HOST, count, sizeof *starts);
  pl_stream random = {.key = seed};
  for (size_t k = 0; starts && k < count; k++) {
    uint64_t both = pl_stream_next(&random);
    starts[k] = (window){(uint32_t)both, (uint32_t)(both >> 32), (uint32_t)pl_stream_next(&random)};
  }
  return starts;
}

static uint32_t read_word(pl_text *in, const char *what) {
  pl_text_integer(in, what);
  return (uint32_t)mpz_fdiv_ui(in->value, UINT64_C(1) << 32);
}

static void read_starts(example *e, pl_list *starts, const char *path) {
  pl_text in;
  pl_text_open(&in, path, &e->err);
  for (window *s; pl_text_line(&in) && (s = pl_list_push(starts, sizeof *s, &e->host));
       pl_text_end_line(&in)) {
    s->before = read_word(&in, "first term");
    s->last = read_word(&in, "second term");
    s->w = pl_text_more(&in) ? read_word(&in, "w") : 0;
  }
  if (!starts->count) pl_text_fail(&in, "the file holds no sequence");
  pl_text_close(&in);
}

/* A run with its copies: the starts go up, and the result comes down. */
typedef struct {
  pl_device *device;
  sequences s;
  const window *starts;
  window *uploaded;
  uint32_t *result;
  size_t bytes;
} job;

static job prepare(pl_pool *pool, sequences s, const window *starts, pl_memory result_memory) {
  size_t words = s.count * kept_terms(&s);
  job j = {pool->device, s, starts, pl_upload(pool, starts, s.count, sizeof *starts),
           .bytes = words * sizeof *s.out};
  j.s.starts = j.uploaded;
  j.s.out = pl_alloc(pool, PL_DEVICE, words, sizeof *s.out);
  j.result = j.device->is_gpu && result_memory != PL_DEVICE
                 ? pl_alloc(pool, result_memory, words, sizeof *s.out)
                 : j.s.out;
  return j;
}

static void compute(void *argument) {
  job *j = argument;
  sequences_run(j->device, &j->s);
}

static void compute_with_copies(void *argument) {
  job *j = argument;
  pl_device_copy(j->device, j->uploaded, j->starts, j->s.count * sizeof *j->starts);
  compute(j);
  if (j->result != j->s.out) pl_device_copy(j->device, j->result, j->s.out, j->bytes);
}

static void run(example *e) {
  sequences s = {.rule = (rule)example_choice(e, "--rule", given.rule, rules)};
  s.keep = (keep)example_choice(e, "--keep", given.keep, keeps);
  s.length = example_number(e, "--length", given.length, 2, UINT32_MAX, LENGTH);
  s.mask = UINT32_MAX >> (32 - example_number(e, "--bits", given.bits, 1, 32, 32));
  s.count = example_number(e, "--count", given.count, 1, UINT32_MAX, COUNT);
  uint64_t seed = example_number(e, "--seed", given.seed, 0, UINT64_MAX, 0);
  if (given.starts && (given.count || given.seed))
    pl_fail(&e->err, PL_BAD_INPUT, "--starts takes the place of --count and --seed");
  pl_list file = {0};
  if (given.starts) read_starts(e, &file, given.starts), s.count = file.count;

  double bytes = (double)s.count * (double)(kept_terms(&s) * sizeof *s.out + sizeof(window));
  example_require_memory(e, e->device.is_gpu ? bytes : (double)(s.count * sizeof(window)), bytes);
  job j = prepare(&e->pool, s, given.starts ? file.items : draw_starts(&e->pool, s.count, seed),
                  PL_HOST);
  compute_with_copies(&j);
  pl_device_wait(j.device);
  for (size_t k = 0; k < s.count && !e->err.status && !ferror(stdout); k++)
    for (size_t i = 0; i < kept_terms(&s); i++)
      printf("%" PRIu32 "%c", j.result[i * s.count + k], i + 1 < kept_terms(&s) ? ' ' : '\n');
  free(file.items);
}

static void bench_mode(example *e, sequences s, const window *starts) {
  pl_pool pool = {.device = &e->device}, host = {.device = &e->host};
  job j = prepare(&pool, s, starts, PL_PINNED), twin = prepare(&host, s, starts, PL_HOST);
  double alone = pl_time(j.device, compute, &j),
         with_copies = pl_time(j.device, compute_with_copies, &j);
  double on_cpu = pl_time_once(twin.device, compute, &twin);
  if (!e->err.status && memcmp(j.result, twin.result, j.bytes) != 0)
    pl_fail(&e->err, PL_WRONG, "the results differ");
  printf("%-10s %-5s %12.3f %16.3f %10.3f\n", rules[s.rule], keeps[s.keep], 1e3 * alone,
         1e3 * with_copies, 1e3 * on_cpu);
  pl_pool_release(&pool);
  pl_pool_release(&host);
}

static void copy_half(void *argument) {
  job *j = argument;
  pl_device_copy(j->device, (char *)j->s.out + j->bytes / 2, j->s.out, j->bytes / 2);
}

/* Copying one half of the result to the other moves as many bytes as writing all of it. */
static void bench_bandwidth(example *e, sequences s, const window *starts) {
  pl_pool pool = {.device = &e->device};
  job j = prepare(&pool, s, starts, PL_DEVICE);
  double seconds = pl_time(j.device, compute, &j), copy = pl_time(j.device, copy_half, &j);
  printf("%-10s %-5s %12.3f %10.0f %9.0f%%\n", rules[s.rule], keeps[s.keep], 1e3 * seconds,
         (double)j.bytes / seconds / 1e9, 100 * copy / seconds);
  pl_pool_release(&pool);
}

static void bench(example *e) {
  size_t shrink = e->device.is_gpu ? 1 : 10,
         filling = e->device.is_gpu ? 4 * e->device.resident_threads : COUNT;
  const window *starts = draw_starts(&e->pool, pl_max(filling, COUNT), 0);
  sequences s = {.count = COUNT, .length = LENGTH / shrink, .mask = UINT32_MAX};
  printf("%zu sequences of %zu\n%-16s %12s %16s %10s\n", s.count, s.length, "", "device, ms",
         "with copies, ms", "CPU, ms");
  for (s.rule = FIBONACCI; s.rule <= NONLINEAR; s.rule++)
    for (s.keep = KEEP_LAST; s.keep <= KEEP_SUMS && !e->err.status; s.keep++)
      bench_mode(e, s, starts);

  s.count = filling, s.length = LENGTH / 10;
  printf("%zu sequences of %zu\n%-16s %12s %10s %10s\n", s.count, s.length, "", "device, ms",
         "GB/s", "of a copy");
  for (s.rule = FIBONACCI; s.rule <= NONLINEAR; s.rule++)
    for (s.keep = KEEP_ALL; s.keep <= KEEP_SUMS && !e->err.status; s.keep++)
      bench_bandwidth(e, s, starts);
}

int main(int argc, char **argv) {
  const example_option options[] = {
      {"rule", .value = &given.rule},     {"keep", .value = &given.keep},
      {"length", .value = &given.length}, {"bits", .value = &given.bits},
      {"starts", .value = &given.starts}, {"count", .value = &given.count},
      {"seed", .value = &given.seed},     {0}};
  return example_main(&(example_program){"recurrences", help, options, 0, run, bench}, argc, argv);
}
