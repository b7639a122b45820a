/* What is behind a pl_fft: for each direction, a list of passes and the arrays between them. */
#ifndef PL_PRIMITIVES_FFT_PLAN_H
#define PL_PRIMITIVES_FFT_PLAN_H

#include "primitives/fft/tiling.h"
#include "primitives/queue.h"

typedef enum { PL_FFT_FORWARD, PL_FFT_INVERSE } pl_fft_direction;

/* An axis of one transform, as the middle of [outer][length][inner]. The forward transform takes
 * the last axis first, so `outer` counts the signal's entries and `inner` the spectrum's. */
typedef struct {
  size_t outer, length, inner;
  size_t unpadded;
  size_t pitch;         /* the spectrum's entries along the axis, with any spare ones */
  pl_fft_factors parts; /* the lengths of the spec's axes that this one stands for */
  enum {
    PL_FFT_COMPLEX_AXIS,
    PL_FFT_PAIRED_AXIS, /* real, and taken as half as many complex numbers */
    PL_FFT_REAL_AXIS    /* real, but the length or the unpadded length is odd */
  } kind;
  pl_fft_bluestein bluestein; /* its length is 0 if the axis does without */
} pl_fft_axis;

/* The length of the complex transform that an axis comes down to. */
static inline size_t pl_fft_complex_length(const pl_fft_axis *axis) {
  return axis->kind == PL_FFT_PAIRED_AXIS ? axis->length / 2 : axis->length;
}

typedef struct {
  pl_fft_pass pass;
  size_t lines, bytes; /* for each transform; the bytes are those of the output */
  enum { PL_FFT_SCRATCH_A, PL_FFT_SCRATCH_B, PL_FFT_RESULT } target;
} pl_fft_step;

/* An axis takes two chains and a conversion at most. */
typedef struct {
  size_t count;
  pl_fft_step step[PL_FFT_MAX_DIMENSIONS * (2 * PL_FFT_MAX_PASSES + 1)];
} pl_fft_route;

/* All that depends on the recipes. */
typedef struct {
  pl_pool pool;          /* holds the tables, and the schedule itself */
  pl_fft_route route[2]; /* by direction */
  char description[512];
} pl_fft_schedule;

struct pl_fft {
  pl_queue *queue;
  pl_fft_engine *engine;
  size_t batch;
  size_t round;    /* the transforms that go through the passes together */
  size_t bytes[2]; /* of one transform's input, by direction */
  size_t axes;
  pl_fft_axis axis[PL_FFT_MAX_DIMENSIONS];
  pl_fft_tables tables; /* Bluestein's */
  pl_fft_schedule *schedule;
};

/* NULL if a recipe is not possible, or if the device's error is set. */
pl_fft_schedule *pl_fft_schedule_create(const pl_fft *plan, const pl_fft_recipe *recipes);
void pl_fft_schedule_free(pl_fft_schedule *schedule);

/* Replaces the schedule with the fastest that it finds. */
void pl_fft_tune(pl_fft *plan);

/* Queues `count` transforms; and the same on ordinary memory, with a wait. */
typedef void pl_fft_runner(const pl_fft *plan, pl_fft_direction direction, void *out,
                           const void *in, size_t count);
pl_fft_runner pl_fft_run, pl_fft_run_host;

/* Starts a public call on the plan's queue, and fails unless these can be its arrays. */
pl_status pl_fft_check_arrays(const pl_fft *plan, pl_fft_direction direction, const void *out,
                              const void *in);

#endif
