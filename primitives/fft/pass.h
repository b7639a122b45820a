/* A pass: one trip through memory, in which many short lines are transformed. It is all that the
 * kernel and its CPU twin know of a plan.
 *
 * The array is [outer][axis][inner]. A long axis takes several passes, in Stockham's order: with
 * `done` the product of the earlier passes' lengths and `rest` that of the later ones, a pass reads
 * the axis as [length][rest][done] and writes it as [rest][length][done].
 *
 * Within a pass, lines are held in a tile and transformed in place, a stage for each radix. Tables
 * say where each butterfly finds its entries, so a line can also be a small array of several axes.
 *
 * An even number of reals is transformed as half as many complex numbers, its pairs. The two
 * spectra are converted into each other an entry and its mirror image at a time. */
#ifndef PL_PRIMITIVES_FFT_PASS_H
#define PL_PRIMITIVES_FFT_PASS_H

#include <stdint.h>

#include "base/device.h"
#include "base/util.h"
#include "planczos/fft.h"

/* The radices that the kernel has code for. Larger ones do not fit in its registers, so odd lengths
 * in single precision have a second, wide kernel, with fewer threads. */
#define PL_FFT_RADIX_LIST 20, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1
#define PL_FFT_WIDE_RADIX_LIST 27, 25, 15, 9, 7, 5, 3, 1

enum {
  PL_FFT_MAX_RADIX = 27,
  PL_FFT_MAX_NARROW_RADIX = 20,
  PL_FFT_MAX_PAIRED_RADIX = 12, /* of a stage that loads pairs, and so twice as many numbers */
  PL_FFT_MAX_STAGES = 6,
  PL_FFT_SECTOR_BYTES = 32,     /* the least that a GPU's memory moves */
  PL_FFT_THREADS_SINGLE = 1024, /* as many as a multiprocessor has registers for */
  PL_FFT_THREADS_WIDE = 768,
  PL_FFT_THREADS_DOUBLE = 512
};

PL_SHARED size_t pl_fft_complex_bytes(pl_fft_precision precision) {
  return 2 * (precision == PL_FFT_DOUBLE ? sizeof(double) : sizeof(float));
}

/* Divides numbers below 2^31 with a multiplication and a shift. */
typedef struct {
  uint32_t value, magic, shift;
} pl_fft_divisor;

pl_fft_divisor pl_fft_divisor_of(size_t value);

/* Returns the remainder, and leaves the quotient in `n`. */
PL_SHARED uint32_t pl_fft_take_digit(uint32_t *n, pl_fft_divisor by) {
  uint32_t quotient = (uint32_t)((uint64_t)*n * by.magic >> by.shift);
  uint32_t remainder = *n - quotient * by.value;
  *n = quotient;
  return remainder;
}

/* How the items of a tile's lines are dealt to adjacent threads: along a line, or across them. */
typedef struct {
  bool across;
  pl_fft_divisor fastest; /* the items in a line, or the lines in the tile */
} pl_fft_order;

typedef struct {
  uint32_t line, index;
} pl_fft_item;

PL_SHARED pl_fft_item pl_fft_deal(pl_fft_order order, uint32_t n) {
  uint32_t fast = pl_fft_take_digit(&n, order.fastest);
  pl_fft_item item = {order.across ? fast : n, order.across ? n : fast};
  return item;
}

/* A column for each root w, and rows for w, w², w³ and the powers of w⁴, as far as the radix needs
 * them. Any other power is the product of two of those. */
typedef struct {
  const void *table;
  uint32_t columns;
} pl_fft_twiddles;

PL_SHARED uint32_t pl_fft_twiddle_row(uint32_t power) {
  return power < 4 ? power - 1 : power / 4 + 2;
}

/* A butterfly's first entry in its line of the tile, and its column of twiddles. */
typedef struct __attribute__((aligned(4))) {
  uint16_t place, column;
} pl_fft_slot;

typedef struct {
  uint32_t radix;
  uint32_t butterflies; /* in a line */
  uint32_t step;        /* in the tile, between the entries of a butterfly */
  pl_fft_order order;
  const pl_fft_slot *slots;
  pl_fft_twiddles twiddles;
} pl_fft_stage;

/* A gap after each run of a line, and another after the line, make adjacent threads find different
 * banks of shared memory. */
typedef struct {
  uint32_t length, lines;
  pl_fft_divisor run;
  uint32_t gap, pitch;
  uint32_t threads;
  uint32_t ahead; /* a block asks the cache for the columns of the tile so much later, unless 0 */
  uint32_t stages;
  pl_fft_stage stage[PL_FFT_MAX_STAGES];
  const pl_fft_slot *results; /* where each entry lies after the last stage */
} pl_fft_tile;

static inline bool pl_fft_is_wide(const pl_fft_tile *tile) {
  return tile->stage->radix > PL_FFT_MAX_NARROW_RADIX;
}

/* Where entry n of a line lies before the first stage. */
PL_SHARED uint32_t pl_fft_first_place(const pl_fft_tile *tile, uint32_t n) {
  uint32_t run = n;
  pl_fft_take_digit(&run, tile->run);
  return n + run * tile->gap;
}

/* Power e of a root of unity is low[e mod 2^low_bits] · high[e / 2^low_bits]. */
typedef struct {
  const void *low, *high;
  uint32_t low_bits;
} pl_fft_roots;

typedef enum {
  PL_FFT_AS_COMPLEX,
  PL_FFT_AS_REAL,
  PL_FFT_AS_HALF,  /* input only: the upper half is the conjugate mirror of the lower */
  PL_FFT_AS_PAIRED /* half the spectrum of reals, which the axis holds in pairs */
} pl_fft_format;

/* The input or the output. Input is conjugated and then multiplied; output the other way round. */
typedef struct {
  pl_fft_format format;
  size_t outer_stride; /* in numbers of the format */
  uint32_t stride;     /* along the axis */
  uint32_t extent;     /* positions from here on are read as zeros, or not written */
  bool conjugate;
  const void *factors; /* one for each position, or NULL */
  pl_fft_roots roots;  /* for pairs: exp(−2πi·k/reals), up to a quarter turn */

  bool direct;        /* the stage at this end moves its own entries, past the tile */
  pl_fft_order order; /* of the entries or pairs, if it does not */
} pl_fft_side;

/* The number of pairs on the axis. The mirror image of entry k is this less k. */
PL_SHARED uint32_t pl_fft_half(const pl_fft_side *paired) { return paired->extent - 1; }

/* With no stages, it only converts rows between PL_FFT_AS_COMPLEX and PL_FFT_AS_PAIRED. */
typedef struct {
  pl_fft_precision precision;
  pl_fft_tile tile;
  pl_fft_divisor inner, done, rest;
  uint32_t width; /* lines beyond this along `inner` are not stored, and only keep tiles aligned */
  pl_fft_side in, out;
  pl_fft_twiddles twiddles; /* for the last stage, with a column for each index along `rest` */
  pl_fft_roots roots;       /* of order length·rest */

  uint32_t lines; /* in all */
  const void *from;
  void *to;
} pl_fft_pass;

/* Whether each line is written where it was read. */
static inline bool pl_fft_works_in_place(const pl_fft_pass *pass) {
  const pl_fft_side *in = &pass->in, *out = &pass->out;
  return pass->rest.value == 1 && in->format == out->format && in->stride == out->stride &&
         in->outer_stride == out->outer_stride;
}

/* Entry n of a line is at the position first + n·step on the axis. */
typedef struct {
  size_t origin; /* the index in memory of position 0 */
  uint32_t first, step;
  uint32_t column; /* the line's index along `rest` */
} pl_fft_line;

/* To write pairs, a tile needs each line beside its mirror image. So with an even `done`, they come
 * as 0, done/2, 1, done − 1, 2, done − 2, … */
PL_SHARED uint32_t pl_fft_folded(uint32_t n, uint32_t done) {
  return n % 2 == 0 ? n / 2 : n == 1 ? done / 2 : done - n / 2;
}

/* Where the tile has the mirror image of an output's entry. */
PL_SHARED pl_fft_item pl_fft_mirror(const pl_fft_pass *pass, pl_fft_line at, pl_fft_item item) {
  if (at.first && 2 * at.first != at.step) item.line ^= 1;
  if (at.first || item.index) item.index = pass->tile.length - item.index - (at.first > 0);
  return item;
}

/* A line that is not stored gets positions beyond any extent. */
PL_SHARED pl_fft_line pl_fft_locate(const pl_fft_pass *pass, bool output, uint32_t line) {
  pl_fft_line at = {0, 0, 1, 0};
  if (pass->in.order.across) { /* otherwise the lines are whole rows */
    uint32_t done = pass->done.value;
    at.origin = pl_fft_take_digit(&line, pass->inner);
    at.first = pl_fft_take_digit(&line, pass->done);
    if (pass->out.format == PL_FFT_AS_PAIRED) at.first = pl_fft_folded(at.first, done);
    at.column = pl_fft_take_digit(&line, pass->rest);
    at.first += at.column * (output ? pass->tile.length * done : done);
    if (at.origin >= pass->width) at.first = 1U << 31;
    at.step = output ? done : pass->rest.value * done;
  }
  at.origin += line * (output ? pass->out.outer_stride : pass->in.outer_stride);
  return at;
}

/* Queues a pass. */
typedef void pl_fft_engine(pl_device *device, const pl_fft_pass *pass);
pl_fft_engine pl_fft_pass_cpu, pl_fft_pass_gpu;

#endif
