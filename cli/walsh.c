/* planczos walsh. Under mpirun, the first rank does it all. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/walsh_input.h"
#include "lanczos/context.h"
#include "planczos/walsh.h"
#include "primitives/butterfly/rows.h"
#include "primitives/queue.h"

enum { SPECTRA_AT_ONCE = 1 << 20 }; /* entries */

static void print_row(const int32_t *spectrum, size_t length) {
  for (size_t u = 0; u < length; u++) printf(" %" PRId32, spectrum[u]);
  putchar('\n');
}

static void analyse_table(const cli_args *args, pl_pool *pool, const uint8_t *table,
                          size_t length) {
  pl_queue queue = {pool->device};
  uint32_t nonlinearity;
  if (pl_walsh_nonlinearity_host(&queue, &nonlinearity, table, length, 1)) return;
  printf("nonlinearity: %" PRIu32 "\n", nonlinearity);
  int32_t *spectrum = args->spectrum ? pl_alloc(pool, PL_HOST, length, sizeof *spectrum) : NULL;
  if (!spectrum || pl_walsh_spectrum_host(&queue, spectrum, table, length, 1)) return;
  fputs("spectrum:", stdout);
  print_row(spectrum, length);
}

static void print_components(pl_pool *pool, const uint32_t *sbox, size_t length, size_t end) {
  pl_queue queue = {pool->device};
  const size_t group = pl_clamp(SPECTRA_AT_ONCE / length, 1, end);
  int32_t *spectra = pl_alloc(pool, PL_HOST, group * length, sizeof *spectra);
  for (size_t first = 1; spectra && first < end && !ferror(stdout); first += group) {
    const size_t count = pl_min(group, end - first);
    if (pl_walsh_sbox_spectrum_host(&queue, spectra, sbox, length, (uint32_t)first, count)) return;
    for (size_t i = 0; i < count; i++) {
      printf("spectrum %zu:", first + i);
      print_row(spectra + i * length, length);
    }
  }
}

/* The outputs are as wide as the largest value. */
static void analyse_sbox(const cli_args *args, pl_pool *pool, const uint32_t *sbox, size_t length) {
  size_t largest = 1;
  for (size_t x = 0; x < length; x++) largest = pl_max(largest, sbox[x]);
  const unsigned bits = pl_log(largest + 1);
  if (!args->quiet)
    fprintf(stderr, "planczos: an S-box from %u to %u bits\n", pl_log(length), bits);
  pl_queue queue = {pool->device};
  uint32_t nonlinearity;
  if (pl_walsh_sbox_nonlinearity_host(&queue, &nonlinearity, sbox, length, bits)) return;
  printf("nonlinearity: %" PRIu32 "\n", nonlinearity);
  if (args->spectrum) print_components(pool, sbox, length, pl_power(bits));
}

static void analyse(cli_run *run, pl_context *context, pl_list values) {
  pl_pool pool = {.device = &context->device};
  if (run->args.sbox)
    analyse_sbox(&run->args, &pool, values.items, values.count);
  else
    analyse_table(&run->args, &pool, values.items, values.count);
  pl_pool_release(&pool);
  cli_adopt(run, context, context->err.status);
}

void cli_walsh(cli_run *run) {
  pl_device host;
  pl_device_open_cpu(&host, 1, &run->err);
  pl_list values = {0};
  pl_context *context = NULL;
  if (!run->world.rank) cli_read_function(&values, run->args.operand, run->args.sbox, &host);
  if (!pl_grid_agree(&run->world) && !cli_create_silent_context(run, &context) && values.count)
    analyse(run, context, values);
  pl_context_free(context);
  free(values.items);
  pl_device_close(&host);
}
