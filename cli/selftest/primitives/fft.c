/* FFTs against their definition in long double, with every kind of pass. */
#include "base/util.h"
#include "cli/selftest/primitives/fft_reference.h"
#include "cli/selftest/trial.h"
#include "primitives/queue.h"

enum { PRODUCTS = 1 << 20 };

static const pl_fft_spec shapes[] = {
    {1, {2}, .batch = 99},
    {1, {4096}, .batch = 2},
    {1, {3003}, .batch = 1}, /* odd, with radices 3, 7, 11 and 13 */
    {1, {16000}, .batch = 1},
    {1, {60000}, .batch = 1},                   /* two passes */
    {2, {37, 202}, .batch = 1},                 /* Bluestein */
    {2, {32, 36}, .batch = 3},                  /* both axes in one tile */
    {3, {14, 45, 12}, {7, 20, 6}, .batch = 2}}; /* padded */

static bool is_right(trial *t, pl_fft *plan, const pl_fft_spec *spec, bool inverse) {
  size_t bytes[] = {pl_fft_signal_bytes(plan), pl_fft_spectrum_bytes(plan)};
  uint64_t key = pl_stream_next(&t->random);
  const void *input = fft_random(&t->pool, spec->precision, bytes[inverse], key);
  void *output = pl_alloc(&t->pool, PL_HOST, bytes[!inverse], 1);
  if (!output || (inverse ? pl_fft_inverse_host : pl_fft_forward_host)(plan, output, input))
    return false;
  fft_reference exact = fft_reference_of(&t->pool, spec, inverse, input, PRODUCTS, key);
  return fft_error(&exact, output) <= 2 * fft_tolerance(spec);
}

bool check_fft(trial *t) {
  pl_queue queue = {t->pool.device};
  bool right = true;
  for (size_t i = 0; right && i < 4 * PL_LENGTH(shapes); i++) {
    pl_fft_spec spec = shapes[i / 4];
    spec.precision = i & 1 ? PL_FFT_DOUBLE : PL_FFT_SINGLE;
    spec.real = i & 2;
    pl_fft *plan;
    right = !pl_fft_create(&plan, &queue, &spec) && is_right(t, plan, &spec, false) &&
            is_right(t, plan, &spec, true);
    pl_fft_free(plan);
  }
  return right;
}
