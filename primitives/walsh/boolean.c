/* Spectra and nonlinearity: signs, then the transform, then min-max. */
#include "planczos/walsh.h"
#include "primitives/butterfly/call.h"

/* Spectra that are only searched are made this many entries at a time, or a row at a time. On a GPU
 * they then stay in L2 from one kernel to the next. */
enum { GROUP_ENTRIES = 1 << 22 };

static void make_spectra(pl_call *call, int32_t *out, pl_functions functions) {
  call->kernels->signs(call->device, out, functions);
  if (functions.rows.length > 1)
    call->kernels->walsh(call->device, PL_WALSH_INT32, out, functions.rows, false);
}

/* Scratch for searching the spectra of a group of functions. */
typedef struct {
  size_t group;
  void *spare;
  int32_t *spectra;
  int32_t *ends; /* a pair for each function of a group, and two pairs more */
} workspace;

static bool reserve(pl_call *call, workspace *w, pl_shape rows) {
  w->group = pl_clamp(GROUP_ENTRIES / rows.length, 1, rows.batch);
  size_t entries = w->group * rows.length + 2 * (w->group + 2);
  w->spare = pl_device_scratch(call->device, PL_ENDS_SPARE_BYTES + entries * sizeof(int32_t));
  if (!w->spare) return false;
  w->spectra = (int32_t *)w->spare + PL_ENDS_SPARE_BYTES / sizeof(int32_t);
  w->ends = w->spectra + w->group * rows.length;
  return true;
}

static void find_ends(pl_call *call, const workspace *w, int32_t *ends, const int32_t *numbers,
                      pl_shape rows) {
  pl_sort_shape shape = {.key_type = PL_KEY_INT32, .length = rows.length, .batch = rows.batch};
  call->kernels->ends(call->device,
                      (pl_ends_job){.end_keys = ends, .keys = numbers, .shape = shape}, w->spare);
}

static void search_tables(pl_call *call, uint32_t *out, const uint8_t *tables, pl_shape rows) {
  workspace w;
  if (!reserve(call, &w, rows)) return;
  for (size_t row = 0; row < rows.batch; row += w.group) {
    pl_shape part = {rows.length, pl_min(w.group, rows.batch - row)};
    make_spectra(call, w.spectra, (pl_functions){tables + row * rows.length, .rows = part});
    find_ends(call, &w, w.ends, w.spectra, part);
    call->kernels->distances(call->device, out + row, w.ends, part);
  }
}

/* The first pair of ends holds those of all groups so far, and the second those of the latest. */
static void search_components(pl_call *call, uint32_t *out, const uint32_t *sbox, pl_shape rows) {
  workspace w;
  if (!reserve(call, &w, rows)) return;
  for (size_t row = 0; row < rows.batch && !call->err->status; row += w.group) {
    pl_shape part = {rows.length, pl_min(w.group, rows.batch - row)};
    make_spectra(call, w.spectra, (pl_functions){NULL, sbox, (uint32_t)row + 1, part});
    find_ends(call, &w, w.ends + (row ? 2 : 0), w.spectra, (pl_shape){pl_entries(part), 1});
    if (row) find_ends(call, &w, w.ends, w.ends, (pl_shape){4, 1});
  }
  call->kernels->distances(call->device, out, w.ends, (pl_shape){rows.length, 1});
}

static pl_status spectrum(pl_call call, int32_t *out, const uint8_t *tables, pl_shape rows) {
  pl_call_check_length(&call, rows.length);
  tables = pl_call_input(&call, tables, rows, sizeof *tables);
  out = pl_call_output(&call, out, rows, sizeof *out);
  if (pl_call_has_work(&call, rows)) make_spectra(&call, out, (pl_functions){tables, .rows = rows});
  return pl_call_end(&call);
}

static pl_status nonlinearity(pl_call call, uint32_t *out, const uint8_t *tables, pl_shape rows) {
  pl_call_check_length(&call, rows.length);
  tables = pl_call_input(&call, tables, rows, sizeof *tables);
  out = pl_call_output(&call, out, (pl_shape){1, rows.batch}, sizeof *out);
  if (pl_call_has_work(&call, rows)) search_tables(&call, out, tables, rows);
  return pl_call_end(&call);
}

static pl_status sbox_spectrum(pl_call call, int32_t *out, const uint32_t *sbox, uint32_t first,
                               pl_shape rows) {
  pl_call_check_length(&call, rows.length);
  if (rows.batch > pl_power(32) - first)
    pl_fail(call.err, PL_BAD_INPUT, "an S-box has no component beyond 2^32 - 1");
  sbox = pl_call_input(&call, sbox, (pl_shape){rows.length, 1}, sizeof *sbox);
  out = pl_call_output(&call, out, rows, sizeof *out);
  if (pl_call_has_work(&call, rows))
    make_spectra(&call, out, (pl_functions){NULL, sbox, first, rows});
  return pl_call_end(&call);
}

static pl_status sbox_nonlinearity(pl_call call, uint32_t *out, const uint32_t *sbox, size_t length,
                                   unsigned bits) {
  pl_call_check_length(&call, length);
  if (bits < 1 || bits > 32)
    pl_fail(call.err, PL_BAD_INPUT, "an S-box has 1 to 32 output bits, not %u", bits);
  sbox = pl_call_input(&call, sbox, (pl_shape){length, 1}, sizeof *sbox);
  out = pl_call_output(&call, out, (pl_shape){1, 1}, sizeof *out);
  if (!call.err->status)
    search_components(&call, out, sbox, (pl_shape){length, pl_power(bits) - 1});
  return pl_call_end(&call);
}

pl_status pl_walsh_spectrum(pl_queue *queue, int32_t *spectra, const uint8_t *tables, size_t length,
                            size_t batch) {
  return spectrum(pl_call_on_device(queue), spectra, tables, (pl_shape){length, batch});
}

pl_status pl_walsh_spectrum_host(pl_queue *queue, int32_t *spectra, const uint8_t *tables,
                                 size_t length, size_t batch) {
  return spectrum(pl_call_on_host(queue), spectra, tables, (pl_shape){length, batch});
}

pl_status pl_walsh_nonlinearity(pl_queue *queue, uint32_t *out, const uint8_t *tables,
                                size_t length, size_t batch) {
  return nonlinearity(pl_call_on_device(queue), out, tables, (pl_shape){length, batch});
}

pl_status pl_walsh_nonlinearity_host(pl_queue *queue, uint32_t *out, const uint8_t *tables,
                                     size_t length, size_t batch) {
  return nonlinearity(pl_call_on_host(queue), out, tables, (pl_shape){length, batch});
}

pl_status pl_walsh_sbox_spectrum(pl_queue *queue, int32_t *spectra, const uint32_t *sbox,
                                 size_t length, uint32_t first, size_t count) {
  return sbox_spectrum(pl_call_on_device(queue), spectra, sbox, first, (pl_shape){length, count});
}

pl_status pl_walsh_sbox_spectrum_host(pl_queue *queue, int32_t *spectra, const uint32_t *sbox,
                                      size_t length, uint32_t first, size_t count) {
  return sbox_spectrum(pl_call_on_host(queue), spectra, sbox, first, (pl_shape){length, count});
}

pl_status pl_walsh_sbox_nonlinearity(pl_queue *queue, uint32_t *out, const uint32_t *sbox,
                                     size_t length, unsigned output_bits) {
  return sbox_nonlinearity(pl_call_on_device(queue), out, sbox, length, output_bits);
}

pl_status pl_walsh_sbox_nonlinearity_host(pl_queue *queue, uint32_t *out, const uint32_t *sbox,
                                          size_t length, unsigned output_bits) {
  return sbox_nonlinearity(pl_call_on_host(queue), out, sbox, length, output_bits);
}
